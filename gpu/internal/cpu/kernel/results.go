package kernel

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// Results are what kernels have found for a block's atoms.
type Results struct {
	Force  [BlockAtoms]md.Vec
	Scalar [BlockAtoms]float64    // energy, or EAM's density
	Virial [6][BlockAtoms]float64 // as an atom.Traced. The scalar tally gives only the first
}

// VirialRows returns how many a tally fills.
func VirialRows(tally device.Tally) int {
	return [...]int{device.ScalarTally: 1, device.TensorTally: 6}[tally]
}

// Clear zeroes those that a tally uses.
func (r *Results) Clear(tally device.Tally) {
	clear(r.Force[:])
	if tally != device.NoTally {
		clear(r.Scalar[:])
		clear(r.Virial[:VirialRows(tally)])
	}
}

// Copy takes those that a tally uses.
func (r *Results) Copy(from *Results, tally device.Tally) {
	r.Force = from.Force
	if tally != device.NoTally {
		r.Scalar = from.Scalar
		copy(r.Virial[:VirialRows(tally)], from.Virial[:])
	}
}
