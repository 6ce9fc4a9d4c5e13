//go:build cuda

package cuda

import (
	"github.com/mdsync/mdsync/internal/atom"
	"github.com/mdsync/mdsync/internal/device"
	"github.com/mdsync/mdsync/md"
)

type listState struct {
	cells                       device.Cells
	grid, bins, starts          device.Buffer
	keys, order, records        device.Buffer
	scanLevels                  [8]device.Buffer
	leavers                     int
	stride, capacity            int
	neighbourCounts, neighbours device.Buffer
	listedAt                    device.Buffer // nil unless displacements are checked
}

func (d *Device) recordBytes() int { return atom.RecordBytes + d.model.Payload }

// withRecords adds the arguments that packRecords and unpackRecords end with.
func (d *Device) withRecords(l *launch, records device.Buffer, atoms *atom.Arrays) *launch {
	l.counts(d.model.Payload / 8).arrays(records)
	for field := range atom.Each(atom.Carried) {
		l.arrays(atoms.Get(field))
	}
	return l
}

// pack returns the records of the first n atoms in d.order.
func (d *Device) pack(atoms *atom.Arrays, n int) device.Buffer {
	d.resize(&d.records, n*d.recordBytes())
	d.withRecords(d.kernel("packRecords", n).arrays(d.order), d.records, atoms).run()
	return d.records
}

func (d *Device) unpack(atoms *atom.Arrays, records device.Buffer, firstSlot int) {
	d.withRecords(d.kernel("unpackRecords", len(records)/d.recordBytes()).counts(firstSlot), records, atoms).run()
}

func (d *Device) Wrap() (device.Buffer, int32) {
	atoms, counters := d.declare(device.WrapOp), d.counters[:8]
	d.resize(&d.order, 4*d.owned)
	d.zero(counters)
	d.kernel("wrapAtoms", d.owned).arrays(d.modelBuffer, atoms.Get(md.ID), atoms.Get(md.X), atoms.Get(md.Image), d.order, counters).run()
	found := d.readCounters(counters)
	d.leavers = int(found[0])
	return d.pack(atoms, d.leavers), found[1]
}

func (d *Device) Sort(arrivals device.Buffer) {
	before := d.owned
	d.fields.Resize(before+len(arrivals)/d.recordBytes(), 0)
	atoms := d.declare(device.SortOp)
	d.unpack(atoms, arrivals, before)
	if cells := device.NewCells(d.model, md.Vec{0.5, 0.5, 0.5}, d.owned); cells != d.cells {
		d.cells = cells
		layout := atom.Bytes([]device.Cells{cells})
		d.fields.WriteConstants(d.resize(&d.grid, len(layout)), layout)
	}
	d.bin(d.owned, atoms.Get(md.X), d.modelBuffer, atoms.Get(md.ID))
	d.unpack(atoms, d.pack(atoms, d.owned-d.leavers), 0)
	d.fields.Resize(d.owned-d.leavers, 0)
}

// bin fills d.starts and d.order for the first n slots. See countCells and fillCells for the nil cases.
func (d *Device) bin(n int, x, model, ids device.Buffer) {
	d.resize(&d.bins, 8*n)
	d.resize(&d.keys, 4*n)
	d.resize(&d.order, 4*n)
	d.zero(d.resize(&d.starts, 4*(d.cells.Total()+1)))
	d.kernel("countCells", n).arrays(d.grid, model, x, d.bins, d.starts).run()
	d.scan(d.starts, 0)
	d.kernel("fillCells", n).arrays(d.bins, d.starts, ids, d.keys).run()
	d.kernel("orderCells", n).arrays(d.bins, d.starts, d.keys, d.order).run()
}

// scan replaces each int32 by the sum of those before it.
func (d *Device) scan(values device.Buffer, level int) {
	const chunk = 32
	n := len(values) / 4
	chunks := divideUp(n, chunk)
	var starts device.Buffer
	if chunks > 1 {
		starts = d.resize(&d.scanLevels[level], 4*chunks)
		d.kernel("totalChunks", chunks).counts(chunk, n).arrays(values, starts).run()
		d.scan(starts, level+1)
	}
	d.kernel("scanChunks", chunks).counts(chunk, n).arrays(values, starts).run()
}

func (d *Device) BuildLists() {
	const candidateBytes, warp = 32, 32
	atoms := d.declare(device.ListsOp)
	x, types, slots := atoms.Get(md.X), atoms.Get(md.Type), d.owned+d.ghosts
	d.place(atoms, 0, d.owned)
	if d.model.Check {
		bytes := d.owned * atom.Width(md.X)
		d.Copy(d.resize(&d.listedAt, bytes), x[:bytes])
	}
	d.bin(slots, x, nil, nil)
	candidates := d.resize(&d.records, candidateBytes*slots)
	d.kernel("gatherCandidates", slots).arrays(d.order, x, types, candidates).run()

	d.stride = divideUp(d.owned, warp) * warp
	d.resize(&d.neighbourCounts, 4*d.owned)
	for longest := d.counters[:4]; ; {
		d.resize(&d.neighbours, 4*d.stride*d.capacity)
		d.zero(longest)
		d.kernel("buildLists", d.owned).arrays(d.grid, d.starts, candidates, x, types).counts(len(d.model.Masses)).arrays(d.reach2).
			counts(d.stride, d.capacity).arrays(d.neighbourCounts, d.neighbours, longest).run()
		overflow := int(d.readCounters(longest)[0])
		if overflow == 0 {
			return
		}
		d.capacity = overflow + overflow/5 + 4
	}
}
