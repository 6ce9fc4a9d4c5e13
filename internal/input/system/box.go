package system

import (
	"iter"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// CreateBox splits an empty box over the ranks. See domain.NewGrid for shape and byNUMA.
func (s *System) CreateBox(box md.Box, types int, shape domain.Cell, byNUMA bool) {
	s.Masses = make([]float64, types+1)
	s.Labels = map[string]int{}
	s.shape = shape
	s.byNUMA = byNUMA
	s.split(s.Space.Start(box))
}

func (s *System) checkBox(box md.Box) {
	for axis, edge := range box.Edges() {
		if !(edge > 1e-12 && math.Abs(box.Lo[axis]) < 1e15 && math.Abs(box.Hi[axis]) < 1e15) {
			fault.Raisef("the box from %v to %v along %c is empty, or reaches past 1e15",
				box.Lo[axis], box.Hi[axis], 'x'+axis)
		}
	}
	if s.Space.Flat && (box.Lo[2] > 0 || box.Hi[2] <= 0) {
		fault.Raisef("in two dimensions the box must hold z = 0, and it goes from %v to %v", box.Lo[2], box.Hi[2])
	}
}

func (s *System) split(box md.Box) {
	s.checkBox(box)
	s.Grid = domain.NewGrid(box, s.Space, s.shape, s.Seats, s.byNUMA)
}

// SetBox takes in a new box and the Space's faces, and moves no atom. Settle must follow.
func (s *System) SetBox(box md.Box) {
	s.checkBox(box)
	s.edit()
	s.Grid.Box, s.Grid.Space = box, s.Space
}

// Settle wraps the atoms, has the faces follow them, and gives each to its owner.
func (s *System) Settle() {
	if s.CountOnly {
		return
	}
	atoms, limit := s.edit(), atom.Grown(md.Box{}, 1e15)
	extent := s.extent()
	if s.Count > 0 && atom.Enclosing(extent, limit) != limit {
		fault.Raisef("an atom's position is not finite, or reaches past 1e15")
	}
	for i := range atoms.X() {
		s.Space.Wrap(&s.Grid.Box, &atoms.X()[i], &atoms.Image()[i])
	}
	s.SetBox(s.Space.Around(s.Grid.Box, extent))
	s.scatter()
}

func (s *System) extent() md.Box {
	own := atom.Extent(s.Atoms().X())
	most := []float64{-own.Lo[0], -own.Lo[1], -own.Lo[2], own.Hi[0], own.Hi[1], own.Hi[2]}
	s.World.Reduce(comm.Max, most)
	return md.Box{Lo: md.Vec{-most[0], -most[1], -most[2]}, Hi: md.Vec(most[3:])}
}

// DropEscaped comes after Settle. It removes the atoms that are beyond a fixed face, and counts them.
func (s *System) DropEscaped() int64 {
	before, x := s.Count, s.Atoms().X()
	outside := func(x md.Vec) bool { return !atom.Inside(&s.Grid.Box, &x) }
	if s.World.ReduceOne(comm.Max, float64(slices.IndexFunc(x, outside))) >= 0 {
		s.Delete(func(i int) bool { return outside(x[i]) }, false)
	}
	return before - s.Count
}

// images yields a position's periodic images that are within a distance of the box, with true for itself.
func (s *System) images(x md.Vec, distance float64) iter.Seq2[md.Vec, bool] {
	var lo, hi [3]int
	box := s.Grid.Box
	periods := s.Space.Periods(box)
	for axis, period := range periods {
		if period > 0 {
			lo[axis] = int(math.Ceil((box.Lo[axis] - distance - x[axis]) / period))
			hi[axis] = int(math.Floor((box.Hi[axis] + distance - x[axis]) / period))
		}
	}
	return func(yield func(md.Vec, bool) bool) {
		for a := lo[0]; a <= hi[0]; a++ {
			for b := lo[1]; b <= hi[1]; b++ {
				for c := lo[2]; c <= hi[2]; c++ {
					image := md.Vec{
						x[0] + float64(float64(a)*periods[0]), x[1] + float64(float64(b)*periods[1]),
						x[2] + float64(float64(c)*periods[2]),
					}
					if !yield(image, a == 0 && b == 0 && c == 0) {
						return
					}
				}
			}
		}
	}
}

// Replicate tiles the system, numbering the copies as LAMMPS does.
func (s *System) Replicate(copies [3]int) {
	if s.Space.Flat && copies[2] != 1 {
		fault.Raisef("two dimensions cannot have copies along z")
	}
	s.DropUnclaimed()
	if len(s.columns) > 0 {
		fault.Raisef("the copies would lack %s: replicate before that is defined", s.columns[0].Name)
	}
	old, box, stride := s.Grid.Box, s.Grid.Box, s.highest
	total := 1.0
	for axis, n := range copies {
		box.Hi[axis] = box.Lo[axis] + float64(float64(n)*old.Edges()[axis])
		total *= float64(n)
	}
	s.split(s.Space.Start(box))
	var places []int32
	count := s.Count
	if !s.CountOnly {
		places = comm.Pool(s.World, s.placesNow())
	}
	s.admit((total-1)*float64(s.Count), total*float64(stride))
	if s.CountOnly {
		return
	}
	var own []atom.Record
	for i := range s.edit().ID() {
		own = append(own, s.atoms.Record(i))
	}
	s.atoms, s.places, s.shuffled = atom.Arrays{}, nil, true
	for k, original := range comm.Pool(s.World, own) {
		for number := range int(total) {
			record := original
			record.ID, record.Image = record.ID+int32(int64(number)*stride), [3]int32{}
			tiles := [3]int{number % copies[0], number / copies[0] % copies[1], number / (copies[0] * copies[1])}
			for axis, tile := range tiles {
				record.X[axis] += float64(float64(original.Image[axis]) * old.Edges()[axis])
				record.X[axis] += float64(float64(tile) * old.Edges()[axis])
			}
			// LAMMPS numbers the copies with x fastest, and stores them with z fastest.
			if s.keepOwn(record) {
				s.places = append(s.places,
					int32((tiles[0]*copies[1]+tiles[1])*copies[2]+tiles[2])*int32(count)+places[k])
			}
		}
	}
}
