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

// makeRoomToKeep gives a block a place for all its pairs, unless that is more than its share of the rank's limit.
func (d *Device) makeRoomToKeep(b *block, atoms int) {
	b.list.kept, b.border.kept = kernel.Kept{}, kernel.Kept{}
	if d.keeping == 0 {
		return
	}
	lists, columnBytes := [2]*storedList{&b.list, &b.border}, [2]int{}
	for k, list := range lists {
		pairs := kernel.Overrun
		for _, mask := range list.Masks {
			pairs += bits.OnesCount16(mask)
		}
		columnBytes[k] = pairs * d.model.PositionBytes() / 4
	}
	if d.keeping*(columnBytes[0]+columnBytes[1])*d.owned > device.KeptLookups*atoms {
		return
	}
	for k, list := range lists {
		if len(list.Masks) == 0 {
			continue
		}
		for column := range d.keeping {
			list.kept.Columns[column] = unsafe.Pointer(&d.arena.take(columnBytes[k])[0])
		}
		list.kept.Masks = unsafe.Pointer(&d.arena.take(kernel.Group * len(atom.Bytes(list.Masks)))[0])
	}
}

// densityKernel and forceKernel choose for one list. A pass that tallies needs φ too, and so looks its pairs up again.
func (d *Device) densityKernel(list *storedList, _ int) func(*kernel.Pairs) {
	if list.kept.Masks != nil && d.pass.Tally() == device.NoTally {
		return d.kernels.DensityKeeping
	}
	return d.kernels.Density
}

func (d *Device) forceKernel(list *storedList, part int) func(*kernel.Pairs) {
	p, tally := &d.parts[part], d.pass.Tally()
	_, embeds := p.form.(*potential.EAM)
	switch {
	case tally == device.NoTally && embeds && list.kept.Masks != nil:
		return d.kernels.KeptForces[d.keeping-2]
	case tally == device.TensorTally && p.diagonal != nil && !d.pass.OffDiagonal():
		return p.diagonal
	}
	return p.kernels[tally]
}
