package main

import (
	"fmt"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/potential"
)

// These exist to be measured by unsafe.Offsetof.
var (
	batch      kernel.Batch
	productSum potential.ProductSum
)

const (
	complexBytes = int(unsafe.Sizeof(kernel.Complex{}))
	imaginary    = complexBytes / 2
)

// pairOf is a complex number in each lane.
type pairOf struct{ re, im vec }

func (s isa) zeroPair() pairOf       { return pairOf{s.zero(), s.zero()} }
func (s isa) loadPair(at Mem) pairOf { return pairOf{s.copy(at), s.copy(at.Offset(imaginary))} }

func (z pairOf) store(at Mem) {
	VMOVUPS(z.re, at)
	VMOVUPS(z.im, at.Offset(imaginary))
}

// addTimes does z += v·w.
func (z pairOf) addTimes(v pairOf, wRe, wIm Op) {
	VFMADD231PD(wRe, v.re, z.re)
	VFMADD231PD(wIm, v.re, z.im)
	VFNMADD231PD(wIm, v.im, z.re)
	VFMADD231PD(wRe, v.im, z.im)
}

// walker grows the rows as kernel.Batch's walk does, for as many lanes as a vector has.
type walker struct {
	isa
	args  Mem // moved on to those lanes
	name  string
	entry Mem // in V or G
}

// eachVector emits a kernel that walks V or G.
func eachVector(set isa, name string, table uintptr, body func(w *walker)) {
	args := function(name+set.instructions(), "Batch", "")
	for offset := 0; offset < imaginary; offset += 32 * set.quads() {
		w := &walker{isa: set, args: args.Offset(offset), name: fmt.Sprint("lanes", offset), entry: Mem{Base: GP64()}}
		MOVQ(field(args, table), w.entry.Base)
		ADDQ(U8(offset), w.entry.Base)
		body(w)
	}
	finish()
}

// grow multiplies a row by x + yt, which lie side by side.
// visit gets each new value, and the two old ones that made it.
func (w *walker) grow(label string, from, to, level reg.Register, x uintptr, visit func(grown, same, lower pairOf)) {
	end, at, lower := GP64(), GP64(), w.zeroPair()
	IMUL3Q(U32(complexBytes), level, end)
	lower.store(Mem{Base: from, Index: end, Scale: 1})
	XORQ(at, at)
	Label(w.name + label)
	same, factors := w.loadPair(Mem{Base: from, Index: at, Scale: 1}), field(w.args, x)
	grown := pairOf{w.mul(same.re, factors), w.mul(same.im, factors)}
	VFNMADD231PD(factors.Offset(imaginary), same.im, grown.re)
	VFMADD231PD(factors.Offset(imaginary), same.re, grown.im)
	grown.addTimes(lower, factors.Offset(complexBytes), factors.Offset(complexBytes+imaginary))
	grown.store(Mem{Base: to, Index: at, Scale: 1})
	visit(grown, same, lower)
	VMOVUPS(same.re, lower.re)
	VMOVUPS(same.im, lower.im)
	ADDQ(U32(complexBytes), w.entry.Base)
	ADDQ(U32(complexBytes), at)
	CMPQ(at, end)
	JLE(LabelRef(w.name + label))
}

// walk starts from the first value of Seed, which the caller has visited.
// It calls seed to grow that, and row to grow a row.
func (w *walker) walk(
	seed func(grown, _, _ pairOf), row func(times reg.Register, grow func(visit func(grown, same, lower pairOf))),
) {
	levels := Mem{Base: w.args.Base, Disp: int(unsafe.Offsetof(batch.Levels))}
	seeds, rows, from, number, level := GP64(), GP64(), GP64(), GP64(), GP64()
	LEAQ(field(w.args, unsafe.Offsetof(batch.Seed)), seeds)
	LEAQ(field(w.args, unsafe.Offsetof(batch.Row)), rows)
	ADDQ(U32(complexBytes), w.entry.Base)
	XORQ(number, number)
	Label(w.name + "number")
	CMPQ(number, levels)
	JEQ(LabelRef(w.name + "done"))
	MOVQ(seeds, from)
	MOVQ(number, level)
	Label(w.name + "level")
	INCQ(level)
	times := load(level)
	SUBQ(number, times)
	row(times, func(visit func(grown, same, lower pairOf)) {
		w.grow("row", from, rows, level, unsafe.Offsetof(batch.A), visit)
	})
	MOVQ(rows, from)
	CMPQ(level, levels)
	JLT(LabelRef(w.name + "level"))
	INCQ(number)
	w.grow("seed", seeds, seeds, number, unsafe.Offsetof(batch.C), seed)
	JMP(LabelRef(w.name + "number"))
	Label(w.name + "done")
}

func spread(set isa) {
	eachVector(set, "spread", unsafe.Offsetof(batch.Table), func(w *walker) {
		add := func(grown, _, _ pairOf) {
			pairOf{w.add(grown.re, w.entry), w.add(grown.im, w.entry.Offset(imaginary))}.store(w.entry)
		}
		first := pairOf{w.copy(field(w.args, unsafe.Offsetof(batch.Weight))), w.zero()}
		first.store(field(w.args, unsafe.Offsetof(batch.Seed)))
		add(first, first, first)
		w.walk(add, func(_ reg.Register, grow func(func(grown, same, lower pairOf))) { grow(add) })
	})
}

func respond(set isa) {
	eachVector(set, "respond", unsafe.Offsetof(batch.G), func(w *walker) {
		totals := [2]Mem{field(w.args, unsafe.Offsetof(batch.ByA)), field(w.args, unsafe.Offsetof(batch.ByB))}
		for _, total := range totals {
			w.zeroPair().store(total)
		}
		pairOf{w.constant(1), w.zero()}.store(field(w.args, unsafe.Offsetof(batch.Seed)))
		sum := pairOf{w.copy(w.entry), w.zero()} // the real part is re − im
		addToSum := func(grown, _, _ pairOf) {
			w.addProduct(sum.re, grown.re, w.entry)
			w.addProduct(sum.im, grown.im, w.entry.Offset(imaginary))
		}
		w.walk(addToSum, func(times reg.Register, grow func(func(grown, same, lower pairOf))) {
			slopes := [2]pairOf{w.zeroPair(), w.zeroPair()}
			grow(func(grown, same, lower pairOf) {
				addToSum(grown, same, lower)
				g := w.loadPair(w.entry)
				slopes[0].addTimes(same, g.re, g.im)
				slopes[1].addTimes(lower, g.re, g.im)
			})
			lane := XMM()
			VXORPS(lane, lane, lane)
			VCVTSI2SDQ(times, lane, lane)
			power := w.apply(VBROADCASTSD, lane)
			for k, total := range totals {
				w.mulAdd(slopes[k].re, power, total)
				w.mulAdd(slopes[k].im, power, total.Offset(imaginary))
				slopes[k].store(total)
			}
		})
		VMOVUPS(w.sub(sum.re, sum.im), field(w.args, unsafe.Offsetof(batch.Sum)))
	})
}

// contract keeps two streams of sums going: two products under AVX-512, and the two halves of one under AVX2.
func contract(set isa) {
	args := function("contract"+set.instructions(), "Batch", "")
	sums := Mem{Base: load(field(args, unsafe.Offsetof(batch.Sums)))}
	factors := load(field(args, unsafe.Offsetof(batch.Factors)))
	weights := load(field(args, unsafe.Offsetof(batch.Weights)))
	product, end := load(field(args, unsafe.Offsetof(batch.First))), GP64()
	entries := Mem{Base: load(field(args, unsafe.Offsetof(batch.Table)))}
	entry := func(index Mem, read func(from, to Op)) Mem {
		place := GP64()
		read(index, place)
		SHLQ(U8(7), place)
		return entries.Idx(place, 1)
	}
	repeat("sum", load(length(field(args, unsafe.Offsetof(batch.Sums)))), func() {
		var straight, crossed [2]pairOf // re·re and re·im, and im·im and im·re
		for k := range 2 {
			straight[k], crossed[k] = set.zeroPair(), set.zeroPair()
		}
		MOVLQZX(field(sums, unsafe.Offsetof(productSum.End)), end)
		JMP(LabelRef("test"))
		Label("product")
		var p, q Mem
		var weight vec
		for k := range 2 {
			if set.wide || k == 0 {
				p = entry(Mem{Base: factors, Index: product, Scale: 4, Disp: 4 * k}, MOVWQZX)
				q = entry(Mem{Base: factors, Index: product, Scale: 4, Disp: 4*k + 2}, MOVWQZX)
				weight = set.broadcast(Mem{Base: weights, Index: product, Scale: 8, Disp: 8 * k})
			} else {
				p, q = p.Offset(32), q.Offset(32)
			}
			re, im, other := set.mul(weight, p), set.mul(weight, p.Offset(imaginary)), set.loadPair(q)
			set.addProduct(straight[k].re, re, other.re)
			set.addProduct(straight[k].im, re, other.im)
			set.addProduct(crossed[k].re, im, other.im)
			set.addProduct(crossed[k].im, im, other.re)
		}
		ADDQ(U8(set.quads()), product)
		Label("test")
		CMPQ(product, end)
		JLT(LabelRef("product"))

		var totals [2]pairOf
		for k := range totals {
			totals[k] = pairOf{set.sub(straight[k].re, crossed[k].re), set.add(straight[k].im, crossed[k].im)}
		}
		to := entry(field(sums, unsafe.Offsetof(productSum.Entry)), MOVLQZX)
		if set.wide {
			pairOf{set.add(totals[0].re, totals[1].re), set.add(totals[0].im, totals[1].im)}.store(to)
		} else {
			totals[0].store(to)
			totals[1].store(to.Offset(32))
		}
		ADDQ(U8(unsafe.Sizeof(productSum)), sums.Base)
	})
	finish()
}
