package gpudevice

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/md"
)

type callState struct {
	tables map[*peratom.Table]device.Buffer
	folded [2]device.Buffer
}

// Run passes the arguments in the order in which engine/translate declares them.
func (d *Device) Run(atoms *device.Atoms, call *peratom.Call, partials device.Buffer) {
	for _, table := range call.Tables {
		if d.tables[table] == none {
			d.tables[table] = d.Alloc(len(atom.Bytes(table[:])))
			// A table may lie in a struct with pointers, which cgo refuses to pass.
			d.link.WriteConstants(d.tables[table], atom.Bytes(slices.Clone(table[:len(d.model.Masses)])))
		}
	}
	d.count(atoms)
	if call.UsesNeighbors {
		d.bin(d.owned+d.ghosts, atoms.Get(md.X), none, none)
	}
	if call.Counts {
		d.zero(partials)
	}
	l := d.begin(kernel{call.Name, call.Name})
	l.count(d.owned)
	l.count(int(call.Group))
	l.count(call.StateWidth)
	for _, constant := range call.Constants {
		l.bits(constant)
	}
	if call.Bounded {
		l.bits(peratom.Flag(call.Marked))
	}
	if call.UsesNeighbors {
		l.real(call.Radius * call.Radius)
		l.count(len(d.model.Masses))
		for _, buffer := range []device.Buffer{d.reach2, d.grid, d.starts.counts, d.keys} {
			l.array(buffer)
		}
	}
	for _, table := range call.Tables {
		l.array(d.tables[table])
	}
	for field := range atom.Each(call.Fields()) {
		l.array(atoms.Get(field))
	}
	l.array(partials)
	l.run()
}

func (d *Device) Fold(k *peratom.Kernel, partials device.Buffer) device.Buffer {
	if k.Weighted {
		bins := partials.Len() / 8 / peratom.BinSumWords
		binSumsToReals{
			Bins: bins, Unit: math.Ldexp(1, peratom.BinSumUnit), From: partials, To: d.resize(&d.folded[0], 8*bins),
		}.run(d)
		return d.folded[0]
	}
	if k.Counts {
		countsToReals{Bins: partials.Len() / 8, From: partials, To: d.resize(&d.folded[0], partials.Len())}.run(d)
		return d.folded[0]
	}
	width := k.Totals()
	for round := 0; partials.Len() > 8*width; round++ {
		many := partials.Len() / 8 / width
		fewer := d.resize(&d.folded[round%2], 8*width*peratom.Tiles(many))
		foldTiles{Threads: fewer.Len() / 8, Many: many, Width: width, Sums: k.Sums, From: partials, To: fewer}.run(d)
		partials = fewer
	}
	return partials
}
