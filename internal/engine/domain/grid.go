// Package domain splits the box over ranks, and moves ghosts and atoms between them.
package domain

import (
	"math"
	"sort"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Cell is a sub-domain's place in the grid.
type Cell = [3]int

// Grid gives each rank one sub-domain of the box.
type Grid struct {
	Box   md.Box
	Space atom.Space
	Shape Cell
	Cuts  Cuts
	cells []Cell // by rank
	ranks map[Cell]int
}

// Seat is where a rank runs.
type Seat struct {
	Host string
	Node int // NUMA node
}

// NewGrid splits the box among the seats, one for each rank. Zeros in shape are
// chosen to minimise surface. With byNUMA, each host and each NUMA node gets a compact block.
func NewGrid(box md.Box, space atom.Space, shape Cell, seats []Seat, byNUMA bool) *Grid {
	chosen, ok := leastSurface(len(seats), func(axis, n int) (float64, bool) {
		return box.Edges()[axis] / float64(n), (shape[axis] == 0 || shape[axis] == n) &&
			(n == 1 || axis < space.Dimensions())
	})
	if !ok {
		fault.Raisef("processors.grid %v does not fit %d ranks", shape, len(seats))
	}
	g := &Grid{Box: box, Space: space, Shape: chosen, cells: make([]Cell, len(seats)), ranks: map[Cell]int{}}
	all := make([]int, len(seats))
	for rank := range all {
		all[rank] = rank
	}
	var levels []func(rank int) any
	if byNUMA {
		levels = append(levels, func(rank int) any { return seats[rank].Host },
			func(rank int) any { return seats[rank] })
	}
	g.assign(all, Cell{}, chosen, append(levels, func(rank int) any { return rank }))
	return g
}

// assign gives ranks the block of cells at corner, one sub-block for each group of the first level.
func (g *Grid) assign(ranks []int, corner, block Cell, levels []func(rank int) any) {
	if len(levels) == 0 {
		g.cells[ranks[0]], g.ranks[corner] = corner, ranks[0]
		return
	}
	var groups [][]int
	numbers := map[any]int{}
	for _, rank := range ranks {
		key := levels[0](rank)
		if _, seen := numbers[key]; !seen {
			numbers[key], groups = len(groups), append(groups, nil)
		}
		groups[numbers[key]] = append(groups[numbers[key]], rank)
	}
	parts, _ := leastSurface(len(groups), func(axis, n int) (float64, bool) {
		return g.Box.Edges()[axis] / float64(g.Shape[axis]) * float64(block[axis]/n), block[axis]%n == 0
	})
	for number, group := range groups {
		if len(group)*len(groups) != len(ranks) {
			fault.Raisef(
				`processors.map "numa" needs as many ranks on each host and NUMA node, but one has %d of %d`,
				len(group), len(ranks),
			)
		}
		place := Cell{number % parts[0], number / parts[0] % parts[1], number / (parts[0] * parts[1])}
		var subCorner, subBlock Cell
		for axis := range 3 {
			subBlock[axis] = block[axis] / parts[axis]
			subCorner[axis] = corner[axis] + place[axis]*subBlock[axis]
		}
		g.assign(group, subCorner, subBlock, levels[1:])
	}
}

// leastSurface factors count in three. edge gives a part's length when an axis is cut in n, and whether it may be.
func leastSurface(count int, edge func(axis, n int) (float64, bool)) (best Cell, found bool) {
	least := math.Inf(1)
	for nx := 1; nx <= count; nx++ {
		for ny := 1; count%nx == 0 && nx*ny <= count; ny++ {
			if count/nx%ny != 0 {
				continue
			}
			x, okX := edge(0, nx)
			y, okY := edge(1, ny)
			z, okZ := edge(2, count/nx/ny)
			if surface := x*y + y*z + z*x; okX && okY && okZ && surface < least*(1-1e-9) {
				best, least, found = Cell{nx, ny, count / nx / ny}, surface, true
			}
		}
	}
	return best, found
}

// face returns the lower face of the k-th slab along an axis.
func (g *Grid) face(axis, k int) float64 {
	if k == g.Shape[axis] {
		return g.Box.Hi[axis]
	}
	if cuts := g.Cuts[axis]; cuts != nil {
		return g.Box.Lo[axis] + float64(g.Box.Edges()[axis]*cuts[k])
	}
	return g.Box.Lo[axis] + g.Box.Edges()[axis]*float64(k)/float64(g.Shape[axis])
}

// Subdomain returns a rank's part of the box.
func (g *Grid) Subdomain(rank int) (box md.Box) {
	for axis, k := range g.cells[rank] {
		box.Lo[axis], box.Hi[axis] = g.face(axis, k), g.face(axis, k+1)
	}
	return box
}

// Owner returns the rank whose sub-domain holds a position, or is nearest to one outside the box.
func (g *Grid) Owner(x md.Vec) int {
	var cell Cell
	for axis := range 3 {
		cell[axis] = sort.Search(g.Shape[axis]-1, func(k int) bool { return x[axis] < g.face(axis, k+1) })
	}
	return g.ranks[cell]
}
