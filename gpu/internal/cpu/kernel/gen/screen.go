package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

// screen takes four neighbours at a time. It is bound by its loads, which wider vectors do not help.
func screen() {
	var a kernel.Screen
	s, args := doubles, function("screenAVX2", "Screen", "")
	array := func(list, member uintptr) Mem { return Mem{Base: load(field(args, list+member))} }
	starts, slots := unsafe.Offsetof(a.Listed.Starts), unsafe.Offsetof(a.Listed.Slots)
	listedStarts, listed := array(unsafe.Offsetof(a.Listed), starts), array(unsafe.Offsetof(a.Listed), slots)
	keptStarts, kept := array(unsafe.Offsetof(a.Kept), starts), array(unsafe.Offsetof(a.Kept), slots)
	x, own := Mem{Base: load(field(args, unsafe.Offsetof(a.X)))}, Mem{Base: load(field(args, unsafe.Offsetof(a.First)))}
	IMUL3Q(U8(24), own.Base, own.Base)
	ADDQ(x.Base, own.Base)
	cutoff2, compactions := s.broadcast(field(args, unsafe.Offsetof(a.Cutoff2))), table("compactions")
	atoms, count := load(length(field(args, unsafe.Offsetof(a.Listed)+starts))), load(U32(0))
	DECQ(atoms)
	MOVL(U32(0), keptStarts)
	repeat("atom", atoms, func() {
		centre := [3]vec{s.broadcast(own), s.broadcast(own.Offset(8)), s.broadcast(own.Offset(16))}
		at, left := GP64(), GP64()
		MOVL(listedStarts, at.As32())
		MOVL(listedStarts.Offset(4), left.As32())
		SUBQ(at, left)
		JZ(LabelRef("screened"))
		Label("four")
		var xy, z [2]vec // of the even neighbours, and the odd ones
		for k := range 4 {
			words := GP64()
			MOVL(listed.Offset(4*k).Idx(at, 4), words.As32())
			LEAQ(Mem{Base: words, Index: words, Scale: 2}, words)
			if k < 2 {
				xy[k], z[k] = s.undefined(), s.undefined()
				VMOVUPD(x.Idx(words, 8), xy[k].AsX())
				VMOVUPD(x.Offset(16).Idx(words, 8), z[k].AsX())
			} else {
				s.insertUpper(x.Idx(words, 8), xy[k-2])
				s.insertUpper(x.Offset(16).Idx(words, 8), z[k-2])
			}
		}
		square := func(axis int, unpack instruction, from [2]vec) vec {
			d := s.sub(s.apply(unpack, from[1], from[0]), centre[axis])
			return s.mul(d, d)
		}
		r2 := s.add(s.add(square(0, VUNPCKLPD, xy), square(1, VUNPCKHPD, xy)), square(2, VUNPCKLPD, z))
		inside, order := GP64(), XMM()
		VMOVMSKPD(s.sub(r2, cutoff2), inside.As32())
		BZHIQ(atMostFour(left), inside, inside)
		row := GP64()
		IMUL3Q(U8(32), inside, row)
		VMOVUPS(listed.Idx(at, 4), order)
		VPERMILPS(Mem{Base: compactions, Index: row, Scale: 1}, order, order)
		VMOVUPS(order, kept.Idx(count, 4))
		POPCNTQ(inside, inside)
		ADDQ(inside, count)
		ADDQ(U8(4), at)
		SUBQ(U8(4), left)
		JG(LabelRef("four"))
		Label("screened")
		ADDQ(U8(4), listedStarts.Base)
		ADDQ(U8(4), keptStarts.Base)
		ADDQ(U8(24), own.Base)
		MOVL(count.As32(), keptStarts)
	})
	finish()
}

// atMostFour is needed because BZHI reads only the low byte of its count.
func atMostFour(count reg.Register) reg.Register {
	least := load(U32(4))
	CMPQ(count, least)
	CMOVQLT(count, least)
	return least
}
