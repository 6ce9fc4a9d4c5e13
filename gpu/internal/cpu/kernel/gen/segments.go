package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/device"
)

// These exist to be measured by unsafe.Offsetof.
var (
	pairs   kernel.Pairs
	segment kernel.Segment
	terms   kernel.Terms
)

// pairLoop is the frame that every pair kernel shares: the walk over segments
// and groups, the distances, and the sums.
type pairLoop struct {
	isa
	args, terms    Mem
	stack          Mem // aligned, for what does not fit in registers
	stackUsed      int
	entries, masks reg.GPVirtual
	positions      reg.GPVirtual
	laneMasks      reg.GPVirtual
	atom           reg.GPVirtual
	own            [4]Op // the cluster's x, y, z and F′
	cutoff2        Op

	tally  device.Tally
	force  []vec
	scalar Op
	virial []Op
}

// lanes is one vector of listed pairs.
type lanes struct {
	neighbours vec
	d          [3]vec // from the cluster's atom to the neighbour
	r2         vec
	inside     reg.Register // listed, and within the cutoff
}

const stackBytes = 32 * 64

func beginPairs(set isa, name string, tally device.Tally) *pairLoop {
	p := &pairLoop{isa: set, tally: tally, args: function(name+set.String(), "Pairs", "")}
	p.stack = Mem{Base: GP64()}
	LEAQ(AllocLocal(stackBytes+64).Offset(63), p.stack.Base)
	ANDQ(I8(-64), p.stack.Base)
	p.entries = load(field(p.args, unsafe.Offsetof(pairs.Entries)))
	p.masks = load(field(p.args, unsafe.Offsetof(pairs.Masks)))
	p.positions = load(field(p.args, unsafe.Offsetof(pairs.Positions)))
	if !set.wide {
		p.laneMasks = table(choose(set.double, "laneMasks64", "laneMasks32"))
	}
	return p
}

func (p *pairLoop) slot() Mem {
	if p.stackUsed += 64; p.stackUsed > stackBytes {
		panic("stackBytes is too small")
	}
	return p.stack.Offset(p.stackUsed - 64)
}

// hold keeps a value for later: in one of AVX-512's many registers, or else on the stack.
func (p *pairLoop) hold(v vec) Op {
	if p.wide {
		return v
	}
	slot := p.slot()
	VMOVUPS(v, slot)
	return slot
}

// accumulate does sum += a·b for a sum from hold.
func (p *pairLoop) accumulate(sum Op, a, b vec) {
	if register, ok := sum.(vec); ok {
		p.addProduct(register, a, b)
		return
	}
	total := p.copy(sum)
	p.addProduct(total, a, b)
	VMOVUPS(total, sum)
}

// eachSegment emits the outer loop. body starts the sums that it needs and calls eachVector.
func (p *pairLoop) eachSegment(body func(eachVector func(work func(lanes)))) {
	segments := field(p.args, unsafe.Offsetof(pairs.Segments))
	current, remaining := Mem{Base: load(segments)}, p.slot()
	MOVQ(load(length(segments)), remaining)
	CMPQ(remaining, U8(0))
	JEQ(LabelRef("done"))
	Label("segment")

	p.terms, p.atom = Mem{Base: GP64()}, GP64()
	MOVLQZX(field(current, unsafe.Offsetof(segment.Terms)), p.terms.Base)
	IMUL3Q(U32(unsafe.Sizeof(terms)), p.terms.Base, p.terms.Base)
	ADDQ(field(p.args, unsafe.Offsetof(pairs.Terms)), p.terms.Base)
	MOVLQZX(field(current, unsafe.Offsetof(segment.Atom)), p.atom)
	p.loadCluster()
	p.cutoff2 = p.hold(p.quad(field(p.terms, unsafe.Offsetof(terms.Cutoff2))))

	body(func(work func(lanes)) {
		groups := GP64()
		MOVLQZX(field(current, unsafe.Offsetof(segment.Groups)), groups)
		repeat("group", groups, func() {
			for entry := 0; entry < kernel.Group; entry += p.quads() {
				work(p.distances(entry))
			}
			ADDQ(U8(4*kernel.Group), p.entries)
			ADDQ(U8(2), p.masks)
		})
	})
	MOVLQZX(field(current, unsafe.Offsetof(segment.Atom)), p.atom) // frees its register during the loop
	p.flush()

	ADDQ(U8(unsafe.Sizeof(segment)), current.Base)
	DECQ(remaining)
	JNZ(LabelRef("segment"))
	Label("done")
	finish()
}

func (p *pairLoop) loadCluster() {
	cluster := Mem{Base: GP64()}
	IMUL3Q(U32(p.quadBytes()), p.atom, cluster.Base)
	ADDQ(field(p.args, unsafe.Offsetof(pairs.Own)), cluster.Base)
	var atoms [4]vec
	for k := range atoms {
		atoms[k] = p.repeated(cluster.Offset(k * p.quadBytes()))
	}
	for k, coordinate := range p.transpose(atoms) {
		p.own[k] = p.hold(coordinate)
	}
}

// indexed returns the address that the 32-bit word offset at `at` points to.
func indexed(base reg.Register, at Mem) Mem {
	words := GP64()
	MOVL(at, words.As32())
	return Mem{Base: base, Index: words, Scale: 8}
}

func (p *pairLoop) distances(entry int) (l lanes) {
	l.neighbours = p.gather(func(quad int) Mem { return indexed(p.positions, Mem{Base: p.entries, Disp: 4 * (entry + quad)}) })
	for axis := range 3 {
		l.d[axis] = p.apply(p.pick(VPSUBD, VSUBPD), p.own[axis], p.splat(l.neighbours, axis))
		if !p.double {
			VCVTDQ2PS(l.d[axis], l.d[axis])
		}
	}
	l.r2 = p.mul(l.d[0], l.d[0])
	p.addProduct(l.r2, l.d[1], l.d[1])
	p.addProduct(l.r2, l.d[2], l.d[2])

	const lessThan = U8(0x11)
	bits, compare := Mem{Base: p.masks, Disp: entry / 2}, p.pick(VCMPPS, VCMPPD)
	if p.wide {
		listed := K()
		choose(p.double, KMOVB, KMOVW)(bits, listed)
		l.inside = K()
		compare(lessThan, p.cutoff2, l.r2, listed, l.inside)
		return l
	}
	row := GP64()
	MOVBLZX(bits, row.As32())
	switch {
	case !p.double:
		SHLL(U8(2), row.As32())
	case entry%2 == 0:
		ANDL(U8(15), row.As32())
		SHLL(U8(2), row.As32())
	default:
		SHRL(U8(4), row.As32())
		SHLL(U8(2), row.As32())
	}
	l.inside = p.apply(VANDPS, Mem{Base: p.laneMasks, Index: row, Scale: 8}, p.apply(compare, lessThan, p.cutoff2, l.r2))
	return l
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

// addForce adds the pairs' g·d, and their virial.
func (p *pairLoop) addForce(l lanes, g vec) {
	for axis, d := range l.d {
		p.addProduct(p.force[axis], g, d)
	}
	switch p.tally {
	case device.ScalarTally:
		p.accumulate(p.virial[0], g, l.r2)
	case device.TensorTally:
		component := [3][3]int{{0, 3, 4}, {1: 1, 2: 5}, {2: 2}}
		for a := range 3 {
			force := p.mul(g, l.d[a])
			for b := a; b < 3; b++ {
				p.accumulate(p.virial[component[a][b]], force, l.d[b])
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
		addTo(field(p.args, unsafe.Offsetof(pairs.Virial)).Offset(32*k), scaled(sum, unsafe.Offsetof(terms.VirialScale)))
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
