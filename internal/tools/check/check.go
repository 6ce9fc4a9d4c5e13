// Package check holds a run's results, traffic and speed to a reference's. It keeps one row or frame of each at a time.
package check

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// Options says how strict a comparison is.
type Options struct {
	// A value passes if it meets either bound, as in gmx check. Where no absolute one is given,
	// it is the relative one times the column's size.
	Relative, Absolute Bounds
	// Slowdown, unless it is 0, is how many times as long as REF's steps NEW's may take.
	Slowdown float64
	// Columns narrows the comparison. Without any, NEW must have all that REF has.
	Columns []string
	// Traffic holds all of it to REF's, and not only output's bytes.
	Traffic bool
}

// Files compares two summaries, logs or tables, two lists of summaries, two dumps, or two recordings.
// An error means that they cannot be compared, and is marked as bad input.
func Files(reference, candidate string, options Options) (*Report, error) {
	if recording.IsFolder(reference) || recording.IsFolder(candidate) {
		report, err := compareRecordings(reference, candidate, options)
		return report, fault.Input(err)
	}
	report, err := textfile.Parse(reference, func(a io.Reader, _ string) (*Report, error) {
		return textfile.Parse(candidate, func(b io.Reader, _ string) (*Report, error) {
			return compare(source{bufio.NewReader(a), reference}, source{bufio.NewReader(b), candidate}, options)
		})
	})
	return report, fault.Input(err)
}

// source is an open file.
type source struct {
	*bufio.Reader
	name string
}

// starts looks at the file's beginning. A failed read shows again when it is parsed.
func (s source) starts(with *regexp.Regexp) bool {
	start, _ := s.Peek(s.Size())
	return with.Match(bytes.TrimSpace(start))
}

var (
	dumpStart    = regexp.MustCompile(`^(#[^\r\n]*[\r\n]\s*)*(ITEM:|\d+[ \t]*[\r\n])`)
	summaryStart = regexp.MustCompile(`^\{`)
	listStart    = regexp.MustCompile(`^\[\s*\{`)
)

func compare(a, b source, options Options) (_ *Report, err error) {
	defer fault.Catch(&err)
	report := newReport(a.name, b.name)
	refuseUnreadable(a)
	refuseUnreadable(b)
	for _, sides := range [][2]source{{a, b}, {b, a}} {
		one, other := sides[0], sides[1]
		if options.Slowdown > 0 && one.starts(dumpStart) {
			fault.Raisef("%s: --slowdown needs a log or a summary, and this is a dump", one.name)
		}
		if one.starts(listStart) && !other.starts(listStart) {
			fault.Raisef("%s: a list of summaries, as compare and predict write, needs another, and %s is not one",
				one.name, other.name)
		}
		if options.Traffic && !one.starts(listStart) && !one.starts(summaryStart) {
			fault.Raisef("%s: --traffic needs a summary, as --json writes", one.name)
		}
	}
	switch dumpA, dumpB := a.starts(dumpStart), b.starts(dumpStart); {
	case a.starts(listStart):
		report.lists(newSummaries(a), newSummaries(b), options)
	case dumpA && dumpB:
		c := newComparer(options)
		c.dumps(textfile.NewLines(a, a.name), textfile.NewLines(b, b.name))
		report.add(valuesOf(c, ""))
	case dumpA || dumpB:
		report.add(failed("values", "one file is a dump, and the other is not"))
	default:
		report.run(recordIn(a), recordIn(b), options)
	}
	report.conclude()
	return report, nil
}

func refuseIfMarked(lines *textfile.Lines, text string) {
	if strings.Contains(text, summary.WrongMark) {
		lines.Failf("%s", refusal)
	}
}

const refusal = "it comes from a run that --forget made wrong on purpose"
