package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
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
	ownMasks       bool // the kernel does not read the list's
	atom           reg.GPVirtual
	entry          int           // within the group, of the vector that enters the line
	toLastHalf     reg.GPVirtual // in shared groups, the bytes from an entry to the one that shares its place
	own            [4]Op         // the cluster's x, y, z and F′
	cutoff2        Op

	tally      device.Tally
	virialRows int // of an atom.Traced
	force      []vec
	scalar     Op
	virial     []Op
}

const stackBytes = 48 * 64

// beginPairs leaves scratchBytes free on the stack, from stackBytes on.
func beginPairs(set isa, name string, tally device.Tally, scratchBytes int) *pairLoop {
	p := &pairLoop{isa: set, tally: tally, virialRows: kernel.VirialRows(tally)}
	p.args = function(name+set.String(), "Pairs", "")
	p.stack = Mem{Base: GP64()}
	LEAQ(AllocLocal(stackBytes+scratchBytes+64).Offset(63), p.stack.Base)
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
	p.stackUsed += 64
	if p.stackUsed > stackBytes {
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

func (p *pairLoop) inRegister(held Op) vec {
	if register, ok := held.(vec); ok {
		return register
	}
	return p.copy(held)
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

// eachSegment emits the outer loop. begin starts the sums that it needs, and returns the work on each vector.
func (p *pairLoop) eachSegment(begin func() pipeline) {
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
	p.prefetch()
	p.cutoff2 = p.hold(p.quad(field(p.terms, unsafe.Offsetof(terms.Cutoff2))))

	begin().run(current)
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

// shortListBytes is a little more than a dense fluid's short list takes for an atom.
const shortListBytes = 80

// prefetch asks for the cluster's share of what the caller will use next.
func (p *pairLoop) prefetch() {
	for k, bytes := range []int{24, 24, p.quadBytes(), shortListBytes} {
		at := GP64()
		IMUL3Q(U32(bytes), p.atom, at)
		ADDQ(field(p.args, unsafe.Offsetof(pairs.Prefetch)).Offset(8*k), at)
		for line := 0; line < kernel.Cluster*bytes; line += 64 {
			PREFETCHT0(Mem{Base: at, Disp: line})
		}
	}
}

// indexed returns the address that the 32-bit word offset at `at` points to.
func indexed(base reg.Register, at Mem) Mem {
	words := GP64()
	MOVL(at, words.As32())
	return Mem{Base: base, Index: words, Scale: 8}
}

// fetch is the first stage of every kernel. It loads the neighbours, and which pairs are listed.
// In mixed precision, fetchedA holds the neighbours of the first two atoms and fetchedB those of the last two.
// In double precision they hold x and y, and z and F′: one of each pair for two atoms.
func (p *pairLoop) fetch(l lanes) {
	neighbour := func(quad, half int) Mem {
		entry := Mem{Base: p.entries, Disp: 4 * (p.entry + quad)}
		if half == 1 {
			entry = entry.Idx(p.toLastHalf, 1)
		}
		return indexed(p.positions, entry)
	}
	shared := p.toLastHalf != nil
	switch {
	case !p.double:
		l.set(fetchedA, p.gather(func(quad int) Mem { return neighbour(quad, 0) }))
		l.set(fetchedB, l.get(fetchedA))
		if shared {
			l.set(fetchedB, p.gather(func(quad int) Mem { return neighbour(quad, 1) }))
		}
	default:
		pairs := [2]vec{p.undefined(), p.undefined()}
		for quad := range p.quads() {
			first, last := neighbour(quad, 0), Mem{}
			if shared {
				last = neighbour(quad, 1)
			}
			for k, v := range pairs {
				half := choose(quad == 0, v.AsY(), reg.Register(YMM()))
				choose(p.wide, VBROADCASTF32X4, vbroadcastf128)(first.Offset(16*k), half)
				if shared {
					p.insertUpper(last.Offset(16*k), half)
				}
				if quad == 1 {
					VINSERTF64X4(U8(1), half, v, v)
				}
			}
		}
		l.set(fetchedA, pairs[0])
		l.set(fetchedB, pairs[1])
	}
	if p.ownMasks {
		return
	}
	bits := Mem{Base: p.masks, Disp: p.entry / 2}
	if p.wide {
		l.set(inside, K())
		choose(p.double, KMOVB, KMOVW)(bits, l.mask())
		return
	}
	row := GP64()
	MOVBLZX(bits, row.As32())
	if p.double && p.entry%2 == 0 {
		ANDL(U8(15), row.As32())
	} else if p.double {
		SHRL(U8(4), row.As32())
	}
	SHLL(U8(2), row.As32())
	l.set(inside, p.copy(Mem{Base: p.laneMasks, Index: row, Scale: 8}))
}

func vbroadcastf128(ops ...Op) { VBROADCASTF128(ops[0], ops[1]) }

// component returns the neighbours' x, y, z or F′ in every lane.
func (p *pairLoop) component(l lanes, k int) vec {
	if !p.double {
		return p.apply(VSHUFPS, U8(0x55*k), l.get(fetchedB), l.get(fetchedA))
	}
	pair := l.get(choose(k < 2, fetchedA, fetchedB))
	return p.apply(choose(k%2 == 0, VUNPCKLPD, VUNPCKHPD), pair, pair)
}

func (p *pairLoop) subtract(l lanes) {
	for axis := range 3 {
		if p.double {
			l.compute(value(axis), VSUBPD, p.own[axis], p.component(l, axis))
		} else {
			l.compute(value(axis), VCVTDQ2PS, p.apply(VPSUBD, p.own[axis], p.component(l, axis)))
		}
	}
}

// measure finds the distances, and drops the pairs beyond the cutoff.
func (p *pairLoop) measure(l lanes) {
	const lessThan = U8(0x11)
	p.subtract(l)
	l.compute(r2, p.pick(VMULPS, VMULPD), l.get(dx), l.get(dx))
	p.addProduct(l.get(r2), l.get(dy), l.get(dy))
	p.addProduct(l.get(r2), l.get(dz), l.get(dz))
	compare := p.pick(VCMPPS, VCMPPD)
	if p.wide {
		l.compute(inside, compare, lessThan, p.cutoff2, l.get(r2), l.mask())
	} else {
		l.compute(inside, VANDPS, l.mask(), p.apply(compare, lessThan, p.cutoff2, l.get(r2)))
	}
}
