package main

import (
	"fmt"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// These exist to be measured by unsafe.Offsetof.
var (
	pairs   kernel.Pairs
	segment kernel.Segment
	terms   kernel.Terms
)

const (
	entries, masks, positions = "R1", "R2", "R3"
	segmentAt, segmentsLeft   = "R4", "R5"
	termsAt, groups           = "R6", "R7"
	toLastHalf                = "R8" // in shared groups, the address of the entries for the last two atoms
	maskBits, unlisted        = "R9", "R10"
	secondTemp                = "R12"
)

// two is what the kernels compute with, so that two chains of latencies overlap. In mixed precision it is two
// entries, each against the whole cluster. In double it is one entry, against each half of the cluster.
type two [2]*register

// held is a value for each atom of a cluster that lasts through a loop: in registers, or else on the stack.
type held struct {
	two
	stack [2]memory
}

// pairLoop is the frame that every pair kernel shares: the walk over segments and groups, the distances and the sums.
type pairLoop struct {
	isa
	tally device.Tally
	spare int // registers that are left for hold

	own     [4]held // x, y, z and F′. The first three are negated in double precision
	cutoff2 held
	ones    *register

	force  []held
	energy *held // or the density
	virial []held
}

// some is the pairs that a two holds.
type some struct {
	d          [3]two
	r2, inside two
	slope      func() two // the neighbours' F′
}

// formula does what a kernel needs once for each segment, and returns its work on some pairs.
// The last function, if there is one, completes the sums.
type formula func(p *pairLoop) (work func(some), after func())

// pairKernel holds as much in registers as fits.
func pairKernel(name string, double bool, tally device.Tally, f formula) {
	for spare := 32; spare >= 0; spare-- {
		p := &pairLoop{isa: isa{&code{}, double}, tally: tally, spare: spare}
		p.eachSegment(f)
		if define(p.code, name+choose(double, "Double", "Mixed")+"NEON", "Pairs", "") {
			return
		}
	}
	panic(name + " needs too many registers")
}

func (p *pairLoop) each(name string, sources ...two) (result two) {
	for k := range result {
		var own []*register
		for _, source := range sources {
			own = append(own, source[k])
		}
		result[k] = p.op(name, own...)
	}
	return result
}

func (p *pairLoop) mul(a, b two) two { return p.each("FMUL", a, b) }

// update is for an instruction that also reads its result, such as FMLA.
func (p *pairLoop) update(result two, name string, a, b two) two {
	for k := range result {
		p.into(result[k], name, a[k], b[k])
	}
	return result
}

func both(r *register) two { return two{r, r} }

// distinct returns the registers of a value that is the same for every entry.
func (v two) distinct() []*register { return v[:choose(v[0] == v[1], 1, 2)] }

func (p *pairLoop) hold(v two) held {
	if needed := len(v.distinct()); needed <= p.spare {
		p.spare -= needed
		return held{two: v}
	}
	return p.onStack(v)
}

func (p *pairLoop) onStack(v two) (h held) {
	h.stack[0] = p.reserve(16 * len(v.distinct()))
	h.stack[1] = h.stack[0].plus(16 * (len(v.distinct()) - 1))
	p.put(h, v)
	return h
}

func (p *pairLoop) put(h held, v two) {
	if h.stack[0] == h.stack[1] {
		p.store(v[0], h.stack[0])
	} else {
		p.storeTwo(v, h.stack[0])
	}
}

func (p *pairLoop) get(h held) two {
	switch {
	case h.two[0] != nil:
		return h.two
	case h.stack[0] == h.stack[1]:
		return both(p.load(h.stack[0]))
	}
	first, second := p.loadTwo(h.stack[0])
	return two{first, second}
}

// fresh returns two registers that may be overwritten, for a value on the stack.
func (p *pairLoop) fresh(h held) two {
	if h.stack[0] == h.stack[1] {
		return two{p.load(h.stack[0]), p.load(h.stack[0])}
	}
	return p.get(h)
}

// quad loads one of the segment's kernel.Quads.
func (p *pairLoop) quad(offset uintptr) two {
	first, second := p.loadTwo(at(termsAt, offset))
	if p.double {
		return two{first, second}
	}
	return both(p.narrowed(first, second))
}

func (p *pairLoop) eachSegment(f formula) {
	for _, pointer := range []struct {
		to   string
		from uintptr
	}{
		{entries, unsafe.Offsetof(pairs.Entries)}, {masks, unsafe.Offsetof(pairs.Masks)},
		{positions, unsafe.Offsetof(pairs.Positions)}, {segmentAt, unsafe.Offsetof(pairs.Segments)},
		{segmentsLeft, unsafe.Offsetof(pairs.Segments) + 8},
	} {
		p.scalar("MOVD %v, %s", at(args, pointer.from), pointer.to)
	}
	p.scalar("MOVD $·%s(SB), %s", choose(p.double, "unlisted64", "unlisted32"), unlisted)
	if p.double {
		p.ones = p.constant(1)
	}
	p.repeat("segment", segmentsLeft, func() {
		p.element(termsAt, unsafe.Offsetof(pairs.Terms), unsafe.Offsetof(segment.Terms), int(unsafe.Sizeof(terms)))
		p.cutoff2 = p.hold(p.quad(unsafe.Offsetof(terms.Cutoff2)))
		p.loadCluster()
		work, after := f(p)

		p.scalar("MOVW %v, %s", at(segmentAt, unsafe.Offsetof(segment.Groups)), groups)
		p.repeat("group", groups, func() { p.group(work, false) })
		p.scalar("MOVW %v, %s; ADD %[2]s<<4, %s, %s", at(segmentAt, unsafe.Offsetof(segment.Shared)), groups, entries,
			toLastHalf)
		p.repeat("shared", groups, func() { p.group(work, true) })
		p.scalar("MOVD %s, %s", toLastHalf, entries)
		if after != nil {
			after()
		}
		p.flush()
		p.scalar("ADD $%d, %s", unsafe.Sizeof(segment), segmentAt)
	})
}

// element finds an element of an array of the arguments, by a member of the segment.
func (p *pairLoop) element(to string, array, index uintptr, bytes int) {
	p.scalar("MOVW %v, %s; MOVD $%d, %s", at(segmentAt, index), temp, bytes, secondTemp)
	p.scalar("MOVD %v, %s; MADD %s, %[2]s, %[4]s, %[2]s", at(args, array), to, temp, secondTemp)
}

func (p *pairLoop) loadCluster() {
	p.element(groups, unsafe.Offsetof(pairs.Own), unsafe.Offsetof(segment.Atom), 4*p.laneBytes())
	cluster := memory{groups, 0}
	if !p.double {
		var atoms [4]*register
		for k := range atoms {
			atoms[k] = p.load(cluster.plus(16 * k))
		}
		for k, coordinate := range p.transposed(atoms) {
			p.own[k] = p.hold(both(coordinate))
		}
		return
	}
	for k := range p.own {
		var coordinate two
		for half := range coordinate {
			from := cluster.plus(64*half + k/2*16)
			coordinate[half] = p.op(choose(k%2 == 0, "ZIP1", "ZIP2"), p.load(from), p.load(from.plus(32)))
		}
		if k < 3 {
			coordinate = p.each("FNEG", coordinate)
		}
		p.own[k] = p.onStack(coordinate)
	}
}

func (p *pairLoop) group(work func(some), shared bool) {
	p.scalar("MOVHU.P 2(%s), %s", masks, maskBits)
	for entry := 0; entry < kernel.Group; entry += choose(p.double, 1, 2) {
		var s some
		if p.double {
			s.d, s.slope = p.subtractDouble(entry, shared)
		} else {
			s.d, s.slope = p.subtractFixed(entry, shared)
		}
		// The r² of a pair that is not listed starts from a huge value, so the list's mask costs no arithmetic.
		for k := range s.r2 {
			lanes := 16 / p.laneBytes()
			p.scalar("UBFX $%d, %s, $%d, %s", kernel.Cluster*entry+lanes*k, maskBits, lanes, temp)
			s.r2[k] = p.loadIndexed(unlisted, temp)
		}
		for _, d := range s.d {
			p.update(s.r2, "FMLA", d, d)
		}
		s.inside = p.each("FCMGT", p.get(p.cutoff2), s.r2)
		work(s)
	}
	p.scalar("ADD $%d, %s", 4*kernel.Group, entries)
	if shared {
		p.scalar("ADD $%d, %s", 4*kernel.Group, toLastHalf)
	}
}

// neighbor returns where an entry's position is, until the next call.
func (p *pairLoop) neighbor(list string, entry int) memory {
	p.scalar("MOVWU %v, %s; ADD %[2]s<<3, %s, %[2]s", memory{list, 4 * entry}, temp, positions)
	return memory{temp, 0}
}

func (p *pairLoop) subtractFixed(entry int, shared bool) (d [3]two, slope func() two) {
	var halves [2]two // x and y, and z and F′, of the first two atoms' neighbour and of the last two's
	for k := range halves {
		halves[0][k] = p.load(p.neighbor(entries, entry+k))
		halves[1][k] = halves[0][k]
		if shared {
			first, last := halves[0][k], p.load(p.neighbor(toLastHalf, entry+k))
			halves[0][k], halves[1][k] = p.op("ZIP1", first, last), p.op("ZIP2", first, last)
		}
	}
	component := func(k int) two {
		if shared {
			return p.each(choose(k%2 == 0, "ZIP1", "ZIP2"), halves[k/2], halves[k/2])
		}
		return two{p.lane(halves[0][0], k), p.lane(halves[0][1], k)}
	}
	for axis := range d {
		d[axis] = p.each("SCVTF", p.each("SUB", component(axis), p.get(p.own[axis])))
	}
	return d, func() two { return component(3) }
}

// subtractDouble adds 1 × a lane to the negated atoms, which spares spreading that lane first.
func (p *pairLoop) subtractDouble(entry int, shared bool) (d [3]two, slope func() two) {
	var halves [2]two // x and y, and z and F′
	halves[0][0], halves[1][0] = p.loadTwo(p.neighbor(entries, entry))
	halves[0][1], halves[1][1] = halves[0][0], halves[1][0]
	if shared {
		halves[0][1], halves[1][1] = p.loadTwo(p.neighbor(toLastHalf, entry))
	}
	for axis := range d {
		d[axis] = p.update(p.get(p.own[axis]), fmt.Sprintf("FMLA[%d]", axis%2), both(p.ones), halves[axis/2])
	}
	return d, func() two { return two{p.lane(halves[1][0], 1), p.lane(halves[1][1], 1)} }
}
