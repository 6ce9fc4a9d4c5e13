package check

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// logReader finds the tables in a log: plain, in YAML, or in the blocks of thermo_style multi.
type logReader struct {
	*textfile.Lines
	*course
	announced bool   // the last line was the one about memory, which comes before a table
	heading   string // of the latest plain table
	table     *table // nil outside one
	block     row
	blockFull bool
}

// table is a plain or a YAML one.
type table struct {
	titles []string // nil until the first row has shown how many there are
	yaml   bool
	padded bool // its rows have spaces around them
}

func readLog(lines *textfile.Lines, c *course) iter.Seq[row] {
	return func(yield func(row) bool) {
		r := logReader{Lines: lines, course: c}
		for text, more := r.Next(); more; text, more = r.Next() {
			refuseIfMarked(lines, text) // in a comment too
			c.hasText = c.hasText || strings.TrimSpace(text) != ""
			text, _, _ = strings.Cut(text, "#")
			words := strings.Fields(text)
			if len(words) == 0 {
				continue
			}
			c.follow(words, r.Number)
			if finished := r.line(text, words); finished != nil && !yield(finished) {
				return
			}
		}
		fault.Raise(r.Err())
		c.inRun = r.announced || r.table != nil || r.block != nil
		if r.block != nil {
			yield(r.block)
		}
	}
}

func starts(words []string, phrase ...string) bool {
	return slices.Equal(words[:min(len(words), len(phrase))], phrase)
}

// line returns the row that a line completes, if any.
func (r *logReader) line(text string, words []string) (finished row) {
	switch {
	case strings.HasPrefix(words[0], "WARNING"):
		return nil
	case starts(words, "Per", "MPI", "rank", "memory"), starts(words, "Memory", "usage", "per", "processor"):
		r.announces, r.announced = true, true
		return r.start(nil, nil)
	case starts(words, "Loop", "time"):
		finished = r.start(nil, nil)
	case strings.HasPrefix(words[0], "-----") && len(words) > 2 && words[1] == "Step":
		if step, numeric := number(words[2]); numeric {
			finished = r.start(nil, row{"step": step})
		}
	case r.block != nil:
		r.assignments(words)
	case starts(words, "---"):
	case words[0] == "keywords:":
		r.start(&table{yaml: true, titles: r.keywords(text)}, nil)
	case r.isHeading(words):
		r.heading = text
		r.start(&table{}, nil)
	case r.table != nil && r.table.yaml:
		finished = r.yamlRow(text)
	case r.table != nil:
		finished = r.plainRow(text, words)
	}
	r.announced = false
	return finished
}

// start begins a table, a block or neither, and returns the block that this ends.
func (r *logReader) start(t *table, block row) (finished row) {
	finished = r.block
	r.table, r.block, r.blockFull = t, block, false
	return finished
}

func (r *logReader) isHeading(words []string) bool {
	if r.announces { // run … pre no announces nothing, and goes on with the same columns
		return r.announced || r.table == nil && slices.Equal(words, strings.Fields(r.heading))
	}
	return looksLikeHeadings(words) || r.Number == 1 && slices.Contains(words, "Step")
}

// assignments reads a block's line of up to three "TITLE = VALUE". A shorter line is the block's last.
func (r *logReader) assignments(words []string) {
	const perLine = 3
	var titles, values []string
	for at := slices.Index(words, "="); at > 0 && at+1 < len(words); at = slices.Index(words, "=") {
		titles, values = append(titles, strings.Join(words[:at], " ")), append(values, words[at+1])
		words = words[at+2:]
	}
	found := r.row(titles, values)
	if r.blockFull || len(words) > 0 || found == nil {
		r.blockFull = true
		return
	}
	for keyword, value := range found {
		if _, known := r.block[keyword]; !known {
			r.block[keyword] = value
		}
	}
	r.blockFull = len(titles) < perLine
}

func (r *logReader) keywords(text string) []string {
	var heading struct{ Keywords []string }
	if err := yaml.Unmarshal([]byte(strings.Join(strings.Fields(text), " ")), &heading); err != nil {
		return nil // the log may stop here
	}
	return heading.Keywords
}

func (r *logReader) yamlRow(text string) row {
	items, isItem := strings.CutPrefix(strings.Join(strings.Fields(text), ""), "-[")
	items, closed := strings.CutSuffix(items, "]")
	if !isItem || !closed {
		return nil
	}
	return r.wholeRow(strings.Split(strings.TrimSuffix(items, ","), ","))
}

// plainRow returns nil for a line that a script has printed.
func (r *logReader) plainRow(text string, words []string) row {
	if _, numeric := number(words[0]); !numeric {
		return nil
	}
	t, padded := r.table, strings.TrimSpace(text) != text
	if t.titles == nil {
		t.titles, t.padded = splitHeadings(r.heading, len(words)), padded
	}
	if !r.announces {
		if t.titles == nil {
			t.titles = strings.Fields(r.heading)
		}
		return r.wholeRow(words)
	}
	if t.titles == nil && len(words) < len(strings.Fields(r.heading)) {
		t.titles = numberedHeadings(r.heading, len(words))
	}
	// A step of eight digits can fill its column, and leave no space before the row.
	fillsColumn := len(words[0]) >= 8 && strings.Trim(words[0], "0123456789") == ""
	if len(words) == len(t.titles) && (padded || fillsColumn || !t.padded) {
		if found := r.row(t.titles, words); found != nil {
			return found
		}
	}
	r.printedLines++
	return nil
}

// wholeRow is for a line that can be nothing else.
func (r *logReader) wholeRow(words []string) row {
	if len(words) != len(r.table.titles) {
		r.Failf("the row has %d values under %d headings", len(words), len(r.table.titles))
	}
	for _, word := range words {
		if _, numeric := number(word); !numeric {
			r.Failf("%.40q is not a number", word)
		}
	}
	return r.row(r.table.titles, words)
}

// row returns nil unless all the words are numbers.
func (r *logReader) row(titles, words []string) row {
	values := row{}
	for k, title := range titles {
		value, numeric := number(words[k])
		if !numeric {
			return nil
		}
		values[keywordOf(title)] = value
	}
	for _, word := range words {
		r.digits.add(word)
	}
	return values
}
