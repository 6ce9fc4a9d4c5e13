package cpu

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
)

func (d *Device) Run(atoms *device.Atoms, call *peratom.Call, partials device.Buffer) {
	d.begin(atoms)
	d.call, d.partials = call, atom.View[float64](atom.HostMemory(partials))
	call.Begin(&d.atoms, d.partials)
	if call.UsesNeighbors {
		call.Near = peratom.NewNear(&d.atoms, d.owned+d.ghosts, call.Radius, d.model.PairReaches2())
	}
	d.eachBlock(d.owned, d.tasks.call)
}

func (d *Device) callBlock(_, block int) {
	first, end := blockRange(block, d.owned)
	for tile := first / peratom.TileAtoms; tile < peratom.Tiles(end); tile++ {
		d.call.RunTile(tile, d.owned, d.partials)
	}
}

func (d *Device) Fold(kernel *peratom.Kernel, partials device.Buffer) device.Buffer {
	d.folded = kernel.Fold(atom.View[float64](atom.HostMemory(partials)), d.folded)
	return atom.InHostMemory(atom.Bytes(d.folded))
}
