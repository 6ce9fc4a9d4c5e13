package system

import (
	"iter"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// maxSites limits those that are tried for a region that is no block, or a lattice that is turned.
const maxSites = 4e9

// Fill adds an atom at each site in the region, with a type for each of the basis.
// Ids count the basis fastest, and then the cell's three edges in turn, whatever the number of ranks.
func (s *System) Fill(lattice Lattice, region *atom.Region, types []int32) {
	box, window, extent := s.Grid.Box, s.Grid.Box, region.Extent()
	countable := lattice.aligned() && region.IsBlock()
	for axis, edge := range box.Edges() {
		extent.Hi[axis] = math.Nextafter(extent.Hi[axis], math.Inf(1))
		if !s.Space.Periodic(axis) {
			continue
		}
		// As in LAMMPS, a site that rounding puts on either face is taken once. Just outside, its image decides.
		window.Lo[axis], window.Hi[axis] = box.Lo[axis]-1e-6*edge, box.Hi[axis]-2e-6*edge
		if extent.Lo[axis] <= box.Lo[axis] {
			extent.Lo[axis] = window.Lo[axis]
			countable = countable &&
				(extent.Hi[axis] > box.Hi[axis] || !lattice.hasSite(axis, window.Lo[axis], box.Lo[axis]))
		}
	}
	window = atom.Overlap(window, extent)
	if s.Space.Flat {
		window.Lo[2], window.Hi[2] = max(window.Lo[2], 0), min(window.Hi[2], math.SmallestNonzeroFloat64)
	}
	if edges := window.Edges(); slices.Min(edges[:]) <= 0 {
		return
	}
	s.density = max(s.density, lattice.density(s.Space))
	if countable {
		s.fillBlock(&lattice, window, types)
		return
	}
	cells := atom.Grown(atom.Extent(mapped(corners(window), lattice.multiples)), 1)
	sites := lattice.density(s.Space) * s.Space.Volume(window)
	tried := max(sites, 100*cells.Edges()[1]*cells.Edges()[2])
	if !s.Unlimited && !(tried <= maxSites) || max(-slices.Min(cells.Lo[:]), slices.Max(cells.Hi[:])) > 1e15 {
		fault.Raisef("the lattice has too many sites around the region to try each: the limit is %g", maxSites)
	}
	s.create(max(math.Round(sites*share(region, window)), 2), func(yield func(md.Vec, int32) bool) {
		for x, basis := range lattice.sites(window, cells) {
			if s.holds(region, x) && !yield(x, types[basis]) {
				return
			}
		}
	})
}

// sites yields those inside a window, and their place in the basis. cells bounds their multiples.
func (l *Lattice) sites(window, cells md.Box) iter.Seq2[md.Vec, int] {
	cell := atom.Extent(mapped(corners(md.Box{Hi: md.Vec{1, 1, 1}}), l.position)).Edges()
	near, origin, next := atom.Grown(window, slices.Max(cell[:])), l.position(md.Vec{}), l.position(md.Vec{1})
	return func(yield func(md.Vec, int) bool) {
		for c := math.Floor(cells.Lo[2]); c <= cells.Hi[2]; c++ {
			for b := math.Floor(cells.Lo[1]); b <= cells.Hi[1]; b++ {
				// Only a stretch of each row of cells comes near the window.
				first, last, start := cells.Lo[0], cells.Hi[0], l.position(md.Vec{0, b, c})
				for axis := range 3 {
					if step := next[axis] - origin[axis]; step != 0 {
						enters, leaves := (near.Lo[axis]-start[axis])/step, (near.Hi[axis]-start[axis])/step
						first, last = max(first, min(enters, leaves)), min(last, max(enters, leaves))
					}
				}
				for a := math.Floor(first); a <= last; a++ {
					for k, basis := range l.Basis {
						x := l.position(md.Vec{a + basis[0], b + basis[1], c + basis[2]})
						if atom.Inside(&window, &x) && !yield(x, k) {
							return
						}
					}
				}
			}
		}
	}
}

// share estimates how much of a window lies in a region.
func share(region *atom.Region, window md.Box) float64 {
	const samples = 4096
	stream, inside := warmedUp(1, 5), 0.0
	for range samples {
		var x md.Vec
		for axis, edge := range window.Edges() {
			x[axis] = window.Lo[axis] + float64(stream.uniform()*edge)
		}
		if region.Contains(&x) {
			inside++
		}
	}
	return inside / samples
}
