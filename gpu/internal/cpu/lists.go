package cpu

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/atom"
	"github.com/mdsync/mdsync/internal/device"
	"github.com/mdsync/mdsync/md"
)

// lister is one thread's state while it builds lists.
type lister struct {
	search kernel.Search
	draft  kernel.List
	byType [][]uint32
	known  map[termsKey]int32
}

// heights says how many cells to search up and down a column, by how many columns away it is in x and y.
type heights [3][3]int

func (d *Device) BuildLists() {
	d.declare(device.ListsOp)
	slots, x, cells := d.owned+d.ghosts, d.atoms.X(), &d.cells
	d.sortByKey(slots, func(x *md.Vec) int {
		return (cells.Index(1, x[1])*cells.Count[0]+cells.Index(0, x[0]))*cells.Count[2] + cells.Index(2, x[2])
	})

	// Forces are not computed yet, so their buffer holds the candidates, one array for each axis.
	scratch := atom.View[float64](d.atoms.Get(md.F))
	third := len(scratch) / 3
	search := kernel.Search{X: scratch[:third], Y: scratch[third:], Z: scratch[2*third:], Slots: d.order, Reach2: d.model.Reach() * d.model.Reach()}
	d.eachBlock(slots, func(worker, block int) {
		first, end := blockRange(block, slots)
		for k := first; k < end; k++ {
			from := &x[d.order[k]]
			search.X[k], search.Y[k], search.Z[k] = from[0], from[1], from[2]
		}
		d.place(d.workers[worker], d.positions, first, end)
	})
	if d.model.Check {
		d.listedAt = resized(d.listedAt, d.owned)
		copy(d.listedAt, x)
	}

	var reach heights
	for gapX := range reach {
		for gapY := range reach {
			dx, dy := float64(max(gapX-1, 0))/cells.PerUnit[0], float64(max(gapY-1, 0))/cells.PerUnit[1]
			reach[gapX][gapY] = int(math.Ceil(math.Sqrt(max(search.Reach2*(1+1e-6)-dx*dx-dy*dy, 0)) * cells.PerUnit[2]))
		}
	}
	for _, w := range d.workers {
		search.Runs, search.Found = w.search.Runs, w.search.Found
		w.search = search
	}
	blocks := (d.owned + kernel.BlockAtoms - 1) / kernel.BlockAtoms
	d.blocks = slices.Grow(d.blocks, max(blocks-len(d.blocks), 0))[:blocks]
	d.eachBlock(d.owned, func(worker, block int) { d.listBlock(&d.workers[worker].lister, block, &reach) })
}

func (d *Device) listBlock(l *lister, block int, reach *heights) {
	first, end := blockRange(block, d.owned)
	draft := &l.draft
	*draft = kernel.List{Segments: draft.Segments[:0], Entries: draft.Entries[:0], Masks: draft.Masks[:0], Terms: draft.Terms[:0]}
	clear(l.known)
	for slot := first; slot < end; slot += kernel.Cluster {
		members := d.atoms.X()[slot:min(slot+kernel.Cluster, end)]
		l.aim(slot, members)
		l.search.Found = resized(l.search.Found, d.findRuns(&l.search, members, reach)+kernel.Overrun)
		found := l.search.Found[:d.kernels.Search(&l.search)]
		if len(d.model.Masses) > 2 {
			d.addSegmentsByType(l, slot, len(members), found)
			continue
		}
		if len(draft.Terms) == 0 {
			draft.Terms = append(draft.Terms, d.terms(termsKey{[kernel.Cluster]int32{1, 1, 1, 1}, 1}))
		}
		d.addSegment(draft, slot, found, 0)
	}
	list := &d.blocks[block].list
	list.Segments, list.Terms = append(list.Segments[:0], draft.Segments...), append(list.Terms[:0], draft.Terms...)
	list.Entries, list.Masks = refilled(list.Entries, draft.Entries), refilled(list.Masks, draft.Masks)
}

// refilled copies values, with little room to spare: lists are most of the memory.
func refilled[T any](old, values []T) []T {
	if len(values) > cap(old) {
		old = nil
	}
	return append(old[:0], values...)
}

// aim points the search at a cluster. Lanes with no atom are out of everything's reach.
func (l *lister) aim(slot int, members []md.Vec) {
	l.search.First = int32(slot)
	cluster := &l.search.Cluster
	for lane := range kernel.Cluster {
		if lane < len(members) {
			cluster[0][lane], cluster[1][lane], cluster[2][lane] = members[lane][0], members[lane][1], members[lane][2]
		} else {
			cluster[0][lane] = math.Inf(1)
		}
	}
}

// findRuns lists the candidates around a cluster, column by column, and counts them.
func (d *Device) findRuns(search *kernel.Search, members []md.Vec, reach *heights) (candidates int) {
	cells, size := &d.cells, d.cells.Count
	var lo, hi [3]int
	for axis := range 3 {
		lo[axis] = size[axis]
		for i := range members {
			index := cells.Index(axis, members[i][axis])
			lo[axis], hi[axis] = min(lo[axis], index), max(hi[axis], index)
		}
	}
	runs := search.Runs[:0]
	firstX, endX := around(lo[0], hi[0], cells.Stencil[0], size[0])
	firstY, endY := around(lo[1], hi[1], cells.Stencil[1], size[1])
	for y := firstY; y < endY; y++ {
		row, gapY := wrapped(y, size[1])*size[0], gap(y, lo[1], hi[1], size[1])
		for x := firstX; x < endX; x++ {
			column := d.starts[(row+wrapped(x, size[0]))*size[2]:]
			bottom, top := around(lo[2], hi[2], reach[gap(x, lo[0], hi[0], size[0])][gapY], size[2])
			if bottom < 0 || top > size[2] {
				runs = append(runs, kernel.Run{Start: column[wrapped(bottom, size[2])], End: column[size[2]]})
				candidates += int(column[size[2]] - column[wrapped(bottom, size[2])])
				bottom, top = 0, wrapped(top, size[2])
			}
			runs = append(runs, kernel.Run{Start: column[bottom], End: column[top]})
			candidates += int(column[top] - column[bottom])
		}
	}
	search.Runs = runs
	return candidates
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

func (d *Device) addSegment(list *kernel.List, slot int, found []uint32, terms int32) {
	if len(found) == 0 {
		return
	}
	for len(found)%kernel.Group != 0 {
		found = append(found, uint32(slot)<<kernel.Cluster) // pairs with nothing
	}
	groups, had := len(found)/kernel.Group, len(list.Masks)
	list.Segments = append(list.Segments, kernel.Segment{Atom: int32(slot % kernel.BlockAtoms), Groups: int32(groups), Terms: terms})
	list.Masks = slices.Grow(list.Masks, groups)[:had+groups]
	list.Entries = slices.Grow(list.Entries, len(found))[:(had+groups)*kernel.Group]
	d.kernels.Pack(found, list.Entries[had*kernel.Group:], list.Masks[had:])
}
