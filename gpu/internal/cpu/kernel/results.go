package kernel

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// Results are what kernels have found for a block's atoms.
type Results struct {
	Force [BlockAtoms]md.Vec
	// Totals is the block's energy, and then its virial as an atom.Traced, each in four parts. They are summed
	// in the same way whether or not the atoms' own are wanted, so that output cannot change their bits.
	Totals [7]Quad
	// PerAtom asks a tally for the atoms' own as well.
	PerAtom bool
	Scalar  [BlockAtoms]float64    // energy, or EAM's density
	Virial  [6][BlockAtoms]float64 // the scalar tally gives only the first
}

// VirialRows returns how many a tally fills.
func VirialRows(tally device.Tally) int {
	return [...]int{device.ScalarTally: 1, device.TensorTally: 6}[tally]
}

// Clear zeroes those that a tally uses.
func (r *Results) Clear(tally device.Tally, perAtom bool) {
	clear(r.Force[:])
	clear(r.Totals[:])
	r.PerAtom = perAtom
	if perAtom {
		clear(r.Scalar[:])
		clear(r.Virial[:VirialRows(tally)])
	}
}

// Copy takes those that a tally uses.
func (r *Results) Copy(from *Results, tally device.Tally) {
	r.Force, r.Totals, r.PerAtom = from.Force, from.Totals, from.PerAtom
	if r.PerAtom {
		r.Scalar = from.Scalar
		copy(r.Virial[:VirialRows(tally)], from.Virial[:])
	}
}

// AddEnergy and AddVirial add one atom's, by its place in the block.
func (r *Results) AddEnergy(atom int, energy float64) {
	r.Totals[0][uint(atom)%Cluster] += energy
	if r.PerAtom {
		r.Scalar[atom] += energy
	}
}

func (r *Results) AddVirial(atom, row int, virial float64) {
	r.Totals[1+row][uint(atom)%Cluster] += virial
	if r.PerAtom {
		r.Virial[row][atom] += virial
	}
}

// Total returns the block's energy for 0, and then its virial's components.
func (r *Results) Total(k int) float64 {
	parts := &r.Totals[k]
	return parts[0] + parts[1] + parts[2] + parts[3]
}
