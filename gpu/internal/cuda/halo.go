//go:build cuda

package cuda

import (
	"github.com/mdsync/mdsync/internal/atom"
	"github.com/mdsync/mdsync/internal/device"
	"github.com/mdsync/mdsync/md"
)

type haloState struct {
	bounds, offsets, selected, packed device.Buffer
	local, total                      int
}

func (d *Device) SelectGhosts() []int {
	const stretch, boxBytes, ghostBytes = 32, 48, 8
	x := d.declare(device.SelectOp).Get(md.X)
	counts := make([]int, len(d.model.Regions))
	if d.local, d.total = 0, 0; d.owned == 0 {
		return counts
	}
	stretches := divideUp(d.owned, stretch)
	d.resize(&d.bounds, boxBytes*stretches)
	d.zero(d.resize(&d.offsets, 4*(len(counts)*stretches+1)))
	choose := func(selected device.Buffer) {
		d.kernel("selectGhosts", len(counts)*stretches).counts(stretches, stretch, d.owned).arrays(d.regions, d.bounds, x, d.offsets, selected).run()
	}
	d.kernel("boundStretches", stretches).counts(stretch, d.owned).arrays(x, d.bounds).run()
	choose(nil)
	d.scan(d.offsets, 0)
	d.kernel("pickEvery", len(counts)+1).counts(stretches).arrays(d.offsets, d.counters).run()
	starts := d.readCounters(d.counters[:4*(len(counts)+1)])
	for region := range counts {
		counts[region] = int(starts[region+1] - starts[region])
	}
	if d.local, d.total = int(starts[d.model.LocalRegions]), int(starts[len(counts)]); d.total > 0 {
		choose(d.resize(&d.selected, ghostBytes*d.total))
	}
	return counts
}

func (d *Device) PackHalo(field md.Field) device.Buffer {
	atoms := d.declare(device.HaloOp(field))
	// The counts change only before a list build, which places the owned atoms afresh.
	d.resize(&d.positions, (d.owned+d.ghosts)*d.model.PositionBytes())
	d.resize(&d.next, len(d.positions))
	d.resize(&d.packed, (d.total-d.local)*atom.Width(field))

	name := "packEmbedding"
	switch field {
	case md.X:
		name = d.names.packPositions
	case md.Type:
		name = "packTypes"
	}
	l := d.kernel(name, d.total).counts(d.local, d.owned).arrays(d.selected, atoms.Get(field), d.packed)
	if field == md.X {
		l.arrays(d.regions, d.modelBuffer, atoms.Get(md.Type), d.positions)
	}
	l.run()
	return d.packed
}

func (d *Device) UnpackHalo(field md.Field, received device.Buffer) {
	atoms := d.declare(device.HaloOp(field))
	first := d.owned + d.local
	if d.Copy(atoms.Get(field)[first*atom.Width(field):], received); field == md.X {
		d.place(atoms, first, d.ghosts-d.local)
	}
}

// place shows the pair kernels where some atoms are.
func (d *Device) place(atoms *atom.Arrays, first, n int) {
	d.kernel(d.names.placeAtoms, n).counts(first).arrays(d.modelBuffer, atoms.Get(md.X), atoms.Get(md.Type), d.positions).run()
}
