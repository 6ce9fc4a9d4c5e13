package potential

import "math"

// coupler differentiates SNAP's invariants.
type coupler struct {
	*SNAP
	components [][3]int
	halves     []half
	symbols    map[[3]int][][]float64
}

// half is an entry in the first half of its level. Symmetry gives its mirror.
type half struct {
	level, row, column int
	entry, mirror      int
	times              float64 // that it counts in the real part of a sum over the level
}

func newCoupler(s *SNAP) *coupler {
	c := &coupler{SNAP: s, components: Components(s.Levels), symbols: map[[3]int][][]float64{}}
	for level := range s.Levels + 1 {
		for place := 0; 2*place < (level+1)*(level+1); place++ {
			row, column := place/(level+1), place%(level+1)
			at := half{level, row, column, s.Entry(level, row, column), s.Entry(level, level-row, level-column), 2}
			if at.mirror == at.entry {
				at.times = 1
			}
			c.halves = append(c.halves, at)
		}
	}
	return c
}

// places counts how often a component has a level.
func places(levels [3]int, level int) (count float64) {
	for _, own := range levels {
		if own == level {
			count++
		}
	}
	return count
}

// derivative lists the products of two entries of V that make up one invariant's derivative by one entry.
// I is symmetric, so each of its places that has the level gives the same.
func (c *coupler) derivative(component int, at half, add func(p, q int, weight float64)) {
	own := c.components[component]
	for k := 2; k >= 0; k-- {
		if own[k] == at.level {
			c.addProducts([3]int{at.level, own[(k+1)%3], own[(k+2)%3]}, places(own, at.level), at, add)
			return
		}
	}
}

func (c *coupler) addProducts(levels [3]int, places float64, at half, add func(p, q int, weight float64)) {
	row, column := at.row, at.column
	if c.symbols[levels] == nil {
		c.symbols[levels] = scaledSymbols(levels)
	}
	symbols, total := c.symbols[levels], (levels[0]+levels[1]+levels[2])/2
	for secondRow, byRows := range symbols[row] {
		for secondColumn, byColumns := range symbols[column] {
			if byRows == 0 || byColumns == 0 {
				continue
			}
			thirdRow, thirdColumn := total-row-secondRow, total-column-secondColumn
			p, q := c.Entry(levels[1], secondRow, secondColumn), c.Entry(levels[2], thirdRow, thirdColumn)
			weight := places * byRows * byColumns /
				(choose(levels[0], column) * choose(levels[1], secondColumn) * choose(levels[2], thirdColumn))
			if levels[1] == levels[2] && p > q { // it is the same product as one before
				continue
			} else if levels[1] == levels[2] && p < q {
				weight *= 2
			}
			add(p, q, weight)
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
