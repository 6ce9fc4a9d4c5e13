package main

import (
	"math"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// integer fills every lane, of the kernel's width, with a register's value.
func (s isa) integer(value Op) vec {
	lane := XMM()
	VMOVQ(value, lane)
	return s.apply(s.pick(VPBROADCASTD, VPBROADCASTQ), lane)
}

// firstRows returns one of the segment's arrays of row numbers, in lanes of the kernel's width.
func (p *pairLoop) firstRows(offset uintptr) vec {
	rows := isa{wide: p.wide}.repeated(field(p.terms, offset))
	if p.double {
		return p.apply(VPMOVZXDQ, choose(p.wide, rows.AsY(), rows.AsX()))
	}
	return rows
}

// inWords turns the numbers of rows or positions into offsets for indexed.
func (s isa) inWords(numbers vec) vec { return s.apply(VPSLLD, U8(choose(s.double, 2, 1)), numbers) }

// horner returns the partial sums of each lane's cubic, the value last.
// Loading each row whole and transposing is several times faster than gathers.
func (p *pairLoop) horner(table reg.Register, indexes Mem, l lanes) [4]vec {
	var rows [4]vec
	for lane := range rows {
		rows[lane] = p.gather(func(quad int) Mem { return indexed(table, indexes.Offset(p.laneBytes()*(4*quad+lane))) })
	}
	c, x := p.transpose(rows), l.get(fraction)
	for k := range 3 {
		p.addProduct(c[k+1], c[k], x)
	}
	return c
}

// tabulated looks the pairs up as potential/table.go describes.
func tabulated(set isa, name string, tally device.Tally) {
	p := beginPairs(set, name, tally, 0)
	digits := choose(p.double, 52, 23)
	forceRows := load(field(p.args, unsafe.Offsetof(pairs.Rows)))
	kept := load(field(p.args, unsafe.Offsetof(pairs.Bits)))
	dropped := load(U32(digits))
	SUBQ(kept, dropped)
	up, down := p.hold(p.integer(kept)), p.hold(p.integer(dropped))
	one, mantissa := p.hold(p.constant(1)), p.hold(p.integer(load(U64(uint64(math.Exp2(float64(digits)))-1))))
	var half, rounded Op
	if p.double {
		half = p.hold(p.broadcast(field(p.args, unsafe.Offsetof(pairs.Half))))
		rounded = p.hold(p.broadcast(field(p.args, unsafe.Offsetof(pairs.KeptBits))))
	}

	p.eachSegment(func() pipeline {
		quad := func(offset uintptr) Op { return p.hold(p.quad(field(p.terms, offset))) }
		scale := quad(unsafe.Offsetof(terms.Scale))
		offset := quad(unsafe.Offsetof(terms.Offset))
		lowest := quad(unsafe.Offsetof(terms.Lowest))
		base, indexes := p.hold(p.firstRows(unsafe.Offsetof(terms.Base))), p.slot()
		p.startForces()

		// A pair outside the cutoff gets the first row, which is zero.
		locate := func(l lanes) {
			u := p.copy(offset)
			p.addProduct(u, l.get(r2), scale)
			u = p.apply(p.pick(VMAXPS, VMAXPD), lowest, u)
			if p.double {
				u = p.apply(VANDPS, rounded, p.apply(VPADDQ, half, u))
			}
			row := p.apply(VPADDD, base, p.apply(p.pick(VPSRLVD, VPSRLVQ), down, u))
			VMOVUPS(p.keep(l.mask(), p.inWords(row)), indexes)
			rest := p.apply(VANDPS, mantissa, p.apply(p.pick(VPSLLVD, VPSLLVQ), up, u))
			l.compute(fraction, p.pick(VSUBPS, VSUBPD), one, p.apply(VORPS, one, rest))
		}
		accumulate := func(l lanes) {
			if tally != device.NoTally {
				p.addScalar(p.horner(load(field(p.args, unsafe.Offsetof(pairs.EnergyRows))), indexes, l)[3])
			}
			g := p.horner(forceRows, indexes, l)[3]
			p.addForce(l, g)
			if tally != device.NoTally {
				p.accumulate(p.virial[0], g, l.get(r2))
			}
		}
		measured, located := []value{dx, dy, dz, r2, inside}, []value{dx, dy, dz, fraction}
		if tally != device.NoTally {
			located = append(located, r2)
		}
		return p.newPipeline(!p.wide || tally != device.NoTally, stage{p.fetch, nil},
			stage{p.measure, measured}, stage{locate, located}, stage{accumulate, nil})
	})
}
