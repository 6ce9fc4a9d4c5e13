package check

import (
	"iter"
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// row is one output of thermo, by keyword.
type row = map[string]float64

type placedRow struct {
	place
	values row
}

func (r placedRow) where() place { return r.place }

// Columns that time the run, and say nothing of the physics.
var clocks = []string{"cpu", "S/CPU", "T/CPU", "CPULeft", "TimeoutLeft"}

// record is what a file has of one run.
type record struct {
	file             string
	rows             iter.Seq[row]
	*summary.Summary // nil for a log
}

func recordIn(from source) record {
	if from.starts(summaryStart) {
		return newSummaries(from).next()
	}
	return record{file: from.name, rows: readLog(textfile.NewLines(from, from.name))}
}

func (r record) predicted() bool { return r.Summary != nil && r.Predicted() }

// rowsOf places a record's rows, and fails each value that is not finite.
func (c *comparer) rowsOf(from record, side string) iter.Seq[placedRow] {
	return func(yield func(placedRow) bool) {
		at := place{unit: "row"}
		for values := range from.rows {
			step, hasStep := values["step"]
			at.step, at.hasStep, at.number = int64(step), hasStep, at.number+1
			for _, keyword := range slices.Sorted(maps.Keys(values)) {
				c.finite(at, side, func() string { return keyword }, values[keyword])
			}
			delete(values, "step")
			if !yield(placedRow{at, values}) {
				return
			}
		}
		if at.number == 0 {
			c.problem("%s is not a dump, and has no thermo rows (a table starts with headings such as Step)", from.file)
		}
	}
}

func (c *comparer) thermo(a, b record) {
	nextA, stopA := iter.Pull(c.rowsOf(a, "REF"))
	defer stopA()
	nextB, stopB := iter.Pull(c.rowsOf(b, "NEW"))
	defer stopB()
	inStep(c, nextA, nextB, c.rows)
}

func (c *comparer) rows(a, b placedRow) {
	for keyword := range b.values {
		c.inNew[keyword] = true
	}
	for _, keyword := range slices.Sorted(maps.Keys(a.values)) {
		value, inNew := b.values[keyword]
		if c.wants(keyword) && (c.Columns != nil || !slices.Contains(clocks, keyword)) && c.found(keyword, inNew) {
			c.values(a.place, func() string { return keyword }, a.values[keyword], value)
		}
	}
}
