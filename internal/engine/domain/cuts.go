package domain

import (
	"errors"
	"math"
	"slices"
	"sort"
	"strings"
)

// Cuts are where each axis is divided, as rising fractions of the box from 0 to 1.
// Those of an axis with even slabs are nil.
type Cuts [3][]float64

// Axes reads a word such as xz.
func Axes(word string) (axes []int, err error) {
	for _, letter := range word {
		axis := strings.IndexRune("xyz", letter)
		if axis < 0 || slices.Contains(axes, axis) {
			return nil, errors.New("the axes must be some of x, y and z, each once and in one word")
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

// Bins returns how finely the atoms along an axis are counted for EvenCuts.
func (g *Grid) Bins(axis int) int { return max(4096, 128*g.Shape[axis]) }

// EvenCuts divides an axis so that its slabs hold as nearly the same share of the counts as the bins allow.
func (g *Grid) EvenCuts(axis int, counts []float64) []float64 {
	slabs, below := g.Shape[axis], make([]float64, len(counts)+1) // the atoms below each edge of a bin
	for k, count := range counts {
		below[k+1] = below[k] + count
	}
	cuts, edge := []float64{0}, 0
	for k := 1; k < slabs; k++ {
		share := below[len(counts)] * float64(k) / float64(slabs)
		nearest := sort.SearchFloat64s(below, share)
		if nearest > 0 && share-below[nearest-1] < below[nearest]-share {
			nearest--
		}
		// The middle of a gap between atoms, such as a crystal's planes, keeps them from crossing to and fro.
		first, end := sort.SearchFloat64s(below, below[nearest]), sort.SearchFloat64s(below, below[nearest]+0.5)
		edge = min(max((first+end)/2, edge+1), len(counts)-(slabs-k))
		cuts = append(cuts, float64(edge)/float64(len(counts)))
	}
	return append(cuts, 1)
}

// fraction returns where the k-th slab begins, for any k from 0 on: those past the last are periodic images.
func (g *Grid) fraction(axis, k int) float64 {
	slabs := g.Shape[axis]
	if g.Cuts[axis] == nil {
		return float64(k) / float64(slabs)
	}
	return g.Cuts[axis][k%slabs] + float64(k/slabs)
}

// reaches reports whether a slab has another within reach, so many slabs on. Both get the same answer.
func (g *Grid) reaches(axis, slab, offset int, reach float64) bool {
	if offset < 0 {
		slabs := g.Shape[axis]
		slab, offset = ((slab+offset)%slabs+slabs)%slabs, -offset
	}
	return (g.fraction(axis, slab+offset)-g.fraction(axis, slab+1))*g.Box.Edges()[axis] <= reach*(1+1e-6)
}

// crossed returns the most slabs that a reach enters.
func (g *Grid) crossed(axis int, reach float64) float64 {
	if g.Cuts[axis] == nil {
		return math.Floor(reach*(1+1e-6)/(g.Box.Edges()[axis]/float64(g.Shape[axis]))) + 1
	}
	most := 1
	for slab := range g.Shape[axis] {
		for most < MaxBorders && g.reaches(axis, slab, most+1, reach) {
			most++
		}
	}
	return float64(most)
}

// newOwners lists, in order, the ranks that may own a rank's atoms once the cuts have moved from an earlier grid's.
// The relation is symmetric.
func (g *Grid) newOwners(rank int, earlier *Grid, reach float64) (ranks []int) {
	var hops Cell
	for axis, slabs := range g.Shape {
		for k := range slabs {
			now := sort.Search(slabs, func(slab int) bool {
				return g.fraction(axis, slab+1) > earlier.fraction(axis, k)
			})
			hops[axis] = max(hops[axis], now-k, k-now)
		}
		hops[axis] += 1 + int(min(g.crossed(axis, reach), float64(slabs)))
	}
	for other, cell := range g.cells {
		near := other != rank
		for axis, slabs := range g.Shape {
			apart := max(cell[axis]-g.cells[rank][axis], g.cells[rank][axis]-cell[axis])
			near = near && min(apart, slabs-apart) <= hops[axis]
		}
		if near {
			ranks = append(ranks, other)
		}
	}
	return ranks
}
