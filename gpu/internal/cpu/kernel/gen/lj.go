package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mdsync/mdsync/internal/engine/device"
)

func lennardJones(p *pairLoop) {
	tally, minusHalf := p.tally, p.hold(p.constant(-0.5))
	p.eachSegment(func() pipeline {
		sigma2 := p.hold(p.quad(field(p.terms, unsafe.Offsetof(terms.Sigma2))))
		p.startForces()
		// The energy and the virial's trace both follow from Σs³ and Σs⁶, at one instruction each.
		var offset, sum3, sum6 Op
		if tally != device.NoTally {
			offset = p.hold(p.quad(field(p.terms, unsafe.Offsetof(terms.Offset))))
			sum3 = p.hold(p.zero())
			sum6 = p.hold(p.zero())
		}
		// A sum on the stack waits for its own last store, so AVX2's spare registers go to sums.
		switch {
		case !p.wide && tally == device.ScalarTally:
			sum3, sum6 = p.zero(), p.zero()
		case !p.wide && tally == device.TensorTally:
			for k := 1; k < len(p.virial); k++ {
				p.virial[k] = p.zero()
			}
		}
		// It has no masked add either, so it counts the pairs to shift, in the
		// low bits of a float whose last place is one.
		noPairs := choose[float64](p.double, 1<<52, 1<<23)
		if tally != device.NoTally && !p.wide {
			VMOVUPS(p.constant(noPairs), p.scalar)
		}
		divide := func(l lanes) {
			l.divideInside(ratio, p.inRegister(sigma2), l.get(r2))
			switch {
			case tally == device.NoTally:
			case p.wide:
				p.pick(VADDPS, VADDPD)(offset, p.scalar, l.mask(), p.scalar)
			default:
				VMOVUPS(p.apply(p.pick(VPSUBD, VPSUBQ), l.mask(), p.copy(p.scalar)), p.scalar)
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
		fetched := []value{fetchedA, fetchedB, inside}
		measured := []value{dx, dy, dz, r2, inside}
		divided := []value{dx, dy, dz, ratio}
		// AVX2 has too few registers for the whole line.
		if !p.wide {
			fetched = nil
		}
		if tally == device.TensorTally && !p.wide {
			measured, divided = nil, nil
		}
		line := p.newPipeline(false, stage{p.fetch, fetched},
			stage{p.measure, measured}, stage{divide, divided}, stage{accumulate, nil})
		if tally != device.NoTally {
			line.after = func() {
				if !p.wide {
					VMOVUPS(p.mul(p.sub(p.copy(p.scalar), p.constant(noPairs)), offset), p.scalar)
				}
				VMOVUPS(p.sub(p.sub(p.copy(sum6), sum3), p.scalar), p.scalar)
				VMOVUPS(p.mul(p.add(p.mul(p.copy(sum3), minusHalf), sum6), sigma2), p.virial[0])
			}
		}
		return line
	})
}
