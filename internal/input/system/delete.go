package system

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
)

// order is how one rank of LAMMPS's would store the atoms. New ids and some random draws follow it.
type order struct {
	// Unless they are shuffled, the atoms are in the order of their ids, and have no places.
	shuffled bool
	places   []int32
	// Sorted is set once LAMMPS would have sorted them by position, which is not followed.
	Sorted bool
}

// placesNow returns each own atom's place, counted from 0.
func (s *System) placesNow() []int32 {
	ids := s.Atoms().ID()
	if s.shuffled {
		return s.places
	}
	var all []int32
	if s.highest != s.Count {
		all = slices.Sorted(slices.Values(comm.Pool(s.World, ids)))
	}
	places := make([]int32, len(ids))
	for i, id := range ids {
		places[i] = id - 1
		if all != nil {
			at, _ := slices.BinarySearch(all, id)
			places[i] = int32(at)
		}
	}
	return places
}

// Delete removes the chosen atoms, and moves the last ones into their places. renumber then gives ids in that order.
func (s *System) Delete(chosen func(i int) bool, renumber bool) {
	s.edit()
	if s.CountOnly {
		s.Estimated = true
		if renumber {
			s.highest = s.Count
		}
		return
	}
	var holes []int32
	s.places, s.shuffled = s.placesNow(), true
	s.retain(func(i int) bool {
		if !chosen(i) {
			return true
		}
		holes = append(holes, s.places[i])
		return false
	})
	holes = slices.Sorted(slices.Values(comm.Pool(s.World, holes)))
	before := int(s.Count)
	for i, place := range s.places {
		if int(place) >= before-len(holes) {
			earlierHoles, _ := slices.BinarySearch(holes, place)
			s.places[i] = holes[before-1-int(place)-(len(holes)-earlierHoles)]
		}
		if renumber {
			s.atoms.ID()[i] = s.places[i] + 1
		}
	}
	s.Recount()
	if renumber {
		s.places, s.shuffled = nil, false
	}
}

// DeleteSelected is Delete by a selector.
func (s *System) DeleteSelected(selected Selector, renumber bool) {
	s.Delete(func(i int) bool { return selected(s.atoms.Record(i)) }, renumber)
}

// Overlap says which atoms to delete: each of one group that has one of the other too close.
type Overlap struct {
	Distance     float64
	Doomed, Near uint32
	Excludes     func(a, b int32) bool
}

// DeleteOverlaps goes through the atoms in order, on rank 0, since each deletion may spare a later atom.
func (s *System) DeleteOverlaps(o Overlap, renumber bool) {
	s.Grid.Span(o.Distance)
	if s.CountOnly {
		s.Delete(nil, renumber)
		return
	}
	s.Settle()
	places := slices.Clone(s.placesNow())
	all, allPlaces := s.Gather(), atom.View[int32](s.World.GatherBytes(atom.Bytes(places)))
	inOrder, deleted := make([]int, len(allPlaces)), make([]byte, len(allPlaces))
	for i, place := range allPlaces {
		inOrder[place] = i
	}
	x, masks, bins := all.X(), all.Mask(), atom.BinsOf(all.X(), o.Distance)
	// Across a periodic face LAMMPS sees a ghost, and cannot tell whether it is deleted. The lower id then goes.
	counts := func(i, j int, direct bool) bool {
		if masks[j]&o.Near == 0 || o.Excludes(all.Type()[i], all.Type()[j]) {
			return false
		}
		if direct {
			return i != j && deleted[allPlaces[j]] == 0
		}
		return masks[i]&o.Near == 0 || masks[j]&o.Doomed == 0 || all.ID()[i] <= all.ID()[j]
	}
	for place, i := range inOrder {
		for image, direct := range s.images(x[i], o.Distance) {
			for j := range bins.Around(&image) {
				if masks[i]&o.Doomed != 0 && atom.Distance2(&image, &x[j]) < o.Distance*o.Distance &&
					counts(i, int(j), direct) {
					deleted[place] = 1
				}
			}
		}
	}
	deleted = s.World.Broadcast(deleted)
	s.Delete(func(i int) bool { return deleted[places[i]] != 0 }, renumber)
}
