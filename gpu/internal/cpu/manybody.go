package cpu

import (
	"math"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
)

// bonder is one thread's scratch space for many-body parts.
type bonder struct {
	screen kernel.Screen
	bonds  [kernel.Lanes][]manybody.Bond
	batch  *kernel.Batch
	tripletScratch
}

// listBonds takes a cluster's atoms' own lists from the entries that were found for all of them.
func (d *Device) listBonds(l *lister, n *kernel.Neighbors, slot, members int, found []uint32) {
	x, types := d.atoms.X(), d.atoms.Type()
	if slot%kernel.BlockAtoms == 0 {
		n.Starts = append(n.Starts[:0], 0)
	}
	for lane := range members {
		own, reaches2 := x[slot+lane], d.bondReaches2[int(types[slot+lane])*len(d.model.Masses):]
		for _, entry := range found {
			if entry>>lane&1 == 0 {
				continue
			}
			other := entry >> kernel.Cluster
			dx, dy, dz := x[other][0]-own[0], x[other][1]-own[1], x[other][2]-own[2]
			if float64(dx*dx)+float64(dy*dy)+float64(dz*dz) <= reaches2[types[other]] {
				l.near = append(l.near, int32(other))
			}
		}
		n.Starts = append(n.Starts, int32(len(l.near)))
	}
}

// screenBlock leaves the neighbours that are within the present part's longest cutoff in the worker's screen.
func (d *Device) screenBlock(w *worker, block int) {
	s, listed := &w.screen, d.blocks[block].near
	s.X, s.First, s.Listed = d.atoms.X(), block*kernel.BlockAtoms, listed
	s.Cutoff2 = d.parts[d.stage.Part].longest2
	s.Kept.Starts, s.Kept.Slots = resized(s.Kept.Starts, len(listed.Starts)), resized(s.Kept.Slots, len(listed.Slots))
	d.family.Screen(s)
}

// findBonds returns an atom's, in space that it reuses.
func (d *Device) findBonds(w *worker, i int, form *potential.ManyBody, reuse []manybody.Bond) []manybody.Bond {
	x, types, ids := d.atoms.X(), d.atoms.Type(), d.atoms.ID()
	near := w.screen.Kept.Of(i % kernel.BlockAtoms)
	cutoffs2 := d.parts[d.stage.Part].cutoffs2[int(types[i])*len(d.model.Masses):]
	own, sharing, closest2 := resized(reuse, len(near))[:0], d.pass.Sharing(), form.Closest2()
	for _, j := range near {
		to := manybody.Vector{X: x[j][0] - x[i][0], Y: x[j][1] - x[i][1], Z: x[j][2] - x[i][2]}
		r2 := float64(to.X*to.X) + float64(to.Y*to.Y) + float64(to.Z*to.Z)
		if r2 >= closest2 && r2 < cutoffs2[types[j]] {
			own = own[:len(own)+1]
			b := &own[len(own)-1]
			b.Slot, b.Element, b.Reversed = j, form.Element[types[j]], manybody.Reversed(ids[i], ids[j])
			b.Begin(to, r2, sharing)
		}
	}
	return own
}

func (d *Device) bondBlock(w *worker, block int) {
	form := d.parts[d.stage.Part].form.(*potential.ManyBody)
	d.screenBlock(w, block)
	if form.SNAP != nil {
		d.snapBlock(w, block, form)
		return
	}
	if run := d.parts[d.stage.Part].triplets; run != nil {
		d.tripletBlock(w, block, form, run)
		return
	}
	types := d.atoms.Type()
	for i, end := blockRange(block, d.owned); i < end; i++ {
		if element := form.Element[types[i]]; element != potential.NoElement {
			w.bonds[0] = d.findBonds(w, i, form, w.bonds[0])
			d.book(i, form.Triplets.Energy(manybody.Centre{
				Element: element, Elements: form.Elements, Sharing: d.pass.Sharing(),
			}, w.bonds[0]), w.bonds[0])
		}
	}
}

// book adds what a kernel found for one centre.
func (d *Device) book(i int, energy float64, own []manybody.Bond) {
	results, atom := d.blocks[i/kernel.BlockAtoms].stageForces, i%kernel.BlockAtoms
	pulled, force := manybody.Pulled(own), &results.Force[atom]
	force[0], force[1], force[2] = force[0]+pulled.X, force[1]+pulled.Y, force[2]+pulled.Z
	if d.pass.Tally() != device.NoTally {
		addTally(results, atom, manybody.Total(energy, own))
	}
	if !d.addToNeighbors(i, own) {
		spoil(results, atom)
	}
}

func addTally(results *kernel.Results, atom int, t manybody.Tally) {
	results.AddEnergy(atom, t.Energy)
	for row, value := range [6]float64{t.XX + t.YY + t.ZZ, t.YY, t.ZZ, t.XY, t.XZ, t.YZ} {
		results.AddVirial(atom, row, value)
	}
}

// spoil marks a centre whose bonds' forces do not fit in the reverse forces.
func spoil(results *kernel.Results, atom int) {
	results.Force[atom][0] = math.NaN()
	results.AddEnergy(atom, math.NaN())
}
