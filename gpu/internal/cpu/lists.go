package cpu

import (
	"runtime"
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/atom"
	"github.com/mdsync/mdsync/internal/device"
	"github.com/mdsync/mdsync/md"
)

// lister is one thread's state while it builds lists.
type lister struct {
	search  kernel.Search
	stencil stencil
	draft   kernel.List
	byType  [][]uint32
	known   map[termsKey]int32
}

func (d *Device) BuildLists() {
	d.declare(device.ListsOp)
	d.listed = true
	slots, x, cells := d.owned+d.ghosts, d.atoms.X(), &d.cells
	d.sortByKey(slots, func(x *md.Vec) int {
		return (cells.Index(1, x[1])*cells.Count[0]+cells.Index(0, x[0]))*cells.Count[2] + cells.Index(2, x[2])
	})

	// The same scratch space then holds the candidates, one array for each axis.
	search := d.newSearch(atom.View[float32](d.atoms.Get(md.F)))
	d.eachBlock(slots, func(worker, block int) {
		first, end := blockRange(block, slots)
		for k := first; k < end; k++ {
			search.X[k], search.Y[k], search.Z[k] = d.narrow(&x[d.order[k]])
		}
		d.place(d.workers[worker], d.positions, first, end)
	})
	if d.model.Check {
		d.listedAt = resized(d.listedAt, d.owned)
		copy(d.listedAt, x)
	}

	for _, w := range d.workers {
		search.Runs, search.Found = w.search.Runs, w.search.Found
		w.search = search
		w.stencil.reset(cells, d.model.Reach())
	}
	if d.blocks == nil && d.owned > 1<<17 {
		runtime.GC() // so that the lists take the place of the host's first copy of the atoms
	}
	d.arena.reset()
	blocks := (d.owned + kernel.BlockAtoms - 1) / kernel.BlockAtoms
	d.blocks = slices.Grow(d.blocks, max(blocks-len(d.blocks), 0))[:blocks]
	d.eachBlock(d.owned, func(worker, block int) { d.listBlock(&d.workers[worker].lister, block) })
}

func (d *Device) listBlock(l *lister, block int) {
	first, end := blockRange(block, d.owned)
	draft := &l.draft
	*draft = kernel.List{Segments: draft.Segments[:0], Entries: draft.Entries[:0], Masks: draft.Masks[:0], Terms: draft.Terms[:0]}
	clear(l.known)
	for slot := first; slot < end; slot += kernel.Cluster {
		members := d.atoms.X()[slot:min(slot+kernel.Cluster, end)]
		found := d.findNeighbours(l, slot, members)
		if len(d.model.Masses) > 2 {
			d.addSegmentsByType(l, slot, len(members), found)
			continue
		}
		if len(draft.Terms) == 0 {
			draft.Terms = append(draft.Terms, d.terms(termsKey{[kernel.Cluster]int32{1, 1, 1, 1}, 1}))
		}
		if l.search.Doubtful {
			found = d.exactly(found, slot, len(members), 1)
		}
		d.addSegment(draft, slot, found, 0)
	}
	list := &d.blocks[block].list
	list.Segments, list.Terms = append(list.Segments[:0], draft.Segments...), append(list.Terms[:0], draft.Terms...)
	list.Entries, list.Masks = stored(&d.arena, draft.Entries), stored(&d.arena, draft.Masks)
}

func (d *Device) addSegment(list *kernel.List, slot int, found []uint32, terms int32) {
	if len(found) == 0 {
		return
	}
	for len(found)%kernel.Group != 0 || len(found) < kernel.MinGroups*kernel.Group {
		found = append(found, uint32(slot)<<kernel.Cluster) // pairs with nothing
	}
	groups, had := len(found)/kernel.Group, len(list.Masks)
	list.Segments = append(list.Segments, kernel.Segment{Atom: int32(slot % kernel.BlockAtoms), Groups: int32(groups), Terms: terms})
	list.Masks = slices.Grow(list.Masks, groups)[:had+groups]
	list.Entries = slices.Grow(list.Entries, len(found))[:(had+groups)*kernel.Group]
	d.kernels.Pack(found, list.Entries[had*kernel.Group:], list.Masks[had:])
}
