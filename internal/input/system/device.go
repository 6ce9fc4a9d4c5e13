package system

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// column is a style's, as the host holds it between runs.
type column struct {
	*atom.Column
	values    []md.Vec
	initial   func(atom.Record, md.Box) md.Vec
	unclaimed bool // it is from a restart file, and no style has taken it yet
}

// Atoms returns this rank's atoms, fetching them from the device after a run.
func (s *System) Atoms() *atom.Arrays {
	if s.fetch == nil {
		return &s.atoms
	}
	s.atoms, s.fetch = s.fetch(), nil
	for _, c := range s.columns {
		c.values = make([]md.Vec, len(s.atoms.ID()))
	}
	s.eachStateValue(func(own, row []float64) { copy(own, row) })
	s.atoms.Put(atom.PerAtomState, nil)
	return &s.atoms
}

// edit returns the atoms for a change, after which the next run uploads them all.
func (s *System) edit() *atom.Arrays {
	s.Edits++
	s.onDevice, s.census = false, nil
	return s.Atoms()
}

// OnDevice reports whether the atoms are unchanged since the last run.
func (s *System) OnDevice() bool { return s.onDevice }

// MoveToDevice hands the atoms to a run, or returns nil if the device still has them as they are.
// fetch is called only if they are needed again.
func (s *System) MoveToDevice(fetch func() atom.Arrays) (atoms *atom.Arrays) {
	if !s.onDevice {
		offset := 0
		for _, c := range s.columns {
			c.Offset, offset = offset, offset+c.Width
		}
		s.atoms.Put(atom.PerAtomState, make([]byte, len(s.atoms.ID())*s.StateBytes()))
		s.eachStateValue(func(own, row []float64) { copy(row, own) })
		atoms = new(s.atoms)
	}
	for _, c := range s.columns {
		c.values = nil
	}
	s.atoms = atom.Arrays{}
	s.fetch = fetch
	s.onDevice = true
	s.order = order{Sorted: true}
	return atoms
}

// eachStateValue pairs every value of every column with its place in the field PerAtomState.
func (s *System) eachStateValue(visit func(own, row []float64)) {
	rows, width := s.atoms.PerAtomState(), s.StateBytes()/8
	for _, c := range s.columns {
		for i := range c.values {
			visit(c.values[i][:c.Width], rows[i*width+c.Offset:][:c.Width])
		}
	}
}

// Snapshot returns a copy for reading, of a system that is in the middle of a run.
func (s *System) Snapshot(fetch func() atom.Arrays) *System {
	copied := *s
	copied.fetch, copied.columns = fetch, nil
	for _, c := range s.columns {
		copied.columns = append(copied.columns, new(*c))
	}
	return &copied
}

// SetScratch has the next run keep so many more values with each atom.
func (s *System) SetScratch(values int) {
	if values != s.scratch {
		s.Atoms()
		s.scratch, s.onDevice = values, false
	}
}

// Columns lists those that a row holds.
func (s *System) Columns() (columns []atom.Column) {
	for _, c := range s.columns {
		columns = append(columns, *c.Column)
	}
	return columns
}

// StateBytes returns what the columns and the scratch take for each atom.
func (s *System) StateBytes() int { return s.columnBytes() + 8*s.scratch }

func (s *System) columnBytes() (bytes int) {
	for _, c := range s.columns {
		bytes += 8 * c.Width
	}
	return bytes
}

// AddColumn adds a column of up to three values. With a nil initial, it starts from 0.
// A restart file's of the same name comes before either.
func (s *System) AddColumn(c *atom.Column, initial func(atom.Record, md.Box) md.Vec) {
	s.Atoms()
	added := &column{Column: c, initial: initial}
	at := slices.IndexFunc(s.columns, func(old *column) bool {
		return old.unclaimed && old.Name == c.Name && old.Width == c.Width
	})
	if at >= 0 {
		added.values = s.columns[at].values
		s.columns = slices.Delete(s.columns, at, at+1)
	}
	s.columns, s.onDevice = append(s.columns, added), false
	s.fillColumns()
}

// DropColumn removes a column.
func (s *System) DropColumn(dropped *atom.Column) {
	s.Atoms()
	s.columns, s.onDevice = slices.DeleteFunc(s.columns, func(c *column) bool { return c.Column == dropped }), false
}

// DropUnclaimed removes a restart file's columns that no style has taken, and names them.
func (s *System) DropUnclaimed() (names []string) {
	for _, c := range slices.Clone(s.columns) {
		if c.unclaimed {
			names = append(names, c.Name)
			s.DropColumn(c.Column)
		}
	}
	return names
}

// fillColumns gives a value to each atom that lacks one.
func (s *System) fillColumns() {
	for _, c := range s.columns {
		for i := len(c.values); i < len(s.atoms.ID()); i++ {
			c.values = append(c.values, md.Vec{})
			if c.initial != nil {
				c.values[i] = c.initial(s.atoms.Record(i), s.Grid.Box)
			}
		}
	}
}
