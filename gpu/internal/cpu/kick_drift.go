package cpu

import (
	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

func (d *Device) KickDrift(atoms *device.Atoms, kickDrift device.KickDrift) {
	d.begin(atoms)
	d.pass, d.allowance = device.Pass{KickDrift: kickDrift}, d.model.Allowance()
	d.eachBlock(d.owned, d.tasks.kickDrift)
}

func (d *Device) kickDriftBlock(worker, block int) {
	first, end := blockRange(block, d.owned)
	d.kickDrift(d.workers[worker], block, d.atoms.F()[first:end], d.positions)
}

// kickDrift advances a block's atoms. If they drift, it packs their positions.
func (d *Device) kickDrift(w *worker, block int, forces []md.Vec, positions []byte) {
	first, end := blockRange(block, d.owned)
	l := &w.kickDrift
	l.Kicks, l.Drift, l.Timestep = d.pass.Kicks, d.pass.Drift, d.model.Timestep
	choose := func(from, to int) {
		l.V, l.F = d.atoms.V()[from:to], forces[from-first:]
		if l.Drift {
			l.X = d.atoms.X()[from:to]
		}
	}
	alike := first
	if len(d.halfKicks) == 2 && d.pass.Group == atom.AllGroup {
		alike, l.HalfKick = end&^(kernel.Cluster-1), d.halfKicks[1]
		choose(first, alike)
		d.kernels.KickDrift(l)
	}
	choose(alike, end)
	kernel.KickDriftByType(l, d.halfKicks, d.atoms.Type()[alike:], d.atoms.Mask()[alike:], d.pass.Group)
	if l.Drift {
		d.packOwnedPositions(w, block, positions)
	}
}

func (d *Device) PackPositions(atoms *device.Atoms) {
	d.begin(atoms)
	d.allowance = d.model.Allowance()
	d.eachBlock(d.owned, d.tasks.packX)
}

func (d *Device) packPositionsBlock(worker, block int) {
	d.packOwnedPositions(d.workers[worker], block, d.positions)
}

func (d *Device) packOwnedPositions(w *worker, block int, positions []byte) {
	first, end := blockRange(block, d.owned)
	d.packPositions(w, positions, first, end)
	d.blocks[block].moved = d.model.Check && d.anyMoved(&w.displacements, first, end)
}

// packPositions shows the pair kernels where some atoms are.
func (d *Device) packPositions(w *worker, positions []byte, first, end int) {
	w.packPositions.X, w.packPositions.Positions = d.atoms.X()[first:end], d.position(positions, first)
	d.kernels.PackPositions(&w.packPositions)
}

func (d *Device) anyMoved(check *kernel.Displacements, first, end int) bool {
	whole, x := end&^(kernel.Cluster-1), d.atoms.X()
	check.Now, check.Then, check.Limit2 = x[first:whole], d.listedAt[first:whole], d.allowance*d.allowance
	if d.family.Moved(check) {
		return true
	}
	check.Now, check.Then = x[whole:end], d.listedAt[whole:end]
	return kernel.AnyMoved(check)
}

func (d *Device) Moved() bool {
	for k := range d.blocks {
		if d.blocks[k].moved {
			return true
		}
	}
	return false
}
