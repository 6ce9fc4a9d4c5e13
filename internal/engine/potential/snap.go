package potential

import (
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
)

// SNAP (Thompson, Swiler, Trott, Foiles and Tucker, J. Comput. Phys. 285, 316, 2015), in its adjoint form.
//
// Each neighbour is a point (A, B) on a 3-sphere: see manybody.Project.
// At level n = 2j, row m of its rotation matrix is the coefficients of the polynomial
//
//	(A + Bt)ⁿ⁻ᵐ (−B* + A*t)ᵐ
//
// but for constant factors. An atom's density V is the weighted sum of its neighbours' matrices, plus the unit matrix.
// Its energy is a cubic in V, so that with the adjoint G = ∂E/∂V:
//
//	E = constant + ⅓ Σ G·V
//	F = −Σ G·∂V/∂d
//
// That is linear SNAP, whose E is β·I for the invariants I. Quadratic SNAP adds ½ I·αI. It keeps each Z = ∂I/∂V
// apart, finds I from them, and then has G = (β + αI)·Z. So it takes each product of two entries of V once, too.
//
// V and G hold their rows in the order in which those polynomials grow: by m, and then by n.

// MaxLevel limits 2J.
const MaxLevel = 14

// SNAP lists the sums of products that lead from V to G and E.
// They work on a table of complex numbers for each atom: V, G, the number 1, E, and then what quadratic SNAP keeps.
type SNAP struct {
	Levels    int // 2J
	Quadratic bool
	Terms     []manybody.SNAPTerm // for each centre and neighbour, the last varying fastest

	Size    int // of the table
	Stages  []SumStage
	Sums    []ProductSum
	Factors [][2]uint16 // the two entries of the table in each product
	Weights []float64   // for each element in turn, one for each product
}

// ProductSum gives one entry of the table.
type ProductSum struct {
	Entry, Mirror, Sign int32
	End                 int32 // of its products, which are even in number and follow those of the sum before
}

// SumStage is some sums that do not depend on each other.
type SumStage struct {
	First, Count int
	Kind         SumKind
}

// SumKind says what is stored of a sum.
type SumKind int

const (
	PlainSums    SumKind = iota
	MirroredSums         // symmetry also gives the Mirror entry: Sign times the conjugate
	RealSums             // only the real part is kept
)

// StagesFor leaves out the last stage, which gives E, unless the energy is wanted.
func (s *SNAP) StagesFor(energy bool) []SumStage {
	if energy {
		return s.Stages
	}
	return s.Stages[:len(s.Stages)-1]
}

// Entries returns the length of V, which is also where G starts.
func (s *SNAP) Entries() int { return s.Entry(s.Levels+1, s.Levels+1, 0) }

// One and Energy return their places in the table.
func (s *SNAP) One() int    { return 2 * s.Entries() }
func (s *SNAP) Energy() int { return s.One() + 1 }

// Entry returns a place in V.
func (s *SNAP) Entry(level, row, column int) int {
	upTo := func(n int) int { return n * (n + 1) / 2 } // the entries in one row of each level below n
	return row*upTo(s.Levels+1) - (row-1)*row*(row+1)/6 + upTo(level) - upTo(row) + column
}

// Components lists the bispectrum in the order of a coefficient file, each with its levels from the lowest up.
func Components(levels int) (components [][3]int) {
	for middle := range levels + 1 {
		for low := range middle + 1 {
			for high := middle + low%2; high <= min(levels, middle+low); high += 2 {
				components = append(components, [3]int{low, middle, high})
			}
		}
	}
	return components
}
