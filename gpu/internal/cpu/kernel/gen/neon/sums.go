package main

import (
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
)

func (p *pairLoop) zeros() two {
	if p.double {
		return two{p.zero(), p.zero()}
	}
	return both(p.zero())
}

// startForces must come before hold, so that the sums get registers first.
func (p *pairLoop) startForces() {
	p.force = []held{{two: p.zeros()}, {two: p.zeros()}, {two: p.zeros()}}
	if p.tally != device.NoTally {
		p.energy = new(p.hold(p.zeros()))
	}
	for range kernel.VirialRows(p.tally) {
		p.virial = append(p.virial, p.hold(p.zeros()))
	}
}

// change applies instructions to a held value.
func (p *pairLoop) change(h held, work func(two)) {
	v := p.get(h)
	work(v)
	if h.two[0] == nil {
		p.put(h, v)
	}
}

func (p *pairLoop) addProduct(sum held, a, b two) {
	p.change(sum, func(v two) { p.update(v, "FMLA", a, b) })
}
func (p *pairLoop) addTo(sum held, a two) { p.change(sum, func(v two) { p.update(v, "FADD", v, a) }) }

// addForce adds the pairs' g·d, and their virial tensor but for the trace.
func (p *pairLoop) addForce(s some, g two) {
	for axis, sum := range p.force {
		p.addProduct(sum, g, s.d[axis])
	}
	if p.tally == device.TensorTally {
		gy, gz := p.mul(g, s.d[1]), p.mul(g, s.d[2])
		for k, factors := range [5][2]two{{gy, s.d[1]}, {gz, s.d[2]}, {gy, s.d[0]}, {gz, s.d[0]}, {gy, s.d[2]}} {
			p.addProduct(p.virial[1+k], factors[0], factors[1])
		}
	}
}

// flush scales a segment's sums, and adds them to the block's. It works in float64, on each half of the cluster.
func (p *pairLoop) flush() {
	exact := &pairLoop{isa: isa{p.code, true}}
	widened := func(sum held) two {
		v := p.get(sum)
		if p.double {
			return v
		}
		return two{p.op("FCVTL", v[0]), p.op("FCVTL2", v[0])}
	}
	addAt := func(to memory, v two) {
		first, second := p.loadTwo(to)
		p.storeTwo(exact.each("FADD", two{first, second}, v), to)
	}
	const atom = groups // the arguments' address, moved on by the cluster's place in a row of float64
	p.scalar("MOVW %v, %s; ADD %[2]s<<3, %s, %s", at(segmentAt, unsafe.Offsetof(segment.Atom)), secondTemp, args, atom)
	if p.force == nil {
		addAt(at(atom, unsafe.Offsetof(pairs.Scalar)), widened(*p.energy))
		return
	}
	for k := 0; p.tally != device.NoTally && k <= len(p.virial); k++ {
		sum, scale, own := *p.energy, unsafe.Offsetof(terms.EnergyScale), at(atom, unsafe.Offsetof(pairs.Scalar))
		if k > 0 {
			sum, scale = p.virial[k-1], unsafe.Offsetof(terms.VirialScale)
			own = at(atom, unsafe.Offsetof(pairs.Virial)).plus(8 * kernel.BlockAtoms * (k - 1))
		}
		scaled, done := exact.mul(widened(sum), exact.quad(scale)), p.newLabel("tallied")
		addAt(at(args, unsafe.Offsetof(pairs.Totals)).plus(32*k), scaled)
		p.scalar("MOVBU %v, %s; CBZ %[2]s, %s", at(args, unsafe.Offsetof(pairs.PerAtom)), temp, done)
		addAt(own, scaled)
		p.label(done)
	}

	scale := exact.quad(unsafe.Offsetof(terms.ForceScale))
	x, y := exact.mul(widened(p.force[0]), scale), exact.mul(widened(p.force[1]), scale)
	z := exact.mul(widened(p.force[2]), scale)
	xy, zx, yz := exact.each("ZIP1", x, y), exact.each("ZIP1", z, exact.each("ZIP2", x, x)), exact.each("ZIP2", y, z)
	p.scalar("ADD %s<<4, %s", secondTemp, atom)
	for k, v := range []two{{xy[0], zx[0]}, {yz[0], xy[1]}, {zx[1], yz[1]}} {
		addAt(at(atom, unsafe.Offsetof(pairs.Force)).plus(32*k), v)
	}
}
