package cpu

import (
	"math"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/bonds"
)

// near is a block's lists as many-body parts need them: each atom's by itself.
type near struct {
	starts []int32 // for each atom, and one more
	slots  []int32
}

// bonder is one thread's scratch space for many-body parts.
type bonder struct {
	bonds  [kernel.Lanes][]bonds.Bond
	inside []int32
	batch  *kernel.Batch
}

// listBonds takes a cluster's atoms' own lists from the entries that were found for all of them.
func (d *Device) listBonds(l *lister, n *near, slot, members int, found []uint32) {
	x, types := d.atoms.X(), d.atoms.Type()
	if slot%kernel.BlockAtoms == 0 {
		n.starts = append(n.starts[:0], 0)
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
		n.starts = append(n.starts, int32(len(l.near)))
	}
}

// findBonds returns an atom's, in space that it reuses.
func (d *Device) findBonds(w *worker, i int, form *potential.ManyBody, reuse []bonds.Bond) []bonds.Bond {
	n, x, types, ids := &d.blocks[i/kernel.BlockAtoms].near, d.atoms.X(), d.atoms.Type(), d.atoms.ID()
	listed := n.slots[n.starts[i%kernel.BlockAtoms]:n.starts[i%kernel.BlockAtoms+1]]
	ownX, ownY, ownZ := x[i][0], x[i][1], x[i][2]
	cutoffs2, count := d.parts[d.sweep.Part].cutoffs2[int(types[i])*len(d.model.Masses):], uint64(0)
	w.inside = resized(w.inside, len(listed))
	inside := w.inside
	for _, j := range listed { // it counts in place of branching, by the sign of the excess
		other := &x[j]
		dx, dy, dz := other[0]-ownX, other[1]-ownY, other[2]-ownZ
		inside[count] = j
		count += math.Float64bits(float64(dx*dx)+float64(dy*dy)+float64(dz*dz)-cutoffs2[types[j]]) >> 63
	}
	own, sharing := resized(reuse, int(count))[:0], d.pass.Sharing()
	for _, j := range inside[:count] {
		to := bonds.Vector{X: x[j][0] - ownX, Y: x[j][1] - ownY, Z: x[j][2] - ownZ}
		if r2 := float64(to.X*to.X) + float64(to.Y*to.Y) + float64(to.Z*to.Z); r2 >= form.Closest2() {
			own = own[:len(own)+1]
			b := &own[len(own)-1]
			b.Slot, b.ID, b.Element = j, ids[j], form.Element[types[j]]
			b.Begin(to, r2, sharing)
		}
	}
	return own
}

func (d *Device) bondBlock(w *worker, block int) {
	p := &d.parts[d.sweep.Part]
	form := p.form.(*potential.ManyBody)
	if form.SNAP != nil {
		d.snapBlock(w, block, form)
		return
	}
	types, ids := d.atoms.Type(), d.atoms.ID()
	for i, end := blockRange(block, d.owned); i < end; i++ {
		if element := form.Element[types[i]]; element != potential.NoElement {
			w.bonds[0] = d.findBonds(w, i, form, w.bonds[0])
			d.book(i, p.centre(bonds.Centre{ID: ids[i], Element: element, Elements: form.Elements, Sharing: d.pass.Sharing()}, w.bonds[0]), w.bonds[0])
		}
	}
}

// book adds what a kernel found for one centre.
func (d *Device) book(i int, energy float64, own []bonds.Bond) {
	swept, k := d.blocks[i/kernel.BlockAtoms].swept, i%kernel.BlockAtoms
	pulled, force := bonds.Pulled(own), &swept.Force[k]
	if !d.react(i, own) {
		pulled.X = math.NaN()
	}
	force[0], force[1], force[2] = force[0]+pulled.X, force[1]+pulled.Y, force[2]+pulled.Z
	if d.pass.Tally() == device.NoTally {
		return
	}
	total := bonds.Total(energy, own)
	swept.Scalar[k] += total.Energy
	for row, value := range [6]float64{total.XX + total.YY + total.ZZ, total.YY, total.ZZ, total.XY, total.XZ, total.YZ} {
		swept.Virial[row][k] += value
	}
}
