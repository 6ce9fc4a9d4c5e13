package gpudevice

import (
	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/md"
)

type bondState struct {
	reverseForces                   device.Buffer // see device/reverse_forces.go
	words                           int
	scratch, bondCounts, snapTables device.Buffer
}

// manyBodyStage takes the atoms in chunks, so that their bonds fit in device.BondScratch.
func (d *Device) manyBodyStage(p *part, atoms *device.Atoms, pass device.Pass, opens bool) {
	d.words = pass.ReverseForceWords()
	if opens {
		d.zero(d.resize(&d.reverseForces, 8*d.words*(d.owned+d.ghosts)))
	}
	form, mostBonds, tableBytes := p.form.(*potential.ManyBody), layout.BatchSlots*d.capacity, 0
	if form.SNAP != nil {
		tableBytes = bytesOf[layout.Complex](form.SNAP.Size)
	}
	bondBytes, warpThreads := bytesOf[manybody.Bond](mostBonds), d.properties.WarpThreads
	most := max(device.BondScratch/(1+bondBytes+tableBytes)/warpThreads, 1) * warpThreads

	find := findArguments{
		LaneBits: d.laneBits, Stride: d.stride, BatchCounts: d.batchCounts, Listed: d.batches, X: atoms.Get(md.X),
		Id: atoms.Get(md.ID), Types: len(d.model.Masses), Cutoffs2: p.terms, Closest2: form.Closest2(),
	}
	book := bookArguments{
		Owned: d.owned, PerUnit: 1 / d.model.ReverseForceUnit(), Words: d.words, ReverseForces: d.reverseForces,
		StageForces: d.stageForces,
		Tallies:     d.talliesFor(pass),
	}
	for first := 0; first < d.owned; first += most {
		count := min(most, d.owned-first)
		chunk := chunkArguments{
			First: first, Atoms: count, Scratch: d.resize(&d.scratch, d.wholeWarps(count)*bondBytes),
			Type: atoms.Get(md.Type), Element: p.tables[elementTable],
		}
		if pass.Sharing() {
			chunk.Sharing = 1
		}
		launch := centres{
			Threads: count, Elements: int(form.Elements), Terms: p.tables[termTable], chunkArguments: chunk,
			findArguments: find, bookArguments: book,
		}
		if form.SNAP != nil {
			d.runSNAP(p, launch, mostBonds, tableBytes)
		} else {
			name := "centres" + form.Triplets.Kernel()
			launch.run(d, centresKernel{name, name})
		}
	}
}

func (d *Device) runSNAP(p *part, c centres, mostBonds, tableBytes int) {
	form := p.form.(*potential.ManyBody).SNAP
	chunk := c.chunkArguments
	lanes := d.wholeWarps(c.Atoms)
	snap := snapArguments{
		Levels: form.Levels, Size: form.Size, Elements: c.Elements, Terms: c.Terms,
		BondCounts: d.resize(&d.bondCounts, 4*c.Atoms),
	}
	tables := d.resize(&d.snapTables, lanes*tableBytes)

	snapBonds{Threads: c.Atoms, snapArguments: snap, chunkArguments: chunk, findArguments: c.findArguments}.run(d)
	snapSpread{
		Threads: lanes * (form.Levels + 1), snapArguments: snap, One: form.One(), chunkArguments: chunk, Tables: tables,
	}.run(d)
	for _, stage := range form.StagesFor(c.Tallies.Len() > 0) {
		snapContract{
			Threads: lanes * stage.Count, Size: form.Size, FirstSum: stage.First, Pieces: stage.Count,
			Kind: int(stage.Kind), Sums: p.tables[sumTable], Products: len(form.Factors),
			Factors: p.tables[factorTable], Weights: p.tables[weightTable], chunkArguments: chunk, Tables: tables,
		}.run(d)
	}
	snapRespond{
		Threads: lanes * mostBonds, MostBonds: mostBonds, snapArguments: snap, Adjoint: form.Entries(),
		chunkArguments: chunk, Tables: tables,
	}.run(d)
	snapBook{
		Threads: c.Atoms, snapArguments: snap, Energy: form.Energy(), chunkArguments: chunk, Tables: tables,
		bookArguments: c.bookArguments,
	}.run(d)
}

func (d *Device) PackReverseForces() device.Buffer {
	ghosts := d.reverseForces.From(8 * d.words * d.owned)
	d.giveBack(ghosts.First(8*d.words*d.local), 0)
	return ghosts.From(8 * d.words * d.local)
}

func (d *Device) UnpackReverseForces(rows device.Buffer) { d.giveBack(rows, d.local) }

// giveBack adds rows to the owners of the selected atoms, from one of them on.
func (d *Device) giveBack(rows device.Buffer, first int) {
	returnReverseForces{
		Threads: rows.Len() / 8, Words: d.words, First: first, Ghosts: d.selected, Rows: rows.FromStart(),
		FirstWord: rows.Offset() / 8, ReverseForces: d.reverseForces,
	}.run(d)
}
