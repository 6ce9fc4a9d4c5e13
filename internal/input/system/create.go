package system

import (
	"iter"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// create adds the atoms that each yields, which must be the same on every rank. A counting system takes the estimate.
func (s *System) create(estimate float64, each iter.Seq2[md.Vec, int32]) {
	count, highest := s.Count, s.highest
	s.Estimated = s.Estimated || s.CountOnly
	s.admit(estimate, float64(highest)+estimate)
	if s.CountOnly {
		return
	}
	s.edit()
	made := int64(0)
	for x, atomType := range each {
		made++
		if highest+made <= MaxID && s.Grid.Owner(x) == s.World.Rank() {
			s.atoms.SetRecord(s.extend(1), atom.Record{
				X: x, ID: int32(highest + made), Type: atomType, Mask: atom.AllGroup,
			})
		}
	}
	s.Count, s.highest = count, highest
	s.welcome(count, highest)
	s.admit(float64(made), float64(highest+made))
}

// welcome gives new atoms their places and columns. They come after so many, whose ids go up to highest.
func (s *System) welcome(count, highest int64) {
	for i := len(s.places); s.shuffled && i < len(s.atoms.ID()); i++ {
		s.places = append(s.places, int32(count+int64(s.atoms.ID()[i])-highest-1))
	}
	s.fillColumns()
}

// CreateOne adds an atom if it is inside the box, if need be after wrapping it.
func (s *System) CreateOne(x md.Vec, atomType int32, wrap bool) {
	if s.Space.Flat && x[2] != 0 {
		fault.Raisef("two dimensions need z = 0")
	}
	if wrap {
		s.Space.Wrap(&s.Grid.Box, &x, &[3]int32{})
	}
	s.create(1, func(yield func(md.Vec, int32) bool) {
		if atom.Inside(&s.Grid.Box, &x) {
			yield(x, atomType)
		}
	})
}

// Scatter describes atoms at random places.
type Scatter struct {
	Count, Tries int64 // each atom gets that many tries
	Seed, Type   int32
	Region       *atom.Region
	Apart        float64 // from every other atom, or 0
}

// CreateRandom may add fewer atoms than were asked for.
func (s *System) CreateRandom(r Scatter) {
	bounds := atom.Overlap(s.Grid.Box, r.Region.Extent())
	if edges := bounds.Edges(); slices.Min(edges[:]) < 0 {
		fault.Raisef("the region lies outside the box")
	}
	s.Grid.Span(r.Apart)
	s.density = max(s.density, float64(r.Count)/max(s.Space.Volume(bounds), 1e-3*s.Space.Volume(s.Grid.Box)))
	mostMisses := 20_000_000 + 100*r.Count
	s.create(float64(r.Count), func(yield func(md.Vec, int32) bool) {
		stream, isFree := warmedUp(r.Seed, 30), s.spacer(r)
		for made, tries, misses := int64(0), int64(0), int64(0); made < r.Count; {
			var x md.Vec
			for axis, edge := range bounds.Edges() {
				x[axis] = bounds.Lo[axis] + float64(stream.uniform()*edge)
				if axis == s.Space.Dimensions() {
					x[axis] = 0
				}
			}
			found := r.Region.Contains(&x) && isFree(x)
			if found && !yield(x, r.Type) {
				return
			}
			tries++
			if found || tries == r.Tries {
				made, misses, tries = made+1, misses+tries, 0
			}
			if misses > mostMisses {
				fault.Raisef("the atoms do not fit: more than the limit of %d places were tried", mostMisses)
			}
		}
	})
}

// spacer returns a test that a position keeps its distance from the atoms,
// and from the positions that passed before it.
func (s *System) spacer(r Scatter) func(md.Vec) bool {
	if r.Apart == 0 {
		return func(md.Vec) bool { return true }
	}
	var taken []md.Vec
	bins := atom.NewBins(s.Grid.Box, r.Apart, int(s.Count))
	take := func(x md.Vec) {
		s.Space.Wrap(&s.Grid.Box, &x, &[3]int32{})
		taken = append(taken, x)
		bins.Add(&x)
	}
	for _, x := range comm.Pool(s.World, s.atoms.X()) {
		take(x)
	}
	return func(x md.Vec) bool {
		for image := range s.images(x, r.Apart) {
			for j := range bins.Around(&image) {
				if atom.Distance2(&image, &taken[j]) < r.Apart*r.Apart {
					return false
				}
			}
		}
		take(x)
		return true
	}
}

// Shake moves each atom of a group by up to so far along each axis.
func (s *System) Shake(group uint32, farthest md.Vec, seed int32) {
	s.Change(InGroup(group), func(r *atom.Record) {
		stream := streamAt(seed, r.X)
		for axis := range s.Space.Dimensions() {
			r.X[axis] += float64(farthest[axis] * 2 * (stream.uniform() - 0.5))
		}
	})
}

// Fraction selects that share of the atoms, by their positions.
func Fraction(share float64, seed int32) Selector {
	return func(r atom.Record) bool {
		stream := streamAt(seed, r.X)
		return stream.uniform() <= share
	}
}
