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
		for range choose(p.tally == device.TensorTally, 6, 1) {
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
		for k, factors := range [5][2]vec{{gy, y}, {gz, z}, {gy, x}, {gz, x}, {gy, z}} {
			p.accumulate(p.virial[1+k], factors[0], factors[1])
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
		tallies, own := []vec{scaled(p.scalar, unsafe.Offsetof(terms.EnergyScale))}, []Mem{scalars}
		for k, sum := range p.virial {
			tallies = append(tallies, scaled(sum, unsafe.Offsetof(terms.VirialScale)))
			own = append(own, field(p.args, unsafe.Offsetof(pairs.Virial)).Offset(8*kernel.BlockAtoms*k).Idx(p.atom, 8))
		}
		for k, quad := range tallies {
			total, sum := field(p.args, unsafe.Offsetof(pairs.Totals)).Offset(32*k), YMM()
			VADDPD(total, quad, sum)
			VMOVUPD(sum, total)
		}
		CMPB(field(p.args, unsafe.Offsetof(pairs.PerAtom)), U8(0))
		JEQ(LabelRef("tallied"))
		for k, quad := range tallies {
			addTo(own[k], quad)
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

// flushForcesAtOnce folds AVX-512's three sums together, which takes half the instructions.
func (p *pairLoop) flushForcesAtOnce() {
	x, y, z := p.force[0], p.force[1], p.force[2]
	halves := func(a, b vec, first, second U8) vec { // adds two choices of 128-bit lanes
		return p.add(p.apply(VSHUFF64X2, first, b, a), p.apply(VSHUFF64X2, second, b, a))
	}
	xy, zz := halves(x, y, 0x44, 0xee), halves(z, z, 0x44, 0xee)
	order, front, back := Mem{Base: table("forceOrder")}, ZMM(), YMM()
	if p.double {
		VMOVUPD(xy, front)
		VPERMT2PD(zz, p.apply(VPMOVZXDQ, order), front)
		VPERMT2PD(zz, p.apply(VPMOVZXDQ, order.Offset(32)), xy)
		VMOVUPD(xy.AsY(), back)
	} else {
		xyz, upper := p.apply(VPERMPS, halves(xy, zz, 0x88, 0xdd), p.copy(order)), XMM()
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
