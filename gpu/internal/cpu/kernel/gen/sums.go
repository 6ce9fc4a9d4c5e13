package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
)

func addTo(total Mem, quad Op) {
	VADDPD(total, quad, quad)
	VMOVUPD(quad, total)
}

func (p *pairLoop) startForces() {
	p.force = []vec{p.zero(), p.zero(), p.zero()}
	if p.tally != device.NoTally {
		p.scalar = p.hold(p.zero())
		for range p.virialRows {
			p.virial = append(p.virial, p.hold(p.zero()))
		}
	}
}

// addScalar adds to the energy or the density.
func (p *pairLoop) addScalar(v vec) { VMOVUPS(p.add(v, p.scalar), p.scalar) }

// addForce adds the pairs' g·d, and their virial tensor but for the trace.
func (p *pairLoop) addForce(l lanes, g vec) {
	for axis, sum := range p.force {
		p.addProduct(sum, g, l.get(value(axis)))
	}
	if p.tally == device.TensorTally {
		gy, gz := p.mul(g, l.get(dy)), p.mul(g, l.get(dz))
		x, y, z := l.get(dx), l.get(dy), l.get(dz)
		factors := [5][2]vec{{gy, y}, {gz, z}, {gy, x}, {gz, x}, {gy, z}}
		for k, sum := range p.virial[1:] {
			p.accumulate(sum, factors[k][0], factors[k][1])
		}
	}
}

// flush scales a segment's sums and adds them to the block's.
func (p *pairLoop) flush() {
	scaled := func(sum Op, scale uintptr) vec {
		quad := p.fold(p.copy(sum))
		VMULPD(field(p.terms, scale), quad, quad)
		return quad
	}
	scalars := field(p.args, unsafe.Offsetof(pairs.Scalar)).Idx(p.atom, 8)
	if p.force == nil {
		addTo(scalars, p.fold(p.copy(p.scalar)))
		return
	}
	if p.tally != device.NoTally {
		sums, scales := append([]Op{p.scalar}, p.virial...), []uintptr{unsafe.Offsetof(terms.EnergyScale)}
		for range p.virial {
			scales = append(scales, unsafe.Offsetof(terms.VirialScale))
		}
		if p.wide {
			p.addTotalsAtOnce(sums)
		}
		for k := 0; !p.wide && k < len(sums); k++ {
			addTo(field(p.args, unsafe.Offsetof(pairs.Totals)).Offset(32*k), scaled(sums[k], scales[k]))
		}
		CMPB(field(p.args, unsafe.Offsetof(pairs.PerAtom)), U8(0))
		JEQ(LabelRef("tallied"))
		for k, sum := range sums { // the virial's rows follow the scalars
			addTo(scalars.Offset(8*kernel.BlockAtoms*k), scaled(sum, scales[k]))
		}
		Label("tallied")
	}

	if p.wide {
		p.flushForcesAtOnce()
		return
	}
	// Interleave x, y and z. Fixed registers, since VBLENDPD cannot reach the upper sixteen.
	rotated, mixed := [3]Op{reg.Y0, reg.Y1, reg.Y2}, reg.Y3
	for axis, order := range [3]U8{0x6c, 0xb1, 0xc6} {
		VPERMPD(order, scaled(p.force[axis], unsafe.Offsetof(terms.ForceScale)), rotated[axis])
	}
	LEAQ(Mem{Base: p.atom, Index: p.atom, Scale: 2}, p.atom)
	for k := range 3 {
		VBLENDPD(U8(2), rotated[(k+1)%3], rotated[k], mixed)
		VBLENDPD(U8(4), rotated[(k+2)%3], mixed, mixed)
		addTo(field(p.args, unsafe.Offsetof(pairs.Force)).Offset(32*k).Idx(p.atom, 8), mixed)
	}
}

// foldHalves adds the halves of each of two AVX-512 vectors, and foldQuarters then the halves of those.
// They give the same bits as fold, with every lane in use.
func (s isa) foldHalves(a, b vec) vec {
	return s.add(s.apply(VSHUFF64X2, U8(0x44), b, a), s.apply(VSHUFF64X2, U8(0xee), b, a))
}

func (s isa) foldQuarters(a, b vec) vec {
	return s.add(s.apply(VSHUFF64X2, U8(0x88), b, a), s.apply(VSHUFF64X2, U8(0xdd), b, a))
}

// addTotalsAtOnce takes AVX-512's sums two at a time.
func (p *pairLoop) addTotalsAtOnce(sums []Op) {
	var twos []vec
	for k := 0; k < len(sums); k += 2 {
		twos = append(twos, p.foldHalves(sums[k].(vec), sums[min(k+1, len(sums)-1)].(vec)))
	}
	for k := 0; !p.double && k < len(twos); k += 2 {
		four := p.foldQuarters(twos[k], twos[min(k+1, len(twos)-1)])
		twos[k] = p.apply(VCVTPS2PD, four.AsY())
		if k+1 < len(twos) {
			upper := YMM()
			VEXTRACTF64X4(U8(1), four, upper)
			twos[k+1] = p.apply(VCVTPS2PD, upper)
		}
	}
	for k, two := range twos {
		scale := Op(field(p.terms, unsafe.Offsetof(terms.EnergyScale))) // and VirialScale, which follows it
		if k > 0 {
			scale = isa{wide: true, double: true}.repeated(field(p.terms, unsafe.Offsetof(terms.VirialScale)))
		}
		VMULPD(scale, two, two)
		if 2*k+1 == len(sums) {
			addTo(field(p.args, unsafe.Offsetof(pairs.Totals)).Offset(64*k), two.AsY())
		} else {
			addTo(field(p.args, unsafe.Offsetof(pairs.Totals)).Offset(64*k), two)
		}
	}
}

// flushForcesAtOnce folds AVX-512's three sums together, which takes half the instructions.
func (p *pairLoop) flushForcesAtOnce() {
	x, y, z := p.force[0], p.force[1], p.force[2]
	xy, zz := p.foldHalves(x, y), p.foldHalves(z, z)
	order, front, back := Mem{Base: table("forceOrder")}, ZMM(), YMM()
	if p.double {
		VMOVUPD(xy, front)
		VPERMT2PD(zz, p.apply(VPMOVZXDQ, order), front)
		VPERMT2PD(zz, p.apply(VPMOVZXDQ, order.Offset(32)), xy)
		VMOVUPD(xy.AsY(), back)
	} else {
		xyz, upper := p.apply(VPERMPS, p.foldQuarters(xy, zz), p.copy(order)), XMM()
		VCVTPS2PD(xyz.AsY(), front)
		VEXTRACTF32X4(U8(2), xyz, upper)
		VCVTPS2PD(upper, back)
	}
	LEAQ(Mem{Base: p.atom, Index: p.atom, Scale: 2}, p.atom)
	forces := field(p.args, unsafe.Offsetof(pairs.Force)).Idx(p.atom, 8)
	scales := field(p.terms, unsafe.Offsetof(terms.ForceScales))
	for k, part := range []vec{front, back} {
		VMULPD(scales.Offset(64*k), part, part)
		addTo(forces.Offset(64*k), part)
	}
}
