package check

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// lists pairs the runs of two comparisons or predictions, which come in a fixed order.
func (r *Report) lists(a, b summaries, options Options) {
	a.expect('[')
	b.expect('[')
	for a.More() && b.More() {
		reference, candidate, earlier := a.next(), b.next(), len(r.Findings)
		r.run(reference, candidate, options)
		name, other := nameOf(reference.Summary), nameOf(candidate.Summary)
		if name != other {
			r.Findings = append(r.Findings[:earlier], failed("runs", "NEW has the run %q in its place", other))
		}
		for k := earlier; k < len(r.Findings); k++ {
			r.Findings[k].Run = name
		}
	}
	if left := a.skipRest(); left > 0 {
		r.add(failed("runs", "NEW lacks the last %s of REF", words.Count(left, "run")))
	}
	if left := b.skipRest(); left > 0 {
		r.add(failed("runs", "REF lacks the last %s of NEW", words.Count(left, "run")))
	}
}

func (s summaries) skipRest() (runs int) {
	for ; s.More(); runs++ {
		for range s.next().rows {
		}
	}
	s.expect(']')
	return runs
}

func nameOf(s *summary.Summary) string {
	name := textfile.Printable(s.Sync)
	if s.Comparison != nil {
		name += " " + s.Comparison.Sweep
	}
	return strings.TrimSpace(name)
}

// run compares all that both records have.
func (r *Report) run(a, b record, options Options) {
	c := newComparer(options)
	c.thermo(a, b)
	earlier := len(r.Findings)
	switch {
	case a.predicted() && b.predicted():
		r.add(sameSize(a.Summary, b.Summary))
	case a.predicted():
		fault.Raisef("%s: it is a prediction, and %s is a real run", a.file, b.file)
	case b.predicted():
		fault.Raisef("%s: it is a prediction, and %s is a real run", b.file, a.file)
	default:
		r.add(endings(a, b)...)
		r.add(valuesOf(c, printedNote(a, b)))
		r.add(sameAtoms(a.runs(b), b.runs(a))...)
	}
	if options.Slowdown > 0 {
		r.add(slowdown(a, b, options.Slowdown))
	}
	if a.Summary == nil || b.Summary == nil {
		return
	}
	r.add(outputBytes(a.Summary, b.Summary))
	if options.Traffic {
		r.add(traffic(a.Summary, b.Summary)...)
	}
	if options.Slowdown == 0 {
		r.add(speed(a.Summary, b.Summary))
	}
	if !r.hasInputs && anyFailed(r.Findings[earlier:]) {
		r.hasInputs, r.Inputs = true, inputDifferences(a.Summary, b.Summary)
	}
}

func printedNote(a, b record) string {
	if a.printedLines+b.printedLines == 0 {
		return ""
	}
	return fmt.Sprintf("Lines of numbers that were printed between the rows are left out: %d in REF and %d in NEW\n",
		a.printedLines, b.printedLines)
}

func valuesOf(c *comparer, note string) Finding {
	compared, err := c.verdict()
	compared += note
	finding := passed("values", "%s", strings.TrimSpace(compared))
	if err != nil {
		finding = failed("values", "%v", err)
		finding.compared = compared
	}
	return finding
}

// sameSize stands in for the values that a prediction does not have.
func sameSize(a, b *summary.Summary) Finding {
	if a.Atoms != b.Atoms || a.Steps != b.Steps {
		return failed("size", "REF has %d atoms for %d steps, and NEW %d for %d", a.Atoms, a.Steps, b.Atoms, b.Steps)
	}
	return passed("size", "both predict %d atoms for %d steps", a.Atoms, a.Steps)
}
