package cpu

import (
	"runtime"
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// lister is one thread's state while it builds lists.
type lister struct {
	search  kernel.Search
	stencil stencil
	sift    kernel.Sift
	drafts  [2]kernel.List // a block's list and its border
	draft   *kernel.List   // the present cluster's
	keys    []termsKey     // that the draft's segments refer to
	near    []int32
	byType  [][]uint32
	known   map[termsKey]int32

	narrower *kernel.Narrower
	short    kernel.Short
}

func (d *Device) BuildLists(atoms *device.Atoms) {
	d.begin(atoms)
	slots, x, cells := d.owned+d.ghosts, d.atoms.X(), &d.cells
	d.sortByKey(slots, func(keys []int32, x []md.Vec) {
		for i := range x {
			keys[i] = int32((cells.Index(1, x[i][1])*cells.Count[0]+cells.Index(0, x[i][0]))*cells.Count[2] +
				cells.Index(2, x[i][2]))
		}
	})

	// Forces are not computed yet, so their buffer holds the candidates, one array for each axis.
	search := d.newSearch(atom.View[float32](d.atoms.Get(md.F)))
	d.eachBlock(slots, func(worker, block int) {
		first, end := blockRange(block, slots)
		for k := first; k < end; k++ {
			search.X[k], search.Y[k], search.Z[k] = d.narrow(&x[d.order[k]])
		}
		d.packPositions(d.workers[worker], d.positions, first, end)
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
	b, firstRemote := &d.blocks[block], uint32(d.owned+d.local)<<kernel.Cluster
	for k, draft := range l.drafts {
		l.drafts[k] = kernel.List{Segments: draft.Segments[:0], Entries: draft.Entries[:0], Masks: draft.Masks[:0]}
	}
	l.keys, l.near = l.keys[:0], l.near[:0]
	clear(l.known)
	for slot := first; slot < end; slot += kernel.Cluster {
		members := d.atoms.X()[slot:min(slot+kernel.Cluster, end)]
		found := d.findNeighbours(l, slot, members)
		if d.bonded {
			d.listBonds(l, &b.near, slot, len(members), found)
		}
		if !d.paired {
			continue
		}
		l.draft = &l.drafts[0]
		if d.ghosts > d.local && len(found) > 0 && slices.Max(found) >= firstRemote {
			l.draft = &l.drafts[1]
		}
		if len(d.model.Masses) > 2 || d.model.Excluded != nil {
			d.addSegmentsByType(l, slot, len(members), found)
			continue
		}
		l.keys = append(l.keys[:0], termsKey{[kernel.Cluster]int32{1, 1, 1, 1}, 1})
		if l.search.Doubtful {
			found = d.exactly(found, slot, len(members), 1)
		}
		d.addSegments(l, slot, found, 0)
	}
	d.store(l, &b.list, &l.drafts[0])
	d.store(l, &b.border, &l.drafts[1])
	d.makeRoomToKeep(b, end-first)
	if d.bonded {
		b.near.Slots = stored(&d.arena, append(l.near, make([]int32, kernel.ScreenOverrun)...))
	}
	b.keys = append(b.keys[:0], l.keys...)
	d.fillTerms(b)
}

func (d *Device) addSegments(l *lister, slot int, found []uint32, terms int32) {
	const most = kernel.MaxGroups * kernel.Group // a multiple of Overrun, so that padding overwrites none that follow
	for first := 0; first < len(found); first += most {
		d.addSegment(l, slot, found[first:min(first+most, len(found))], terms)
	}
}

func (d *Device) addSegment(l *lister, slot int, found []uint32, terms int32) {
	nothing := uint32(slot) << kernel.Cluster // an entry that pairs with no atom
	padded := func(entries []uint32, length int) []uint32 {
		for len(entries) < length {
			entries = append(entries, nothing)
		}
		return entries
	}
	sift := &l.sift
	sift.Found = padded(found, (len(found)+kernel.Overrun-1)&^(kernel.Overrun-1))
	for k := range sift.Heaps {
		sift.Heaps[k] = resized(sift.Heaps[k], len(sift.Found)+kernel.Overrun)
	}
	d.kernels.Sift(sift)

	first, last := sift.Heaps[0], sift.Heaps[1]
	shared := min(len(first), len(last), max(len(found)-kernel.MinGroups*kernel.Group, 0)/2) / kernel.Group
	plain := append(append(sift.Heaps[2], first[kernel.Group*shared:]...), last[kernel.Group*shared:]...)
	groups := max((len(plain)+kernel.Group-1)/kernel.Group, kernel.MinGroups)

	list := l.draft
	list.Segments = append(list.Segments, kernel.Segment{
		Atom: int32(slot % kernel.BlockAtoms), Groups: int32(groups), Shared: int32(shared), Terms: terms,
	})
	entries, masks := extend(&list.Entries, kernel.Group*(groups+2*shared)), extend(&list.Masks, groups+shared)
	clear(masks)
	d.kernels.Pack(padded(plain, kernel.Group*groups), entries, masks)
	d.kernels.Pack(first[:kernel.Group*shared], entries[kernel.Group*groups:], masks[groups:])
	d.kernels.Pack(last[:kernel.Group*shared], entries[kernel.Group*(groups+shared):], masks[groups:])
}

// extend lengthens a slice, and returns the new part.
func extend[T any](values *[]T, n int) []T {
	had := len(*values)
	*values = slices.Grow(*values, n)[:had+n]
	return (*values)[had:]
}
