package cpu

import (
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
)

func (d *Device) ForceStage(atoms *device.Atoms, stage potential.ForceStage, pass device.Pass) {
	d.stage, d.pass = stage, pass
	d.begin(atoms)
	if stage.Work == potential.ManyBodyForces && stage.First {
		d.startReverseForces()
	}
	if stage.Work == potential.Densities {
		d.embeddedEnergy = resized(d.embeddedEnergy, d.owned)
	}
	d.eachBlock(d.owned, d.tasks.stage)
}

func (d *Device) stageBlock(worker, block int) {
	w, b, tally := d.workers[worker], &d.blocks[block], d.pass.Tally()
	if d.stage.Work == potential.Densities {
		d.embedBlock(w, block)
		return
	}
	if d.stage.First {
		b.resultsSoFar().Clear(tally, d.pass.Sharing())
	}
	if d.stage.Work == potential.ManyBodyForces {
		d.bondBlock(w, block)
		return
	}
	w.pairs.Copy(b.stageForces, tally)
	d.pairBlock(w, block, d.stage.Part)
	b.stageForces.Copy(&w.pairs.Results, tally)
}

func (d *Device) embedBlock(w *worker, block int) {
	first, end := blockRange(block, d.owned)
	pairs, eam := &w.pairs, d.parts[d.stage.Part].form.(*potential.EAM)
	if !d.open(w, block, device.ScalarTally, true) ||
		!d.runLists(w, block, d.stage.Part, (*Device).densityKernel, device.ScalarTally) {
		return
	}
	types, slopes := d.atoms.Type(), d.atoms.Embedding()
	for i := first; i < end; i++ {
		d.embeddedEnergy[i], slopes[i] = eam.Embed(types[i], pairs.Scalar[i-first])
	}
	d.packEmbedding(first, end)
}

// packEmbedding puts F′ in the positions' fourth lane, so that one load fetches both.
func (d *Device) packEmbedding(first, end int) {
	slopes := d.atoms.Embedding()[first:end]
	if d.model.Double {
		setFourth(atom.View[[4]float64](d.positions)[first:end], slopes)
	} else {
		setFourth(atom.View[[4]float32](d.positions)[first:end], slopes)
	}
}

func setFourth[N float32 | float64](positions [][4]N, values []float64) {
	for i, value := range values[:len(positions)] {
		positions[i][3] = N(value)
	}
}

func (b *block) resultsSoFar() *kernel.Results {
	if b.stageForces == nil {
		b.stageForces = &kernel.Results{}
	}
	return b.stageForces
}

// open starts the worker's results for a block, and reports whether the pass's zone has any of it.
func (d *Device) open(w *worker, block int, tally device.Tally, perAtom bool) bool {
	switch b := &d.blocks[block]; {
	case d.pass.Zone != device.Border:
		w.pairs.Clear(tally, perAtom)
	case len(b.border.Segments) == 0:
		return false
	default:
		w.pairs.Copy(b.stageForces, tally)
	}
	return true
}

type kernelChoice func(d *Device, list *storedList, part int) func(*kernel.Pairs)

// runLists applies a kernel to the pass's zone of a block, and reports whether that completes the block.
// If not, it keeps the results.
func (d *Device) runLists(w *worker, block, part int, choose kernelChoice, tally device.Tally) bool {
	pairs, b := &w.pairs, &d.blocks[block]
	pairs.Terms, pairs.Tables = b.terms[part], d.parts[part].tables
	pairs.Positions, pairs.Own = unsafe.Pointer(&d.positions[0]), d.position(d.positions, block*kernel.BlockAtoms)
	pairs.Prefetch[3] = d.nextShort(block)
	if d.pass.Zone != device.Border {
		d.load(w, &b.list)
		choose(d, &b.list, part)(pairs)
	}
	if len(b.border.Segments) == 0 {
		return true
	}
	if d.pass.Zone == device.Interior {
		b.resultsSoFar().Copy(&pairs.Results, tally)
		return false
	}
	d.load(w, &b.border)
	choose(d, &b.border, part)(pairs)
	return true
}

// pairBlock adds one part to the worker's results, and reports whether the block is complete.
func (d *Device) pairBlock(w *worker, block, part int) bool {
	pairs, tally := &w.pairs, d.pass.Tally()
	if !d.runLists(w, block, part, (*Device).forceKernel, tally) {
		return false
	}
	if _, embeds := d.parts[part].form.(*potential.EAM); embeds && tally != device.NoTally {
		first, end := blockRange(block, d.owned)
		for i, energy := range d.embeddedEnergy[first:end] {
			pairs.AddEnergy(i, energy)
		}
	}
	return true
}

func (d *Device) Forces(atoms *device.Atoms, pass device.Pass) {
	d.begin(atoms)
	d.pass, d.allowance = pass, d.model.Allowance()
	d.eachBlock(d.owned, d.tasks.forces)
	if pass.Drift && pass.Zone != device.Interior {
		d.positions, d.next = d.next, d.positions
	}
}

func (d *Device) forcesBlock(worker, block int) {
	first, end := blockRange(block, d.owned)
	w, tally := d.workers[worker], d.pass.Tally()
	pairs := &w.pairs
	if d.model.Fused() {
		pairs.Prefetch = [4]unsafe.Pointer{0: unsafe.Pointer(&d.atoms.X()[first]), 2: d.position(d.next, first)}
		if d.pass.Kicks > 0 {
			pairs.Prefetch[1] = unsafe.Pointer(&d.atoms.V()[first])
		}
		if !d.open(w, block, tally, d.pass.Sharing()) || !d.pairBlock(w, block, 0) {
			return
		}
	} else {
		pairs.Copy(d.blocks[block].stageForces, tally)
	}
	if d.bonded {
		d.addReverseForces(first, pairs.Force[:end-first])
	}
	forces := pairs.Force[:end-first]
	if d.pass.Kicks > 0 {
		d.kickDrift(w, block, forces, d.next)
	}
	if !d.pass.Drift {
		copy(d.atoms.F()[first:], forces)
	}
	if tally != device.NoTally {
		d.keepTallies(block, pairs)
	}
	if d.bonded && d.pass.Sharing() {
		d.addShares(first, end)
	}
}
