package cpu

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

type migration struct {
	leavers []leaver
	records []byte
	lost    int32
}

type leaver struct{ home, slot int }

func (d *Device) Wrap(atoms *device.Atoms, homes []md.Box) (leavers device.Buffer, counts []int64) {
	d.begin(atoms)
	bounds := d.model.Bounds()
	x := d.atoms.X()
	images := d.atoms.Image()
	ids := d.atoms.ID()
	d.eachBlock(d.owned, func(worker, block int) {
		w := d.workers[worker]
		for i, end := blockRange(block, d.owned); i < end; i++ {
			if atom.Inside(&d.model.Subdomain, &x[i]) {
				continue
			}
			if !atom.Inside(&bounds, &x[i]) {
				w.lost = max(w.lost, ids[i])
				continue
			}
			d.model.Space.Wrap(&d.model.Box, &x[i], &images[i])
			if !atom.Inside(&d.model.Subdomain, &x[i]) {
				w.leavers = append(w.leavers, leaver{firstHolding(homes, &x[i]), i})
			}
		}
	})
	d.leavers = d.leavers[:0]
	for _, w := range d.workers {
		d.leavers, d.lost, w.leavers = append(d.leavers, w.leavers...), max(d.lost, w.lost), w.leavers[:0]
	}
	// The sort keeps the order of arrival within a cell, so that must not depend on the threads.
	slices.SortFunc(d.leavers, func(a, b leaver) int {
		return cmp.Or(a.home-b.home, cmp.Compare(ids[a.slot], ids[b.slot]))
	})

	d.records, counts = d.records[:0], make([]int64, len(homes)+1)
	for _, l := range d.leavers {
		d.records = append(d.records, atom.Bytes([]atom.Record{d.atoms.Record(l.slot)})...)
		d.records = append(append(d.records, d.row(md.Payload, l.slot)...), d.row(atom.PerAtomState, l.slot)...)
		counts[l.home]++
	}
	return atom.InHostMemory(d.records), counts[:len(homes)]
}

// firstHolding returns len(boxes) if none does.
func firstHolding(boxes []md.Box, x *md.Vec) (k int) {
	for k < len(boxes) && !atom.Inside(&boxes[k], x) {
		k++
	}
	return k
}
