package check

import (
	"iter"
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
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
var clocks = []string{"cpu", "spcpu", "tpcpu", "cpuremain", "timeremain"}

// record is what a file has of one run.
type record struct {
	file             string
	rows             iter.Seq[row]
	*summary.Summary // nil for a log
	*course
}

func recordIn(from source) record {
	if from.starts(summaryStart) {
		return newSummaries(from).next()
	}
	c := &course{}
	return record{file: from.name, rows: readLog(textfile.NewLines(from, from.name), c), course: c}
}

func (r record) predicted() bool { return r.Summary != nil && r.Predicted() }

func (r record) modelled() bool { return r.Summary != nil && r.Modelled }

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
		c.printed[side] = &from.digits
		switch {
		case at.number > 0:
		case from.hasText && !from.isLog() && from.failure == "" && !from.inRun:
			fault.Raisef("%s: it has no thermo rows under headings such as Step, and %s", from.file, readable)
		default: // its job has failed early
			c.problem("%s has no thermo rows", from.file)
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
			c.values(a.place, keyword, func() string { return keyword }, a.values[keyword], value)
		}
	}
}
