package style

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// table returns no columns for a style that has no table.
func (e *entry) table() (columns int, values Series) {
	if tabulator, ok := e.Value.(Tabulator); ok {
		columns, values = tabulator.Table()
	}
	if values.Length == 0 {
		return 0, values
	}
	return columns, values
}

func (s *Step) table(e *entry) (columns int, values Series) {
	s.ready(e)
	columns, values = e.table()
	return columns, s.owned(e, "table", values)
}

// cell returns the place of c_ID[row][column] in its style's table.
func (s *Set) cell(name string) (*entry, int) {
	e, index := s.resolve(name)
	columns, values := e.table()
	if columns == 0 {
		fault.Raisef("%s has no global array", e.Name)
	}
	indexes := &words.List{Left: strings.Split(index, "][")}
	row := int(indexes.Int("a row", 1, int64(values.Length/columns)))
	return e, (row-1)*columns + int(indexes.Int("a column", 1, int64(columns))) - 1
}

// Vectors takes the names of styles' whole vectors, or of their tables' columns.
// It returns each vector's name, and the names of its values.
func (d *Definition) Vectors(given []string) (names []string, elements [][]string) {
	const most = 100_000
	add := func(name, pattern string, length int) {
		if names != nil && length != len(elements[0]) {
			fault.Raisef("%s has %d values, and %s has %d", name, length, names[0], len(elements[0]))
		}
		if length*len(names) > most {
			fault.Raisef("that makes more than the limit of %d values", most)
		}
		vector := make([]string, length)
		for k := range vector {
			vector[k] = fmt.Sprintf(pattern, k+1)
		}
		names, elements = append(names, name), append(elements, vector)
	}
	for _, name := range given {
		e, index := d.set.resolve(name)
		if index == "" {
			add(name, name+"[%d]", e.series(true).Length)
			continue
		}
		stem, _, _ := strings.Cut(name, "[")
		columns, values := e.table()
		if columns == 0 {
			fault.Raisef("%s has no global array", e.Name)
		}
		for column, last := (&words.List{Left: []string{index}}).Span("a column", columns); column <= last; column++ {
			add(fmt.Sprintf("%s[%d]", stem, column), fmt.Sprintf("%s[%%d][%d]", stem, column), values.Length/columns)
		}
	}
	return names, elements
}
