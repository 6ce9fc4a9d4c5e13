package potential

import (
	"math"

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
// V and G hold their rows in the order in which those polynomials grow: by m, and then by n.

// MaxLevel limits 2J.
const MaxLevel = 14

// SNAP lists the products that make up G.
type SNAP struct {
	Levels    int                 // 2J
	Terms     []manybody.SNAPTerm // for each centre and neighbour, the last varying fastest
	Constants []float64           // by element

	Sums    []Adjoint
	Factors [][2]uint16 // the two entries of V in each product
	Weights []float64   // for each element in turn, one for each product
}

// Adjoint is one entry of G, and the one that symmetry gives with it: Sign times its conjugate.
type Adjoint struct {
	Entry, HostCopy, Sign int32
	End                   int32 // of its products, which are even in number and follow those of the sum before
}

// Entries returns the length of V.
func (s *SNAP) Entries() int { return s.Entry(s.Levels+1, s.Levels+1, 0) }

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

// NewSNAP takes, for each element, the coefficient of each of the Components' invariants
//
//	I = Σ (3j symbol of the rows) (3j symbol of the columns) U U U
//
// where U is V as a unitary matrix. LAMMPS's B is I times one more than the highest level.
func NewSNAP(levels int, coefficients [][]float64) *SNAP {
	s := &SNAP{Levels: levels}
	c := coupler{SNAP: s, components: Components(levels), symbols: map[[3]int][][]float64{}}
	for level := range levels + 1 {
		for place := 0; 2*place < (level+1)*(level+1); place++ {
			row, column := place/(level+1), place%(level+1)
			c.addSum(level, row, column)
			s.Sums = append(s.Sums, Adjoint{
				Entry: int32(s.Entry(level, row, column)), HostCopy: int32(s.Entry(level, level-row, level-column)),
				Sign: int32(1 - 2*((row+column)%2)), End: int32(len(s.Factors)),
			})
		}
	}
	s.Weights = make([]float64, 0, len(coefficients)*len(s.Factors))
	for _, element := range coefficients {
		for k, weight := range c.weights {
			s.Weights = append(s.Weights, weight*element[c.owners[k]])
		}
	}
	return s
}

// coupler lists the products, each with its weight for a coefficient of 1.
type coupler struct {
	*SNAP
	components [][3]int
	symbols    map[[3]int][][]float64
	weights    []float64
	owners     []int16 // the component of each product
}

// addSum differentiates every invariant by one entry. I is symmetric, so each place that has the level gives the same.
func (c *coupler) addSum(level, row, column int) {
	for owner, levels := range c.components {
		places, others := 0.0, [2]int{}
		for k := range levels {
			if levels[k] == level {
				places, others = places+1, [2]int{levels[(k+1)%3], levels[(k+2)%3]}
			}
		}
		if places > 0 {
			c.addProducts(owner, places, [3]int{level, others[0], others[1]}, row, column)
		}
	}
	if len(c.Factors)%2 == 1 {
		c.Factors, c.weights, c.owners = append(c.Factors, [2]uint16{}), append(c.weights, 0), append(c.owners, 0)
	}
}

func (c *coupler) addProducts(owner int, places float64, levels [3]int, row, column int) {
	if c.symbols[levels] == nil {
		c.symbols[levels] = scaledSymbols(levels)
	}
	symbols, half := c.symbols[levels], (levels[0]+levels[1]+levels[2])/2
	for secondRow, byRows := range symbols[row] {
		for secondColumn, byColumns := range symbols[column] {
			if byRows == 0 || byColumns == 0 {
				continue
			}
			thirdRow, thirdColumn := half-row-secondRow, half-column-secondColumn
			p, q := c.Entry(levels[1], secondRow, secondColumn), c.Entry(levels[2], thirdRow, thirdColumn)
			weight := places * byRows * byColumns /
				(choose(levels[0], column) * choose(levels[1], secondColumn) * choose(levels[2], thirdColumn))
			if levels[1] == levels[2] && p > q { // it is the same product as one before
				continue
			} else if levels[1] == levels[2] && p < q {
				weight *= 2
			}
			c.Factors = append(c.Factors, [2]uint16{uint16(p), uint16(q)})
			c.weights, c.owners = append(c.weights, weight), append(c.owners, int16(owner))
		}
	}
}

// scaledSymbols returns Wigner's 3j symbols by the first two indexes, each times the root of its three binomial
// coefficients. That makes it a whole number, by Racah's formula, times a factor that they all share.
func scaledSymbols(levels [3]int) [][]float64 {
	half := (levels[0] + levels[1] + levels[2]) / 2
	a, b, c := half-levels[0], half-levels[1], half-levels[2]
	shared := math.Sqrt(factorial(levels[0]) * factorial(levels[1]) * factorial(levels[2]) /
		(factorial(a) * factorial(b) * factorial(c) * factorial(half+1)))
	symbols := make([][]float64, levels[0]+1)
	for first := range symbols {
		for second := range levels[1] + 1 {
			sum := 0.0
			for k := range c + 1 {
				sum += float64(1-2*((k+first+second)%2)) * choose(c, k) *
					choose(b, levels[0]-first-k) * choose(a, second-k)
			}
			symbols[first] = append(symbols[first], sum*shared)
		}
	}
	return symbols
}

var factorials = func() (table [3*MaxLevel/2 + 2]float64) {
	table[0] = 1
	for n := 1; n < len(table); n++ {
		table[n] = table[n-1] * float64(n)
	}
	return table
}()

func factorial(n int) float64 { return factorials[n] }

func choose(n, k int) float64 {
	if k < 0 || k > n {
		return 0
	}
	return factorial(n) / (factorial(k) * factorial(n-k))
}
