package cpu

import (
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

// shortFrom is the atoms from which lists are kept short.
// With fewer, they stay in the caches and the time counts for more than the space.
const shortFrom = 1 << 19

// storedList has either its Entries, or the short form of them.
type storedList struct {
	kernel.List
	short kernel.Short
	kept  kernel.Kept
}

func (d *Device) store(l *lister, list *storedList, draft *kernel.List) {
	list.Segments, list.Masks = append(list.Segments[:0], draft.Segments...), stored(&d.arena, draft.Masks)
	if d.owned >= shortFrom {
		if l.narrower == nil {
			l.narrower = &kernel.Narrower{}
		}
		l.short.Entries = resized(l.short.Entries, len(draft.Entries))
		if d.kernels.Narrow(l.narrower, draft.Entries, &l.short) {
			list.Entries, list.short = nil, kernel.Short{Entries: stored(&d.arena, l.short.Entries), Gaps: l.short.Gaps}
			return
		}
	}
	list.Entries, list.short.Entries = stored(&d.arena, draft.Entries), nil
}

// rescale follows a change of precision. Entries are offsets, and a position in double takes twice the space.
func (list *storedList) rescale(double bool) {
	list.kept = kernel.Kept{} // it has no room for the other precision
	for k, entry := range list.Entries {
		if double {
			list.Entries[k] = entry * 2
		} else {
			list.Entries[k] = entry / 2
		}
	}
}

// load gives a list to a worker's kernels.
func (d *Device) load(w *worker, list *storedList) {
	w.pairs.List, w.pairs.Kept = list.List, list.kept
	if list.short.Entries != nil {
		w.widened = resized(w.widened, len(list.short.Entries)+kernel.Overrun)
		d.kernels.Widen(&list.short, w.widened)
		w.pairs.Entries = w.widened
	}
}

// nextShort returns what load will probably read after a block.
func (d *Device) nextShort(block int) unsafe.Pointer {
	if next := block + 1; next < len(d.blocks) && len(d.blocks[next].list.short.Entries) > 0 {
		return unsafe.Pointer(&d.blocks[next].list.short.Entries[0])
	}
	return d.position(d.positions, block*kernel.BlockAtoms) // in the cache already
}
