package domain

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// MaxBorders limits the sub-domains and periodic images within one rank's reach.
const MaxBorders = 50_000

// Borders lists where a rank sends ghosts: one region for every sub-domain and
// periodic image in range. Its own images come first, then each peer's in turn.
// The relation is symmetric: a peer has as many regions for us as we have for it.
type Borders struct {
	Regions []device.Region
	Local   int
	Peers   []int // for each region after the local ones
}

// Span returns how many sub-domains a reach crosses along each axis.
func (g *Grid) Span(reach float64) (span Cell) {
	borders := 1.0
	for axis := range 3 {
		crossed := g.crossed(axis, reach)
		if !g.Space.HasImages(axis) {
			crossed = min(crossed, float64(g.Shape[axis]-1))
		}
		span[axis], borders = int(crossed), borders*(2*crossed+1)
	}
	if borders > MaxBorders {
		fault.Raisef("cutoff plus skin (%g) reaches %.3g sub-domains or periodic images, "+
			"and the limit is %d: enlarge the box or shorten the cutoff", reach, borders, MaxBorders)
	}
	return span
}

// Borders returns a rank's borders for lists of the given reach.
func (g *Grid) Borders(rank int, reach float64) Borders {
	span := g.Span(reach)
	type border struct {
		device.Region
		peer int // -1 for the rank itself
	}
	var all []border
	var offset Cell
	for offset[2] = -span[2]; offset[2] <= span[2]; offset[2]++ {
		for offset[1] = -span[1]; offset[1] <= span[1]; offset[1]++ {
			for offset[0] = -span[0]; offset[0] <= span[0]; offset[0]++ {
				if offset == (Cell{}) || !g.borders(rank, offset, reach) {
					continue
				}
				region, peer := g.region(rank, offset, reach)
				if peer == rank {
					peer = -1
				}
				all = append(all, border{region, peer})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b border) int { return cmp.Compare(a.peer, b.peer) })
	var borders Borders
	for _, l := range all {
		borders.Regions = append(borders.Regions, l.Region)
		if l.peer < 0 {
			borders.Local++
		} else {
			borders.Peers = append(borders.Peers, l.peer)
		}
	}
	return borders
}

// borders reports whether there is a sub-domain, or an image of one, at an offset from a rank's and within its reach.
func (g *Grid) borders(rank int, offset Cell, reach float64) bool {
	for axis, n := range g.Shape {
		if k := g.cells[rank][axis] + offset[axis]; (k < 0 || k >= n) && !g.Space.HasImages(axis) {
			return false
		}
		if g.Cuts[axis] != nil && !g.reaches(axis, g.cells[rank][axis], offset[axis], reach) {
			return false
		}
	}
	return true
}

func (g *Grid) region(rank int, offset Cell, reach float64) (region device.Region, peer int) {
	var cell Cell
	for axis, n := range g.Shape {
		unwrapped := g.cells[rank][axis] + offset[axis]
		cell[axis] = (unwrapped%n + n) % n
		region.Periods[axis] = float64((cell[axis] - unwrapped) / n)
	}
	peer = g.ranks[cell]
	region.Box = atom.Grown(g.Subdomain(peer), reach*(1+1e-7)) // the margin covers rounding
	for axis, edge := range g.Box.Edges() {
		region.Lo[axis] -= float64(region.Periods[axis] * edge)
		region.Hi[axis] -= float64(region.Periods[axis] * edge)
	}
	return region, peer
}

// Fit moves the grid to the model's box, and gives the model a rank's part of it.
func (g *Grid) Fit(model *device.Model, rank int) (peers []int) {
	g.Box = model.Box
	borders := g.Borders(rank, model.Reach())
	model.Listed = g.Box
	model.Subdomain = g.Subdomain(rank)
	model.Regions = borders.Regions
	model.LocalRegions = borders.Local
	return borders.Peers
}
