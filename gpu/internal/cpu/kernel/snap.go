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
	// The Table starts with V, and G is the part of it that follows.
	Table, G []Complex

	Levels  int
	Sums    []potential.ProductSum // of one stage
	First   int                    // of their products
	Factors [][2]uint16
	Weights []float64
}

// SNAP is the kernels of one instruction set.
type SNAP struct {
	Spread   func(*Batch) // adds the bonds to V
	Contract func(*Batch) // gives the Table each sum's Entry
	Respond  func(*Batch)
}

// Start makes V the unit matrix, for atoms of one element.
func (b *Batch) Start(snap *potential.SNAP, element int32) {
	if len(b.Table) < snap.Size { // so large that it starts on a page, and its vectors lie within cache lines
		b.Table = make([]Complex, max(snap.Size, 512))
	}
	b.Levels, b.G = snap.Levels, b.Table[snap.Entries():]
	b.Factors, b.Weights = snap.Factors, snap.Weights[int(element)*len(snap.Factors):]
	one := Complex{Re: Reals{1, 1, 1, 1, 1, 1, 1, 1}}
	clear(b.Table[:snap.Entries()])
	b.Table[snap.One()] = one
	for level := range snap.Levels + 1 {
		for row := range level + 1 {
			b.Table[snap.Entry(level, row, row)] = one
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

// Stage does one stage's sums.
func (k *SNAP) Stage(b *Batch, snap *potential.SNAP, stage potential.SumStage) {
	b.Sums, b.First = snap.Sums[stage.First:][:stage.Count], 0
	if stage.First > 0 {
		b.First = int(snap.Sums[stage.First-1].End)
	}
	k.Contract(b)
	switch stage.Kind {
	case potential.RealSums:
		for _, sum := range b.Sums {
			b.Table[sum.Entry].Im = Reals{}
		}
	case potential.MirroredSums:
		for _, sum := range b.Sums {
			from, to, sign := &b.Table[sum.Entry], &b.Table[sum.Mirror], float64(sum.Sign)
			for lane := range Lanes {
				to.Re[lane], to.Im[lane] = sign*from.Re[lane], -sign*from.Im[lane]
			}
		}
	}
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
				b.Table[entry+k].set(lane, b.Table[entry+k].at(lane).plus(value))
			}
		})
	}
}

func contract(b *Batch) {
	product := int32(b.First)
	for _, sum := range b.Sums {
		var total Complex
		for ; product < sum.End; product++ {
			p, q, weight := &b.Table[b.Factors[product][0]], &b.Table[b.Factors[product][1]], b.Weights[product]
			for lane := range Lanes {
				total.set(lane, total.at(lane).plus(p.at(lane).times(q.at(lane)).scaled(weight)))
			}
		}
		b.Table[sum.Entry] = total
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
