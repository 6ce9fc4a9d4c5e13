package kernel

import (
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
)

// Lanes is how many atoms SNAP takes at once.
const Lanes = 8

// Reals has a value for each of them.
type Reals = [Lanes]float64

// Complex has a complex one.
type Complex struct{ Re, Im Reals }

const mostEntries = (potential.MaxLevel + 1) * (potential.MaxLevel + 2) * (2*potential.MaxLevel + 3) / 6

// Batch is the argument of SNAP's kernels. potential/snap.go names its parts.
type Batch struct {
	// One bond of each atom. C and D are −B* and A*.
	A, B, C, D Complex
	Weight     Reals
	// Its manybody.Response.
	Sum      Reals
	ByA, ByB Complex

	// The first row of a level that has the present number, and the row that is growing from it.
	Seed, Row [potential.MaxLevel + 1]Complex
	V, G      [mostEntries]Complex

	Levels  int
	Sums    []potential.Adjoint
	Factors [][2]uint16
	Weights []float64
	entries int
}

// SNAP is the kernels of one instruction set.
type SNAP struct {
	Spread   func(*Batch) // adds the bonds to V
	Contract func(*Batch) // gives G each sum's Entry
	Respond  func(*Batch)
}

// Start makes V the unit matrix, for atoms of one element.
func (b *Batch) Start(snap *potential.SNAP, element int32) {
	b.Levels = snap.Levels
	b.Sums = snap.Sums
	b.Factors = snap.Factors
	b.entries = snap.Entries()
	b.Weights = snap.Weights[int(element)*len(snap.Factors):]
	clear(b.V[:b.entries])
	for level := range snap.Levels + 1 {
		for row := range level + 1 {
			b.V[snap.Entry(level, row, row)].Re = Reals{1, 1, 1, 1, 1, 1, 1, 1}
		}
	}
}

// Load takes one bond of each atom. A lane that has none gets no weight.
func (b *Batch) Load(atoms [][]manybody.Bond, round int) {
	var none manybody.Point
	for lane := range Lanes {
		p := &none
		if lane < len(atoms) && round < len(atoms[lane]) {
			p = &atoms[lane][round].Point
		}
		b.A.Re[lane], b.A.Im[lane], b.B.Re[lane], b.B.Im[lane] = p.ARe, p.AIm, p.BRe, p.BIm
		b.C.Re[lane], b.C.Im[lane], b.D.Re[lane], b.D.Im[lane] = -p.BRe, p.BIm, p.ARe, -p.AIm
		b.Weight[lane] = p.Weight
	}
}

// HostCopy completes G.
func (b *Batch) HostCopy() {
	for _, sum := range b.Sums {
		from, to, sign := &b.G[sum.Entry], &b.G[sum.HostCopy], float64(sum.Sign)
		for lane := range Lanes {
			to.Re[lane], to.Im[lane] = sign*from.Re[lane], -sign*from.Im[lane]
		}
	}
}

// Product returns Σ G·V.
func (b *Batch) Product() (sum Reals) {
	for k := range b.entries {
		g, v := &b.G[k], &b.V[k]
		for lane := range Lanes {
			sum[lane] += float64(g.Re[lane]*v.Re[lane]) - float64(g.Im[lane]*v.Im[lane])
		}
	}
	return sum
}

var plainSNAP = SNAP{spread, contract, respond}

// number2 is one lane of a Complex. Go's own complex product may be fused on some processors.
type number2 struct{ re, im float64 }

func (c *Complex) at(lane int) number2     { return number2{c.Re[lane], c.Im[lane]} }
func (c *Complex) set(lane int, z number2) { c.Re[lane], c.Im[lane] = z.re, z.im }

func (a number2) plus(b number2) number2    { return number2{a.re + b.re, a.im + b.im} }
func (a number2) scaled(by float64) number2 { return number2{float64(a.re * by), float64(a.im * by)} }

func (a number2) times(b number2) number2 {
	return number2{float64(a.re*b.re) - float64(a.im*b.im), float64(a.re*b.im) + float64(a.im*b.re)}
}

// walk grows one lane's rows from a first value, in V's order. visit gets each row, and the one that it grew from,
// with the number of times that it has been multiplied by A + Bt.
func (b *Batch) walk(lane int, first float64, visit func(entry, times int, row, before []number2)) {
	var seed, row, before [potential.MaxLevel + 1]number2
	grow := func(values []number2, x, y number2) {
		var lower number2
		for k, value := range values {
			values[k], lower = x.times(value).plus(y.times(lower)), value
		}
	}
	seed[0].re = first
	for number, entry := 0, 0; number <= b.Levels; number++ {
		if number > 0 {
			grow(seed[:number+1], b.C.at(lane), b.D.at(lane))
		}
		row = seed
		for level := number; level <= b.Levels; level++ {
			if level > number {
				copy(before[:], row[:level])
				grow(row[:level+1], b.A.at(lane), b.B.at(lane))
			}
			visit(entry, level-number, row[:level+1], before[:level])
			entry += level + 1
		}
	}
}

func spread(b *Batch) {
	for lane := range Lanes {
		b.walk(lane, b.Weight[lane], func(entry, _ int, row, _ []number2) {
			for k, value := range row {
				b.V[entry+k].set(lane, b.V[entry+k].at(lane).plus(value))
			}
		})
	}
}

func contract(b *Batch) {
	product := int32(0)
	for _, sum := range b.Sums {
		var total Complex
		for ; product < sum.End; product++ {
			p, q, weight := &b.V[b.Factors[product][0]], &b.V[b.Factors[product][1]], b.Weights[product]
			for lane := range Lanes {
				total.set(lane, total.at(lane).plus(p.at(lane).times(q.at(lane)).scaled(weight)))
			}
		}
		b.G[sum.Entry] = total
	}
}

// respond uses that a row's derivative by A is the row before it, times the power of A + Bt.
// That by B is the same, moved up by one.
func respond(b *Batch) {
	for lane := range Lanes {
		var sum, byA, byB number2
		b.walk(lane, 1, func(entry, times int, row, before []number2) {
			for k, value := range row {
				sum = sum.plus(b.G[entry+k].at(lane).times(value))
			}
			for k, value := range before {
				value = value.scaled(float64(times))
				byA, byB = byA.plus(b.G[entry+k].at(lane).times(value)), byB.plus(b.G[entry+k+1].at(lane).times(value))
			}
		})
		b.Sum[lane] = sum.re
		b.ByA.set(lane, byA)
		b.ByB.set(lane, byB)
	}
}
