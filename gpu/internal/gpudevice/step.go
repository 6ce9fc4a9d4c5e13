package gpudevice

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

type stepState struct {
	// Pair kernels read positions while a fused pass writes the next ones.
	positions, next device.Buffer
	// packings numbers the times that positions were packed, so that movedAt never needs clearing.
	packings int32
	movedAt  device.Buffer
	partials [2]device.Buffer
}

func (d *Device) packing(positions device.Buffer) packingArguments {
	d.packings++
	allowance := d.model.Allowance()
	return packingArguments{
		Model: d.modelBuffer, Next: positions, ListedAt: d.listedAt, Allowance2: allowance * allowance,
		MovedAt: d.movedAt, Packing: int(d.packings),
	}
}

// integrating describes kicks and a drift whose new positions are packed.
func (d *Device) integrating(
	kickDrift device.KickDrift, atoms *device.Atoms, positions device.Buffer,
) integrateArguments {
	a := integrateArguments{
		Group: int(kickDrift.Group), Kicks: kickDrift.Kicks, Species: d.species, Mask: atoms.Get(md.Mask),
		X: atoms.Get(md.X),
		V: atoms.Get(md.V),
	}
	a.Model = d.modelBuffer
	if kickDrift.Drift {
		a.packingArguments = d.packing(positions)
	}
	return a
}

func (d *Device) KickDrift(atoms *device.Atoms, kickDrift device.KickDrift) {
	d.count(atoms)
	kickDriftAtoms{
		Owned: d.owned, Type: atoms.Get(md.Type), F: atoms.Get(md.F),
		integrateArguments: d.integrating(kickDrift, atoms, d.positions),
	}.run(d)
}

func (d *Device) PackPositions(atoms *device.Atoms) {
	d.count(atoms)
	packOwnedPositions{
		Owned: d.owned, Type: atoms.Get(md.Type), X: atoms.Get(md.X), packingArguments: d.packing(d.positions),
	}.run(d)
}

func (d *Device) Moved() bool {
	return d.owned > 0 && d.readCounters(d.movedAt)[0] == d.packings
}

// Sums works in rounds, each with fewer threads.
func (d *Device) Sums(atoms *device.Atoms, wanted md.Sum) device.Buffer {
	const fold, values = 32, atom.SumsBytes / 8
	d.count(atoms)
	parts := min(max(divideUp(d.owned, 8), 1), fold*fold*fold)
	from := d.resize(&d.partials[0], parts*atom.SumsBytes)
	to := d.resize(&d.partials[1], divideUp(parts, fold)*atom.SumsBytes)
	first := sumAtoms{
		Parts: parts, Owned: d.owned, Species: d.species, Id: atoms.Get(md.ID), Type: atoms.Get(md.Type),
		V: atoms.Get(md.V), F: atoms.Get(md.F), Partial: from,
	}
	if wanted&atom.Tallied != 0 {
		first.Tallies = d.tallies
	}
	for first.run(d); parts > 1; parts = divideUp(parts, fold) {
		foldSums{Threads: values * divideUp(parts, fold), Many: parts, From: from, To: to}.run(d)
		from, to = to, from
	}
	return from.First(atom.SumsBytes)
}
