package potential

import "slices"

// SNAPElement gives an atom's energy from the Components' invariants
//
//	I = Σ (3j symbol of the rows) (3j symbol of the columns) U U U
//
// where U is V as a unitary matrix. LAMMPS's B is I times one more than the highest level.
type SNAPElement struct {
	Constant  float64
	Linear    []float64   // β
	Quadratic [][]float64 // α, which is symmetric, or nil
}

// NewSNAP lists the sums for some elements, which are all linear or all quadratic.
func NewSNAP(levels int, elements []SNAPElement) *SNAP {
	s := &SNAP{Levels: levels, Quadratic: elements[0].Quadratic != nil}
	s.Size = s.Energy() + 1
	l := sumLister{SNAP: s, elements: elements, weights: make([][]float64, len(elements))}
	if s.Quadratic {
		l.quadratic()
	} else {
		l.linear()
	}
	s.Weights = slices.Concat(l.weights...)
	return s
}

type sumLister struct {
	*SNAP
	elements []SNAPElement
	weights  [][]float64 // by element
}

func (l *sumLister) begin(kind SumKind) {
	l.Stages = append(l.Stages, SumStage{First: len(l.Sums), Kind: kind})
}

// addOwn adds a product whose weight depends on the element.
func (l *sumLister) addOwn(p, q int, weight func(SNAPElement) float64) {
	l.Factors = append(l.Factors, [2]uint16{uint16(p), uint16(q)})
	for k, element := range l.elements {
		l.weights[k] = append(l.weights[k], weight(element))
	}
}

func (l *sumLister) add(p, q int, weight float64) {
	l.addOwn(p, q, func(SNAPElement) float64 { return weight })
}

// end makes a sum of the products since the last.
func (l *sumLister) end(sum ProductSum) {
	if len(l.Factors)%2 == 1 {
		l.add(0, 0, 0)
	}
	sum.End = int32(len(l.Factors))
	l.Sums = append(l.Sums, sum)
	l.Stages[len(l.Stages)-1].Count++
}

// keep is end for a sum that gets a new entry of the table, which it returns.
func (l *sumLister) keep() int {
	l.end(ProductSum{Entry: int32(l.Size)})
	l.Size++
	return l.Size - 1
}

func (l *sumLister) endAdjoint(at half) {
	l.end(ProductSum{
		Entry: int32(l.Entries() + at.entry), Mirror: int32(l.Entries() + at.mirror),
		Sign: int32(1 - 2*((at.row+at.column)%2)),
	})
}

// endEnergy adds the constant.
func (l *sumLister) endEnergy() {
	l.addOwn(l.One(), l.One(), func(e SNAPElement) float64 { return e.Constant })
	l.end(ProductSum{Entry: int32(l.Energy())})
}

func (l *sumLister) linear() {
	c := newCoupler(l.SNAP)
	l.begin(MirroredSums)
	for _, at := range c.halves {
		for component := range c.components {
			c.derivative(component, at, func(p, q int, weight float64) {
				l.addOwn(p, q, func(e SNAPElement) float64 { return weight * e.Linear[component] })
			})
		}
		l.endAdjoint(at)
	}
	l.begin(RealSums)
	for _, at := range c.halves {
		l.add(l.Entries()+at.entry, at.entry, at.times/3)
	}
	l.endEnergy()
}

func (l *sumLister) quadratic() {
	c, one := newCoupler(l.SNAP), l.One()
	derivatives := map[[2]int]int{} // the place of Z, by component and entry
	l.begin(PlainSums)
	for component, levels := range c.components {
		for _, at := range c.halves {
			if slices.Contains(levels[:], at.level) {
				c.derivative(component, at, l.add)
				derivatives[[2]int{component, at.entry}] = l.keep()
			}
		}
	}

	var invariants, slopes []int // the places of I, and of β + αI
	l.begin(RealSums)
	for component, levels := range c.components {
		for _, at := range c.halves {
			if at.level == levels[0] { // any level would do, and the lowest has the fewest entries
				l.add(derivatives[[2]int{component, at.entry}], at.entry, at.times/places(levels, at.level))
			}
		}
		invariants = append(invariants, l.keep())
	}
	l.begin(PlainSums)
	for k := range invariants {
		l.addOwn(one, one, func(e SNAPElement) float64 { return e.Linear[k] })
		for other, invariant := range invariants {
			l.addOwn(invariant, one, func(e SNAPElement) float64 { return e.Quadratic[k][other] })
		}
		slopes = append(slopes, l.keep())
	}

	l.begin(MirroredSums)
	for _, at := range c.halves {
		for component, slope := range slopes {
			if z, depends := derivatives[[2]int{component, at.entry}]; depends {
				l.add(slope, z, 1)
			}
		}
		l.endAdjoint(at)
	}
	l.begin(RealSums) // E = constant + ½ (β + (β + αI))·I
	for k, invariant := range invariants {
		l.addOwn(invariant, one, func(e SNAPElement) float64 { return e.Linear[k] / 2 })
		l.add(invariant, slopes[k], 0.5)
	}
	l.endEnergy()
}
