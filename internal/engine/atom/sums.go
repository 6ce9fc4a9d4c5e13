package atom

import (
	"math"
	"slices"
	"unsafe"

	"github.com/mdsync/mdsync/md"
)

// Sums is what one rank's atoms add to thermo.
type Sums struct {
	Kinetic     md.Tensor // Σ m v⊗v
	Virial      Traced
	Potential   float64
	Force2      float64
	ForceMax    float64
	NonFiniteID float64 // the highest id whose force or velocity is not finite, or 0
}

// Traced is a tensor with its trace in place of xx. A pass that tallies only the trace
// then gives it the same bits as one that tallies all, so no output can steer a barostat.
type Traced [6]float64

// Tensor returns the components.
func (t Traced) Tensor() md.Tensor {
	t[0] -= t[1] + t[2]
	return t
}

// NonFiniteID asks for that member of Sums.
const NonFiniteID = md.ForceMax << 1

// VirialDiagonal asks for the virial's xx, yy and zz, which is all that a barostat reads.
const VirialDiagonal = NonFiniteID << 1

// Tallied are the sums that only a force pass can give.
const Tallied = md.Potential | md.Virial | VirialDiagonal | md.VirialTensor

// AdditiveSums counts the leading values of Sums, which add up across atoms and ranks. The rest are maxima.
const AdditiveSums = 14

// SumsBytes is the size of Sums.
const SumsBytes = int(unsafe.Sizeof(Sums{}))

// Additive returns the values that add up.
func (s *Sums) Additive() []float64 { return unsafe.Slice(&s.Kinetic[0], AdditiveSums) }

// Add merges another part of the system into s.
func (s *Sums) Add(other *Sums) {
	totals := s.Additive()
	for k, value := range other.Additive() {
		totals[k] += value
	}
	s.ForceMax, s.NonFiniteID = max(s.ForceMax, other.ForceMax), max(s.NonFiniteID, other.NonFiniteID)
}

// KineticTensor returns Σ m v⊗v. With nil types every atom has the mass of type 1.
func KineticTensor(velocities []md.Vec, types []int32, masses []float64) md.Tensor {
	var xx, yy, zz, xy, xz, yz float64
	if types == nil {
		for i := range velocities {
			x, y, z := velocities[i][0], velocities[i][1], velocities[i][2]
			xx, yy, zz = xx+float64(x*x), yy+float64(y*y), zz+float64(z*z)
			xy, xz, yz = xy+float64(x*y), xz+float64(x*z), yz+float64(y*z)
		}
		mass := masses[1]
		return md.Tensor{mass * xx, mass * yy, mass * zz, mass * xy, mass * xz, mass * yz}
	}
	for i := range velocities {
		mass := masses[types[i]]
		x, y, z := velocities[i][0], velocities[i][1], velocities[i][2]
		px, py, pz := mass*x, mass*y, mass*z
		xx, yy, zz = xx+float64(px*x), yy+float64(py*y), zz+float64(pz*z)
		xy, xz, yz = xy+float64(px*y), xz+float64(px*z), yz+float64(py*z)
	}
	return md.Tensor{xx, yy, zz, xy, xz, yz}
}

// Finite reports whether no value is NaN or infinite.
func Finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}
