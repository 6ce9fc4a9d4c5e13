package main

import (
	"fmt"
	"math/bits"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/internal/device"
)

func lennardJones(set isa, name string, tally device.Tally) {
	p := beginPairs(set, name, tally)
	minusHalf := p.hold(p.constant(-0.5))
	p.eachSegment(func(eachVector func(func(lanes))) {
		sigma2 := p.quad(field(p.terms, unsafe.Offsetof(terms.Sigma2)))
		var minusOffset Op
		if tally != device.NoTally {
			minusOffset = p.hold(p.sub(p.zero(), p.quad(field(p.terms, unsafe.Offsetof(terms.Offset)))))
		}
		p.startForces()
		eachVector(func(l lanes) {
			s := p.divideWhere(l.inside, sigma2, l.r2)
			s2 := p.mul(s, s)
			var s3 vec
			if tally != device.NoTally {
				s3 = p.mul(s2, s)
			}
			p.mulAdd(s, s2, minusHalf) // s³ − ½
			p.addForce(l, p.mul(p.mul(s2, s2), s))
			if tally != device.NoTally {
				p.mulAdd(s3, p.add(s, minusHalf), p.keep(l.inside, minusOffset))
				p.addScalar(s3)
			}
		})
	})
}

// addScalar adds to the energy or the density.
func (p *pairLoop) addScalar(v vec) { VMOVUPS(p.add(v, p.scalar), p.scalar) }

// tables looks up EAM's rows. Loading each row whole and transposing is several times faster than gathers.
type tables struct {
	*pairLoop
	rows                reg.GPVirtual
	perDr, lastRow, one Op
	indexes             Mem
}

func newTables(p *pairLoop) tables {
	return tables{
		pairLoop: p, rows: load(field(p.args, unsafe.Offsetof(pairs.Rows))), one: p.hold(p.constant(1)), indexes: p.slot(),
		perDr:   p.hold(p.broadcast(field(p.args, unsafe.Offsetof(pairs.PerDr)))),
		lastRow: p.hold(p.broadcast(field(p.args, unsafe.Offsetof(pairs.LastRow)))),
	}
}

// integers returns a register with a 32-bit lane for each of the vector's.
func (t tables) integers() vec { return choose(t.double, XMM, t.vector)() }

// firstRows returns where a function starts, for each lane.
func (t tables) firstRows(offset uintptr) Mem {
	slot := t.slot()
	VMOVUPS(isa{wide: t.wide}.repeated(field(t.terms, offset)), slot)
	return slot
}

func (t tables) interval(r vec) (row, fraction vec) {
	position := t.mul(r, t.perDr)
	row = t.integers()
	t.pick(VCVTTPS2DQ, VCVTTPD2DQY)(t.min(position, t.lastRow), row)
	return row, t.min(t.sub(position, t.apply(t.pick(VCVTDQ2PS, VCVTDQ2PD), row)), t.one)
}

func (t tables) coefficients(first Mem, row vec) [4]vec {
	words := t.integers()
	VPADDD(first, row, words)
	VPSLLD(U8(bits.TrailingZeros(uint(t.quadBytes()/8))), words, words)
	VMOVUPS(words, t.indexes)
	var rows [4]vec
	for lane := range rows {
		rows[lane] = t.gather(func(quad int) Mem { return indexed(t.rows, t.indexes.Offset(16*quad+4*lane)) })
	}
	return t.transpose(rows)
}

// cubic evaluates a function and, if asked, its slope per interval.
func (t tables) cubic(first Mem, row, fraction vec, withSlope bool) (value, slope vec) {
	c := t.coefficients(first, row)
	t.addProduct(c[1], c[0], fraction)
	t.addProduct(c[2], c[1], fraction)
	t.addProduct(c[3], c[2], fraction)
	if withSlope {
		t.mulAdd(c[0], fraction, c[1])
		t.mulAdd(c[0], fraction, c[2])
	}
	return c[3], c[0]
}

// distance is zero outside the cutoff, so that those lanes all read one cached row.
func (t tables) distance(l lanes) vec {
	return t.apply(t.pick(VSQRTPS, VSQRTPD), t.keep(l.inside, l.r2))
}

func density(set isa) {
	t := newTables(beginPairs(set, "density", device.NoTally))
	t.eachSegment(func(eachVector func(func(lanes))) {
		incoming := t.firstRows(unsafe.Offsetof(terms.Incoming))
		t.scalar = t.hold(t.zero())
		eachVector(func(l lanes) {
			row, fraction := t.interval(t.distance(l))
			rho, _ := t.cubic(incoming, row, fraction, false)
			t.addScalar(t.keep(l.inside, rho))
		})
	})
}

func embeddedAtom(set isa, name string, tally device.Tally) {
	t := newTables(beginPairs(set, name, tally))
	perQuantum := t.hold(t.broadcast(field(t.args, unsafe.Offsetof(pairs.PerQuantum))))
	parked := t.parking(6)
	t.eachSegment(func(eachVector func(func(lanes))) {
		incoming, outgoing := t.firstRows(unsafe.Offsetof(terms.Incoming)), t.firstRows(unsafe.Offsetof(terms.Outgoing))
		rPhi := t.firstRows(unsafe.Offsetof(terms.RPhi))
		t.startForces()
		vectors := 0
		eachVector(func(l lanes) {
			r := t.distance(l)
			row, fraction := t.interval(r)
			inverse := t.divideWhere(l.inside, t.copy(t.one), r)
			theirs := t.keep(l.inside, t.splat(l.neighbours, 3))
			restore := parked(&l.d[0], &l.d[1], &l.d[2], &l.r2, &inverse, &theirs)

			_, densitySlope := t.cubic(incoming, row, fraction, true)
			slope := t.mul(densitySlope, t.own[3])
			vectors++
			symmetric := fmt.Sprint("symmetric", vectors)
			CMPB(field(t.terms, unsafe.Offsetof(terms.Symmetric)), U8(0))
			JNE(LabelRef(symmetric))
			_, outgoingSlope := t.cubic(outgoing, row, fraction, true)
			VMOVUPS(outgoingSlope, densitySlope)
			Label(symmetric)
			value, valueSlope := t.cubic(rPhi, row, fraction, true)

			restore()
			t.addProduct(slope, densitySlope, theirs)
			perLength := t.mul(inverse, perQuantum)
			phi := t.mul(value, perLength)
			t.addProduct(slope, valueSlope, perLength)
			g := t.mul(phi, inverse)
			t.pick(VFNMADD231PS, VFNMADD231PD)(t.perDr, slope, g)
			if tally != device.NoTally {
				t.addScalar(phi)
			}
			t.addForce(l, t.mul(g, inverse))
		})
	})
}

// parking returns a function that frees up to n of AVX2's registers until its result is called.
func (p *pairLoop) parking(n int) func(...*vec) (restore func()) {
	if p.wide {
		return func(...*vec) func() { return func() {} }
	}
	slots := make([]Mem, n)
	for k := range slots {
		slots[k] = p.slot()
	}
	return func(values ...*vec) func() {
		for k, v := range values {
			VMOVUPS(*v, slots[k])
		}
		return func() {
			for k, v := range values {
				*v = p.copy(slots[k])
			}
		}
	}
}
