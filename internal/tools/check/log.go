package check

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/thermo"
)

var keywordsByTitle = func() map[string]string {
	keywords := map[string]string{"Dt": "dt"}
	for keyword, title := range thermo.Titles() {
		keywords[title] = keyword
	}
	return keywords
}()

func keywordOf(title string) string { return cmp.Or(keywordsByTitle[title], title) }

var computed = regexp.MustCompile(`^[vcf]_\w+(\[\d+\])*$`)

func isTitle(word string) bool { return keywordsByTitle[word] != "" || computed.MatchString(word) }

// looksLikeHeadings is for tables that no line announces.
func looksLikeHeadings(words []string) bool {
	if slices.ContainsFunc(words, func(word string) bool { _, numeric := number(word); return numeric }) {
		return false
	}
	return isTitle(words[0]) && slices.Contains(words, "Step") ||
		!slices.ContainsFunc(words, func(word string) bool { return !isTitle(word) })
}

// logReader finds the tables in a log, and the blocks of thermo_style multi.
type logReader struct {
	*textfile.Lines
	announces bool // this log puts a line about memory before each table
	announced bool // and that was the last line
	headings  []string
	block     row
}

func readLog(lines *textfile.Lines) iter.Seq[row] {
	return func(yield func(row) bool) {
		r := logReader{Lines: lines}
		for text, more := r.Next(); more; text, more = r.Next() {
			refuseIfMarked(lines, text) // in a comment too
			text, _, _ = strings.Cut(text, "#")
			words := strings.Fields(text)
			if len(words) == 0 {
				continue
			}
			if finished := r.line(words); finished != nil && !yield(finished) {
				return
			}
		}
		fault.Raise(r.Err())
		if r.block != nil {
			yield(r.block)
		}
	}
}

// line returns the row that a line completes, if any.
func (r *logReader) line(words []string) (finished row) {
	starts := func(phrase ...string) bool { return slices.Equal(words[:min(len(words), len(phrase))], phrase) }
	_, numeric := number(words[0])
	switch {
	case strings.HasPrefix(words[0], "WARNING"):
		return nil
	case starts("Per", "MPI", "rank", "memory"), starts("Memory", "usage", "per", "processor"):
		finished, r.block, r.headings = r.block, nil, nil
		r.announces, r.announced = true, true
		return finished
	case starts("Loop", "time"):
		finished, r.block, r.headings = r.block, nil, nil
	case strings.HasPrefix(words[0], "-----") && len(words) > 2 && words[1] == "Step":
		finished, r.block, r.headings = r.block, row{"step": r.number(words[2])}, nil
	case r.block != nil && len(words) > 1 && words[1] == "=":
		r.assignments(words)
	case r.announced && starts("---"):
		fault.Raise(r.Errorf("thermo_style yaml is not read: use one, multi or custom"))
	case r.announced || (!r.announces && (looksLikeHeadings(words) || r.Number == 1 && slices.Contains(words, "Step"))):
		r.headings = words
	case r.headings != nil && numeric: // other lines are printed text
		finished = r.tableRow(words)
	}
	r.announced = false
	return finished
}

func (r *logReader) number(word string) float64 {
	value, numeric := number(word)
	if !numeric {
		fault.Raise(r.Errorf("%.40q is not a number", word))
	}
	return value
}

func (r *logReader) assignments(words []string) {
	for triple := range slices.Chunk(words, 3) {
		if len(triple) < 3 || triple[1] != "=" {
			fault.Raise(r.Errorf("expected NAME = VALUE after %.40q", triple[0]))
		}
		r.block[keywordOf(triple[0])] = r.number(triple[2])
	}
}

func (r *logReader) tableRow(words []string) row {
	if len(words) != len(r.headings) {
		fault.Raise(r.Errorf("the row has %d values under %d headings", len(words), len(r.headings)))
	}
	values := row{}
	for k, title := range r.headings {
		values[keywordOf(title)] = r.number(words[k])
	}
	return values
}
