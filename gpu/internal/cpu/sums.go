package cpu

import (
	"math"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// keepTallies stores what the pass wants of a block's energies and virials.
func (d *Device) keepTallies(block int, pairs *kernel.Pairs) {
	first, end := blockRange(block, d.owned)
	energies, tallies := pairs.Scalar[:end-first], &d.blocks[block].tallies
	if d.pass.Needs.Fields&md.Energy != 0 {
		copy(d.atoms.Energy()[first:], energies)
	}
	for i, w := 0, &pairs.Virial; d.pass.Needs.Fields&atom.Virial != 0 && i < len(energies); i++ {
		d.atoms.Virial()[first+i] = atom.Traced{w[0][i], w[1][i], w[2][i], w[3][i], w[4][i], w[5][i]}.Tensor()
	}

	*tallies = atom.Sums{Potential: pairs.Total(0)}
	for k := range kernel.VirialRows(d.pass.Tally()) {
		tallies.Virial[k] = pairs.Total(1 + k)
	}
}

func (d *Device) Sums(atoms *device.Atoms, wanted md.Sum) device.Buffer {
	d.begin(atoms)
	d.wanted, d.sums[0] = wanted, atom.Sums{}
	d.eachBlock(d.owned, d.tasks.sum)
	for k := range d.blocks {
		d.sums[0].Add(&d.blocks[k].sums)
	}
	return atom.InHostMemory(atom.Bytes(d.sums[:]))
}

func (d *Device) sumBlock(worker, block int) {
	first, end := blockRange(block, d.owned)
	sums := &d.blocks[block].sums
	*sums = (atom.Sums{})
	if d.wanted&atom.Tallied != 0 {
		*sums = d.blocks[block].tallies
	}
	if d.wanted&^atom.Tallied == 0 {
		return
	}
	forces, velocities := d.atoms.F()[first:end], d.atoms.V()[first:end]
	if d.wanted&md.Kinetic != 0 {
		sums.Kinetic = d.kinetic(&d.workers[worker].products, first, end)
	}
	if d.wanted&(md.ForceNorm|md.ForceMax) != 0 {
		for _, component := range atom.View[float64](atom.Bytes(forces)) {
			sums.Force2 += float64(component * component)
			sums.ForceMax = max(sums.ForceMax, math.Abs(component))
		}
	}
	if d.wanted&atom.NonFiniteID != 0 && !atom.Finite(sums.Additive()...) {
		for i, id := range d.atoms.ID()[first:end] {
			if !atom.Finite(forces[i][:]...) || !atom.Finite(velocities[i][:]...) {
				sums.NonFiniteID = max(sums.NonFiniteID, float64(id))
			}
		}
	}
}

func (d *Device) kinetic(products *kernel.Products, first, end int) md.Tensor {
	v, masses := d.atoms.V(), d.model.Masses
	if len(masses) > 2 {
		return atom.KineticTensor(v[first:end], d.atoms.Type()[first:end], masses)
	}
	whole := end &^ (kernel.Cluster - 1)
	products.V = v[first:whole]
	d.family.Products(products)
	sums := atom.KineticTensor(v[whole:end], nil, masses)
	for k, parts := range products.Sums {
		sums[k] += float64(masses[1] * (parts[0] + parts[1] + parts[2] + parts[3]))
	}
	return sums
}
