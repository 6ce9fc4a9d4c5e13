package cpu

import (
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// In a dense fluid a cell holds about one atom, so four in a column make a roughly cubic cluster.
var cellEdges = md.Vec{0.53, 0.53, 0.15}

// bins is a counting sort's state.
type bins struct {
	cells    device.Cells
	centre   md.Vec
	perReach float64
	starts   []int32 // where each key's atoms begin in order
	order    []int32
	scratch  []byte
}

// sortByKey orders the first n slots by key, keeping ties in order and dropping negative keys.
func (d *Device) sortByKey(n int, findKeys func(keys []int32, x []md.Vec)) {
	// Forces are not computed yet, so their buffer is scratch space.
	x, keys := d.atoms.X(), atom.View[int32](d.atoms.Get(md.F))[:n]
	d.eachBlock(n, func(_, block int) {
		first, end := blockRange(block, n)
		findKeys(keys[first:end], x[first:end])
	})
	// Shifted by one, so that placing the atoms leaves each key's start in place.
	counts := resized(d.starts, d.cells.Total()+2)
	clear(counts)
	for _, key := range keys {
		if key >= 0 {
			counts[key+2]++
		}
	}
	var total int32
	for k, count := range counts {
		total += count
		counts[k] = total
	}
	order := resized(d.order, n+kernel.Overrun)
	for i, key := range keys {
		if key >= 0 {
			order[counts[key+1]] = int32(i)
			counts[key+1]++
		}
	}
	d.starts, d.order = counts, order[:total]
}

func (d *Device) row(field md.Field, i int) []byte {
	width := d.model.Width(field)
	return d.atoms.Get(field)[i*width:][:width]
}

func (d *Device) Sort(atoms *device.Atoms, arrivals device.Buffer) (owned int) {
	d.begin(atoms)
	recordBytes := d.model.RecordBytes()
	slot := d.owned - arrivals.Len()/recordBytes
	for data := range slices.Chunk(atom.HostMemory(arrivals), recordBytes) {
		d.atoms.SetRecord(slot, atom.View[atom.Record](data)[0])
		copy(d.row(md.Payload, slot), data[atom.RecordBytes:])
		copy(d.row(atom.PerAtomState, slot), data[atom.RecordBytes+d.model.Payload:])
		slot++
	}

	// Snake through the columns, so that consecutive atoms are always close and no cluster needs padding.
	d.cells = device.NewCells(d.model, cellEdges, d.owned)
	cells, size := &d.cells, d.cells.Count
	d.sortByKey(d.owned, func(keys []int32, x []md.Vec) {
		for i := range x {
			keys[i] = -1
			if atom.Inside(&d.model.Subdomain, &x[i]) {
				cx, cy, cz := cells.Index(0, x[i][0]), cells.Index(1, x[i][1]), cells.Index(2, x[i][2])
				column := cy*size[0] + cx + cy&1*(size[0]-1-2*cx)
				keys[i] = int32(column*size[2] + cz + column&1*(size[2]-1-2*cz))
			}
		}
	})

	scratch := d.atoms.Get(md.F)
	for _, values := range [][]int32{d.atoms.ID(), d.atoms.Type(), atom.View[int32](d.atoms.Get(md.Mask))} {
		permute(d, values, scratch, 1)
	}
	permute(d, d.atoms.Image(), scratch, 1)
	permute(d, d.atoms.X(), scratch, 1)
	permute(d, d.atoms.V(), scratch, 1)
	for field := range atom.Each(md.Payload | atom.PerAtomState) {
		if width := d.model.Width(field); width > 0 {
			d.scratch = resized(d.scratch, d.owned*width)
			permute(d, d.atoms.Get(field), d.scratch, width)
		}
	}
	return len(d.order)
}

// permute puts one field, of width values an atom, in sorted order.
func permute[T any](d *Device, values []T, scratch []byte, width int) {
	sorted, n := atom.View[T](scratch), len(d.order)
	d.eachBlock(n, func(_, block int) {
		first, end := blockRange(block, n)
		for k, from := range d.order[first:end] {
			if width == 1 {
				sorted[first+k] = values[from]
			} else {
				copy(sorted[(first+k)*width:], values[int(from)*width:][:width])
			}
		}
	})
	d.eachBlock(n, func(_, block int) {
		first, end := blockRange(block, n)
		copy(values[first*width:], sorted[first*width:end*width])
	})
}
