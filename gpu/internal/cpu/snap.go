package cpu

import (
	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
)

// alignedBatch is so large that it starts on a page, and its vectors lie within cache lines.
type alignedBatch struct {
	kernel.Batch
	_ [32 << 10]byte
}

// snapBlock fills the vector lanes with atoms of one element, since those share the products' weights.
func (d *Device) snapBlock(w *worker, block int, form *potential.ManyBody) {
	if w.batch == nil {
		w.batch = &new(alignedBatch).Batch
	}
	types := d.atoms.Type()
	for element := range form.Elements {
		var lanes [kernel.Lanes]int
		atoms := lanes[:0]
		for i, end := blockRange(block, d.owned); i < end; i++ {
			if form.Element[types[i]] == element {
				atoms = append(atoms, i)
			}
			if len(atoms) == kernel.Lanes || i == end-1 && len(atoms) > 0 {
				d.snapBatch(w, atoms, form, element)
				atoms = atoms[:0]
			}
		}
	}
}

// snapBatch follows potential/snap.go. Each round takes one bond of each atom.
func (d *Device) snapBatch(w *worker, atoms []int, form *potential.ManyBody, element int32) {
	snap, batch, kernels := form.SNAP, w.batch, &d.family.SNAP
	terms, rounds := snap.Terms[element*form.Elements:], 0
	for lane, i := range atoms {
		w.bonds[lane] = d.findBonds(w, i, form, w.bonds[lane])
		for k := range w.bonds[lane] {
			b := &w.bonds[lane][k]
			terms[b.Element].Project(b)
		}
		rounds = max(rounds, len(w.bonds[lane]))
	}
	own := w.bonds[:len(atoms)]

	batch.Start(snap, element)
	for round := range rounds {
		batch.Load(own, round)
		kernels.Spread(batch)
	}
	for _, stage := range snap.StagesFor(d.pass.Tally() != device.NoTally) {
		kernels.Stage(batch, snap, stage)
	}
	for round := range rounds {
		batch.Load(own, round)
		kernels.Respond(batch)
		for lane := range own {
			if round < len(own[lane]) {
				b := &own[lane][round]
				response := manybody.Response{
					Sum: batch.Sum[lane], ARe: batch.ByA.Re[lane], AIm: batch.ByA.Im[lane], BRe: batch.ByB.Re[lane],
					BIm: batch.ByB.Im[lane],
				}
				terms[b.Element].Respond(b, response, d.pass.Sharing())
			}
		}
	}

	for lane, i := range atoms {
		d.book(i, batch.Table[snap.Energy()].Re[lane], own[lane])
	}
}
