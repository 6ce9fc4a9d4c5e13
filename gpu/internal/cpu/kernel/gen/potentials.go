package main

import (
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/internal/engine/device"
)

func lennardJones(set isa, name string, tally device.Tally) {
	p := beginPairs(set, name, tally)
	minusHalf := p.hold(p.constant(-0.5))
	p.eachSegment(func() pipeline {
		sigma2 := p.hold(p.quad(field(p.terms, unsafe.Offsetof(terms.Sigma2))))
		p.startForces()
		// The energy and the virial's trace both follow from Σs³ and Σs⁶, at one instruction each.
		var offset, sum3, sum6 Op
		if tally != device.NoTally {
			offset, sum3, sum6 = p.hold(p.quad(field(p.terms, unsafe.Offsetof(terms.Offset)))), p.hold(p.zero()), p.hold(p.zero())
		}
		divide := func(l lanes) {
			l.divideInside(ratio, p.inRegister(sigma2), l.get(r2))
			if tally != device.NoTally {
				p.addScalar(p.keep(l.mask(), offset))
			}
		}
		accumulate := func(l lanes) {
			s := l.get(ratio)
			s2 := p.mul(s, s)
			s4 := p.mul(s2, s2)
			if tally != device.NoTally {
				p.accumulate(sum3, s2, s)
				p.accumulate(sum6, s2, s4)
			}
			p.mulAdd(s, s2, minusHalf) // s³ − ½
			p.addForce(l, p.mul(s4, s))
		}
		fetched, measured, divided := []value{fetchedA, fetchedB, inside}, []value{dx, dy, dz, r2, inside}, []value{dx, dy, dz, ratio}
		// AVX2 has too few registers for the whole line.
		if !p.wide {
			fetched = nil
		}
		if tally == device.TensorTally && !p.wide {
			measured, divided = nil, nil
		}
		line := p.newPipeline(false, stage{p.fetch, fetched}, stage{p.measure, measured}, stage{divide, divided}, stage{accumulate, nil})
		if tally != device.NoTally {
			line.after = func() {
				VMOVUPS(p.sub(p.sub(p.copy(sum6), sum3), p.scalar), p.scalar)
				VMOVUPS(p.mul(p.add(p.mul(p.copy(sum3), minusHalf), sum6), sigma2), p.virial[0])
			}
		}
		return line
	})
}

// addScalar adds to the energy or the density.
func (p *pairLoop) addScalar(v vec) { VMOVUPS(p.add(v, p.scalar), p.scalar) }

// tables looks up EAM's rows. Loading each row whole and transposing is several times faster than gathers.
type tables struct {
	*pairLoop
	rows                reg.GPVirtual
	perDr, lastRow, one Op
}

func newTables(p *pairLoop) tables {
	return tables{
		pairLoop: p, rows: load(field(p.args, unsafe.Offsetof(pairs.Rows))), one: p.hold(p.constant(1)),
		perDr:   p.hold(p.broadcast(field(p.args, unsafe.Offsetof(pairs.PerDr)))),
		lastRow: p.hold(p.broadcast(field(p.args, unsafe.Offsetof(pairs.LastRow)))),
	}
}

// integers returns a register with a 32-bit lane for each of the vector's.
func (t tables) integers() vec { return choose(t.double, XMM, t.vector)() }

// lookup is one tabulated function in a segment.
type lookup struct {
	first   Mem // each lane's first row
	indexes Mem // the rows that locate has left for cubic
}

func (t tables) lookup(firstRows uintptr) lookup {
	f := lookup{t.slot(), t.slot()}
	VMOVUPS(isa{wide: t.wide}.repeated(field(t.terms, firstRows)), f.first)
	return f
}

// root finds the distance. It is zero outside the cutoff, so that those lanes all read one cached row.
func (t tables) root(l lanes) {
	l.set(distance, t.apply(t.pick(VSQRTPS, VSQRTPD), t.keep(l.mask(), l.get(r2))))
}

// locate finds the distance's row in each function, and its fraction of that row.
func (t tables) locate(l lanes, functions ...lookup) {
	position, row := t.mul(l.get(distance), t.perDr), t.integers()
	t.pick(VCVTTPS2DQ, VCVTTPD2DQY)(t.min(position, t.lastRow), row)
	l.set(fraction, t.min(t.sub(position, t.apply(t.pick(VCVTDQ2PS, VCVTDQ2PD), row)), t.one))
	for _, f := range functions {
		words := t.integers()
		VPADDD(f.first, row, words)
		VPSLLD(U8(bits.TrailingZeros(uint(t.quadBytes()/8))), words, words)
		VMOVUPS(words, f.indexes)
	}
}

// horner loads each lane's row, by indexes that lie so many bytes apart. It returns the partial sums of the cubic, the value last.
func (p *pairLoop) horner(table reg.Register, indexes Mem, apart int, l lanes) [4]vec {
	var rows [4]vec
	for lane := range rows {
		rows[lane] = p.gather(func(quad int) Mem { return indexed(table, indexes.Offset(apart*(4*quad+lane))) })
	}
	c, x := p.transpose(rows), l.get(fraction)
	for k := range 3 {
		p.addProduct(c[k+1], c[k], x)
	}
	return c
}

// cubic evaluates a function and, if asked, its slope per interval.
func (t tables) cubic(f lookup, l lanes, withSlope bool) (value, slope vec) {
	c, x := t.horner(t.rows, f.indexes, 4, l), l.get(fraction)
	if withSlope {
		t.mulAdd(c[0], x, c[1])
		t.mulAdd(c[0], x, c[2])
	}
	return c[3], c[0]
}

func density(set isa) {
	t := newTables(beginPairs(set, "density", device.NoTally))
	t.eachSegment(func() pipeline {
		incoming := t.lookup(unsafe.Offsetof(terms.Incoming))
		t.scalar = t.hold(t.zero())
		return t.newPipeline(false,
			stage{t.fetch, nil}, stage{t.measure, []value{r2, inside}},
			stage{t.root, []value{distance, inside}},
			stage{func(l lanes) { t.locate(l, incoming) }, []value{fraction, inside}},
			stage{func(l lanes) {
				rho, _ := t.cubic(incoming, l, false)
				t.addScalar(t.keep(l.mask(), rho))
			}, nil})
	})
}

func embeddedAtom(set isa, name string, tally device.Tally) {
	t := newTables(beginPairs(set, name, tally))
	perQuantum := t.hold(t.broadcast(field(t.args, unsafe.Offsetof(pairs.PerQuantum))))
	t.eachSegment(func() pipeline {
		incoming, outgoing := t.lookup(unsafe.Offsetof(terms.Incoming)), t.lookup(unsafe.Offsetof(terms.Outgoing))
		rPhi := t.lookup(unsafe.Offsetof(terms.RPhi))
		t.startForces()
		root := func(l lanes) {
			t.root(l)
			l.set(embedding, t.keep(l.mask(), t.component(l, 3)))
		}
		locate := func(l lanes) {
			t.locate(l, incoming, outgoing, rPhi)
			l.divideInside(inverse, t.inRegister(t.one), l.get(distance))
		}
		copies := 0
		accumulate := func(l lanes) {
			_, densitySlope := t.cubic(incoming, l, true)
			slope := t.mul(densitySlope, t.own[3])
			copies++
			symmetric := fmt.Sprint("symmetric", copies)
			CMPB(field(t.terms, unsafe.Offsetof(terms.Symmetric)), U8(0))
			JNE(LabelRef(symmetric))
			_, outgoingSlope := t.cubic(outgoing, l, true)
			VMOVUPS(outgoingSlope, densitySlope)
			Label(symmetric)
			t.addProduct(slope, densitySlope, l.get(embedding))
			value, valueSlope := t.cubic(rPhi, l, true)

			perLength := t.mul(l.get(inverse), perQuantum)
			phi := t.mul(value, perLength)
			t.addProduct(slope, valueSlope, perLength)
			g := t.mul(phi, l.get(inverse))
			t.pick(VFNMADD231PS, VFNMADD231PD)(t.perDr, slope, g)
			if tally != device.NoTally {
				t.addScalar(phi)
			}
			g = t.mul(g, l.get(inverse))
			if t.addForce(l, g); tally != device.NoTally {
				t.accumulate(t.virial[0], g, l.get(r2))
			}
		}
		kept := []value{dx, dy, dz, embedding}
		if tally != device.NoTally {
			kept = append(kept, r2)
		}
		return t.newPipeline(!t.wide || tally != device.NoTally,
			stage{t.fetch, nil}, stage{t.measure, nil},
			stage{root, slices.Concat(kept, []value{distance, inside})},
			stage{locate, slices.Concat(kept, []value{fraction, inverse})},
			stage{accumulate, nil})
	})
}
