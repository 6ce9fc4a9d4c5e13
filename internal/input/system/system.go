// Package system builds and edits the atoms between runs. Each rank holds only
// its own, and every method is collective.
package system

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// MaxID limits ids, and so the number of atoms.
const MaxID = math.MaxInt32

// fields are what a system stores.
const fields = atom.Carried &^ (md.Payload | atom.PerAtomState)

// System is the box and one rank's atoms.
type System struct {
	World *comm.World
	// Readers are the ranks that share one reading of a file.
	Readers *comm.World
	Seats   []domain.Seat
	// Memory is the bytes that one rank may use.
	Memory int64
	// CountOnly keeps count of the atoms and makes none, to check an input before it runs.
	CountOnly bool
	// Unlimited lets a counting system have more atoms than ids can number.
	Unlimited bool
	// Densities holds what Density has found, for every pass of one input.
	Densities map[int]float64

	Units  md.Units
	Space  atom.Space
	Grid   *domain.Grid   // nil until there is a box
	Masses []float64      // by type, from 1; 0 until set
	Labels map[string]int // the type that each names
	Count  int64
	// Triclinic is set if a data file has given the box tilts of 0. It only changes the headers of files.
	Triclinic bool
	// Estimated is set once a counting system's Count is.
	Estimated bool
	// Edits counts the changes, so that results can be told to be out of date.
	Edits int

	shape   domain.Cell
	byNUMA  bool
	highest int64 // id
	crowding
	atoms   atom.Arrays
	columns []*column
	scratch int // values for each atom that only the device holds, after the columns
	census  *Census
	order
	// After a run the device has the atoms, and fetch gets them. Until they change, the next run need not upload them.
	fetch    func() atom.Arrays
	onDevice bool
}

// admit accounts for more atoms in the whole system, and refuses too many.
func (s *System) admit(atoms, highest float64) {
	if total := float64(s.Count) + atoms; (total > MaxID || highest > MaxID) && !s.Unlimited || total > 1e18 {
		fault.Raisef("%.4g atoms need ids above the limit of %d", total, MaxID)
	}
	s.Count, s.highest = s.Count+int64(atoms), max(s.highest, int64(highest))
	if s.Space.Faces == [3][2]atom.Face{} {
		s.density = max(s.density, float64(s.Count)/s.Space.Volume(s.Grid.Box))
	}
	fault.Raise(s.Fits(float64(s.Count)/float64(s.World.Size())*float64(atom.RecordBytes), s.Memory, "memory"))
}

// AddUniform adds atoms to a counting system, evenly over its box.
func (s *System) AddUniform(atoms int64) { s.admit(float64(atoms), float64(atoms)) }

// Fits refuses a system that needs more bytes on each rank than there are.
func (s *System) Fits(bytes float64, available int64, memory string) error {
	if bytes > float64(available) {
		return fmt.Errorf("%d atoms need about %s of %s on each rank, and %s is available",
			s.Count, humanize.SIWithDigits(bytes, 1, "B"), memory, humanize.SIWithDigits(float64(available), 1, "B"))
	}
	return nil
}

// extend adds n zeroed atoms to this rank, and returns the first one's index.
func (s *System) extend(n int) int {
	atoms := s.edit()
	first := len(atoms.ID())
	if first > 0 && atoms.F() != nil {
		atoms.Put(md.F, append(atoms.Get(md.F), make([]byte, n*atom.Width(md.F))...))
	} else {
		atoms.Put(md.F, nil)
	}
	for field := range atom.Each(fields) {
		if first == 0 {
			atoms.Put(field, atom.Make[byte](n*atom.Width(field)))
			continue
		}
		atoms.Put(field, append(atoms.Get(field), make([]byte, n*atom.Width(field))...))
	}
	return first
}

// WithForces returns this rank's atoms with the last run's forces, or else zeros.
func (s *System) WithForces() atom.Arrays {
	atoms := *s.Atoms()
	if atoms.F() == nil {
		atoms.Put(md.F, make([]byte, len(atoms.Get(md.X))))
	}
	return atoms
}

// Gather gives rank 0 every atom.
func (s *System) Gather() (all atom.Arrays) {
	own := s.WithForces()
	for field := range atom.Each(fields | md.F) {
		all.Put(field, s.World.GatherBytes(own.Get(field)))
	}
	return all
}

// Selector picks atoms.
type Selector func(atom.Record) bool

// InGroup selects the atoms that have any of a mask's bits.
func InGroup(mask uint32) Selector { return func(r atom.Record) bool { return r.Mask&mask != 0 } }

// InRegion selects the atoms in one.
func (s *System) InRegion(region *atom.Region) Selector {
	return func(r atom.Record) bool { return s.holds(region, r.X) }
}

// holds tests a position as LAMMPS does, after wrapping it into the box.
func (s *System) holds(region *atom.Region, x md.Vec) bool {
	s.Space.Wrap(&s.Grid.Box, &x, &[3]int32{})
	return region.Contains(&x)
}

// Change rewrites the selected atoms.
func (s *System) Change(selected Selector, change func(*atom.Record)) {
	atoms := s.edit()
	var record atom.Record
	for i := range atoms.ID() {
		record = atoms.Record(i)
		if selected(record) {
			change(&record)
			atoms.SetRecord(i, record)
		}
	}
}

// Complete refuses a system that cannot run.
func (s *System) Complete() {
	if s.Count == 0 {
		fault.Raisef("there are no atoms")
	}
	if missing := slices.Index(s.Masses[1:], 0); missing >= 0 {
		fault.Raisef("type %d has no mass", missing+1)
	}
}
