package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
)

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
		component := [3][3]int{{0, 3, 4}, {1: 1, 2: 5}, {2: 2}}
		for a := range 3 {
			force := p.mul(g, l.get(value(a)))
			for b := max(a, 1); b < 3; b++ {
				p.accumulate(p.virial[component[a][b]], force, l.get(value(b)))
			}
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
	addTo := func(total Mem, quad Op) {
		VADDPD(total, quad, quad)
		VMOVUPD(quad, total)
	}
	if p.scalar != nil {
		scalars := field(p.args, unsafe.Offsetof(pairs.Scalar)).Idx(p.atom, 8)
		if p.force == nil {
			addTo(scalars, p.fold(p.copy(p.scalar)))
			return
		}
		addTo(scalars, scaled(p.scalar, unsafe.Offsetof(terms.EnergyScale)))
	}
	for k, sum := range p.virial {
		addTo(field(p.args, unsafe.Offsetof(pairs.Virial)).Offset(8*kernel.BlockAtoms*k).Idx(p.atom, 8),
			scaled(sum, unsafe.Offsetof(terms.VirialScale)))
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
