package cpu

import (
	"math/bits"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
)

// EAM's density pass keeps its look-ups for the force pass, in a system that is small enough. That changes no bit.

// keptColumns returns how many values of each pair a potential's passes can share.
func (d *Device) keptColumns(form *potential.EAM) int {
	if d.kernels.DensityKeeping == nil {
		return 0
	}
	for source := 1; source < len(form.Density); source++ {
		for target := 1; target < source; target++ {
			if form.Density[source][target] != form.Density[target][source] {
				return 3
			}
		}
	}
	return 2
}

// makeRoomToKeep gives a list a place for all its pairs, unless the rank's would take more than their limit.
func (d *Device) makeRoomToKeep(list *storedList, atoms int) {
	list.kept = kernel.Kept{}
	if d.keeping == 0 || len(list.Masks) == 0 {
		return
	}
	pairs := 0
	for _, mask := range list.Masks {
		pairs += bits.OnesCount16(mask)
	}
	columnBytes := (pairs + kernel.Overrun) * d.model.PositionBytes() / 4
	if d.keeping*columnBytes*d.owned > device.KeptLookups*atoms {
		return
	}
	for k := range d.keeping {
		list.kept.Columns[k] = unsafe.Pointer(&d.arena.take(columnBytes)[0])
	}
	list.kept.Masks = unsafe.Pointer(&d.arena.take(kernel.Group * len(atom.Bytes(list.Masks)))[0])
}

// densityKernel and forceKernel choose for one list. A pass that tallies needs φ too, and so looks its pairs up again.
func (d *Device) densityKernel(list *storedList, _ int) func(*kernel.Pairs) {
	if list.kept.Masks != nil && d.pass.Tally() == device.NoTally {
		return d.kernels.DensityKeeping
	}
	return d.kernels.Density
}

func (d *Device) forceKernel(list *storedList, part int) func(*kernel.Pairs) {
	_, embeds := d.parts[part].form.(*potential.EAM)
	if embeds && list.kept.Masks != nil && d.pass.Tally() == device.NoTally {
		return d.kernels.KeptForces[d.keeping-2]
	}
	return d.parts[part].kernels[d.pass.Tally()]
}
