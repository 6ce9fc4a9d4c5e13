package cpu

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// newSearch widens the reach by all that float32 can be wrong. Lists stay exact, since
// the few clusters with a pair that close to the reach are then checked in float64.
func (d *Device) newSearch(scratch []float32) kernel.Search {
	reach, edges, third := d.model.Reach(), d.model.Subdomain.Edges(), len(scratch)/3
	slack := 0x1p-22*(slices.Max(edges[:])+2*reach)/reach + 1e-6
	for axis, edge := range edges {
		d.centre[axis] = d.model.Subdomain.Lo[axis] + edge/2
	}
	d.perReach = 1 / reach
	return kernel.Search{
		X: scratch[:third], Y: scratch[third:], Z: scratch[2*third:], Slots: d.order,
		Reach2: float32((1 + slack) * (1 + slack)), Doubt: float32(4 * slack * (1 + slack)),
	}
}

// narrow returns a position as the search sees it: in reaches from the sub-domain's centre.
func (d *Device) narrow(x *md.Vec) (_, _, _ float32) {
	return float32((x[0] - d.centre[0]) * d.perReach),
		float32((x[1] - d.centre[1]) * d.perReach), float32((x[2] - d.centre[2]) * d.perReach)
}

// exactly drops the pairs with neighbours of one type that are beyond their own cutoff plus the skin.
func (d *Device) exactly(entries []uint32, slot, members int, otherType int32) []uint32 {
	x := d.atoms.X()
	for lane, ownType := range d.atoms.Type()[slot:][:members] {
		reach := d.model.PairReach(ownType, otherType)
		dropBeyond(entries, x, &x[slot+lane], float64(reach*reach), 1<<lane)
	}
	return slices.DeleteFunc(entries, func(entry uint32) bool { return entry&(1<<kernel.Cluster-1) == 0 })
}

// dropBeyond clears one atom's bit by the sign of the margin, since a branch could not be predicted.
func dropBeyond(entries []uint32, x []md.Vec, own *md.Vec, reach2 float64, bit uint32) {
	for k, entry := range entries {
		far := &x[entry>>kernel.Cluster]
		dx, dy, dz := far[0]-own[0], far[1]-own[1], far[2]-own[2]
		margin := reach2 - (float64(dx*dx) + float64(dy*dy) + float64(dz*dz))
		entries[k] = entry &^ (bit & uint32(int64(math.Float64bits(margin))>>63))
	}
}

// findNeighbours searches the columns of cells around a cluster.
func (d *Device) findNeighbours(l *lister, slot int, members []md.Vec) []uint32 {
	search, cells := &l.search, &d.cells
	search.First = int32(slot)
	lo, hi, cluster := cells.Count, [3]int{}, &search.Cluster
	cluster[0] = [kernel.Cluster]float32{1e18, 1e18, 1e18, 1e18} // a lane with no atom is out of everything's reach
	for lane := range members {
		x := &members[lane]
		cluster[0][lane], cluster[1][lane], cluster[2][lane] = d.narrow(x)
		for axis := range 3 {
			index := cells.Index(axis, x[axis])
			lo[axis], hi[axis] = min(lo[axis], index), max(hi[axis], index)
		}
	}

	search.Runs = d.runs(search.Runs, l.stencil.around(lo, hi), lo[2], hi[2])
	candidates := int32(kernel.Overrun)
	for _, run := range search.Runs {
		candidates += run.End - run.Start
	}
	search.Found = resized(search.Found, int(candidates))
	return search.Found[:d.kernels.Search(search)]
}

// runs returns the candidates in each column, around its cells lo to hi.
func (d *Device) runs(reuse []kernel.Run, columns []column, lo, hi int) []kernel.Run {
	runs, size, margin := resized(reuse, 2*len(columns)+1)[:len(columns)], d.cells.Count[2], d.cells.Stencil[2]
	if lo >= margin && hi+margin < size { // always, unless the grid wraps around
		starts := d.starts
		for k, c := range columns {
			runs[k] = kernel.Run{Start: starts[c.firstCell+lo-c.height], End: starts[c.firstCell+hi+c.height+1]}
		}
		return runs
	}
	for k, c := range columns {
		starts := d.starts[c.firstCell:]
		bottom, top := around(lo, hi, c.height, size)
		if bottom < 0 || top > size {
			runs = append(runs, kernel.Run{Start: starts[wrapped(bottom, size)], End: starts[size]})
			bottom, top = 0, wrapped(top, size)
		}
		runs[k] = kernel.Run{Start: starts[bottom], End: starts[top]}
	}
	return runs
}

// stencil lists the columns of cells around a cluster. Most clusters lie in the same column as the last.
type stencil struct {
	cells *device.Cells
	// heights says how many cells to search up and down a column, by how many columns away it is in x and y.
	heights [3][3]int
	centre  [4]int
	columns []column
}

type column struct{ firstCell, height int }

func (s *stencil) reset(cells *device.Cells, reach float64) {
	s.cells, s.columns = cells, s.columns[:0]
	for gapX := range s.heights {
		for gapY := range s.heights {
			dx, dy := float64(max(gapX-1, 0))/cells.PerUnit[0], float64(max(gapY-1, 0))/cells.PerUnit[1]
			height := math.Sqrt(max(reach*reach*(1+1e-6)-dx*dx-dy*dy, 0))
			s.heights[gapX][gapY] = min(int(math.Ceil(height*cells.PerUnit[2])), cells.Stencil[2])
		}
	}
}

func (s *stencil) around(lo, hi [3]int) []column {
	if centre := [4]int{lo[0], lo[1], hi[0], hi[1]}; centre != s.centre || len(s.columns) == 0 {
		size := s.cells.Count
		s.centre, s.columns = centre, s.columns[:0]
		firstX, endX := around(lo[0], hi[0], s.cells.Stencil[0], size[0])
		firstY, endY := around(lo[1], hi[1], s.cells.Stencil[1], size[1])
		for y := firstY; y < endY; y++ {
			for x := firstX; x < endX; x++ {
				height := s.heights[gap(x, lo[0], hi[0], size[0])][gap(y, lo[1], hi[1], size[1])]
				s.columns = append(s.columns, column{
					(wrapped(y, size[1])*size[0] + wrapped(x, size[0])) * size[2], height,
				})
			}
		}
	}
	return s.columns
}

// around returns the cells within margin of lo..hi, each once. They may lie off either end of the grid.
func around(lo, hi, margin, size int) (first, end int) {
	if hi-lo+2*margin+1 >= size {
		return 0, size
	}
	return lo - margin, hi + margin + 1
}

func wrapped(index, size int) int {
	switch {
	case index < 0:
		return index + size
	case index >= size:
		return index - size
	}
	return index
}

// gap returns how many cells index is from lo..hi, the shorter way round the grid.
func gap(index, lo, hi, size int) int {
	direct := max(lo-index, index-hi, 0)
	return min(direct, size-direct-(hi-lo))
}
