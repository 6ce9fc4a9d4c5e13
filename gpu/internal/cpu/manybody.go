package cpu

import (
	"math"
	"math/bits"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/md"
)

// near is a block's lists as many-body parts need them: each atom's by itself.
type near struct {
	starts []int32 // for each atom, and one more
	slots  []int32
}

// bonder is one thread's scratch space for many-body parts.
type bonder struct {
	bonds [kernel.Lanes][]manybody.Bond
	batch *kernel.Batch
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
func (d *Device) findBonds(i int, form *potential.ManyBody, reuse []manybody.Bond) []manybody.Bond {
	n := &d.blocks[i/kernel.BlockAtoms].near
	x := d.atoms.X()
	types := d.atoms.Type()
	ids := d.atoms.ID()
	listed := n.slots[n.starts[i%kernel.BlockAtoms]:n.starts[i%kernel.BlockAtoms+1]]
	cutoffs2 := d.parts[d.stage.Part].cutoffs2[int(types[i])*len(d.model.Masses):]
	own, sharing, closest2 := resized(reuse, len(listed))[:0], d.pass.Sharing(), form.Closest2()
	for ; len(listed) > 0; listed = listed[min(64, len(listed)):] {
		for inside := within(&x[i], listed[:min(64, len(listed))],
			x, types, cutoffs2); inside != 0; inside &= inside - 1 {
			j := listed[bits.TrailingZeros64(inside)]
			to := manybody.Vector{X: x[j][0] - x[i][0], Y: x[j][1] - x[i][1], Z: x[j][2] - x[i][2]}
			if r2 := float64(to.X*to.X) + float64(to.Y*to.Y) + float64(to.Z*to.Z); r2 >= closest2 {
				own = own[:len(own)+1]
				b := &own[len(own)-1]
				b.Slot, b.ID, b.Element = j, ids[j], form.Element[types[j]]
				b.Begin(to, r2, sharing)
			}
		}
	}
	return own
}

// within returns a bit for each of up to 64 neighbours: the sign of its excess, so that nothing branches or is stored.
func within(centre *md.Vec, listed []int32, x []md.Vec, types []int32, cutoffs2 []float64) (inside uint64) {
	ownX, ownY, ownZ := centre[0], centre[1], centre[2]
	for _, j := range listed {
		other := &x[j]
		dx, dy, dz := other[0]-ownX, other[1]-ownY, other[2]-ownZ
		inside = inside>>1 | math.Float64bits(float64(dx*dx)+float64(dy*dy)+float64(dz*dz)-cutoffs2[types[j]])&(1<<63)
	}
	return inside >> (64 - len(listed))
}

func (d *Device) bondBlock(w *worker, block int) {
	form := d.parts[d.stage.Part].form.(*potential.ManyBody)
	if form.SNAP != nil {
		d.snapBlock(w, block, form)
		return
	}
	types, ids := d.atoms.Type(), d.atoms.ID()
	for i, end := blockRange(block, d.owned); i < end; i++ {
		if element := form.Element[types[i]]; element != potential.NoElement {
			w.bonds[0] = d.findBonds(i, form, w.bonds[0])
			d.book(i, form.Triplets.Energy(manybody.Centre{
				ID: ids[i], Element: element, Elements: form.Elements, Sharing: d.pass.Sharing(),
			}, w.bonds[0]), w.bonds[0])
		}
	}
}

// book adds what a kernel found for one centre.
func (d *Device) book(i int, energy float64, own []manybody.Bond) {
	stageForces, k := d.blocks[i/kernel.BlockAtoms].stageForces, i%kernel.BlockAtoms
	pulled, force := manybody.Pulled(own), &stageForces.Force[k]
	if !d.addToNeighbors(i, own) {
		pulled.X, energy = math.NaN(), math.NaN()
	}
	force[0], force[1], force[2] = force[0]+pulled.X, force[1]+pulled.Y, force[2]+pulled.Z
	if d.pass.Tally() == device.NoTally {
		return
	}
	total := manybody.Total(energy, own)
	stageForces.Scalar[k] += total.Energy
	for row, value := range [6]float64{total.XX + total.YY +
		total.ZZ, total.YY, total.ZZ, total.XY, total.XZ, total.YZ} {
		stageForces.Virial[row][k] += value
	}
}
