package main

import (
	"math"
	"math/bits"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

func sift(s isa) {
	var a kernel.Sift
	args := function("sift"+s.instructions(), "Sift", "")
	found := Mem{Base: load(field(args, unsafe.Offsetof(a.Found)))}
	vectors := load(length(field(args, unsafe.Offsetof(a.Found))))
	heap := func(k int) Mem { return field(args, unsafe.Offsetof(a.Heaps)+uintptr(k)*unsafe.Sizeof(a.Found)) }
	ends := [3]Mem{{Base: load(heap(0))}, {Base: load(heap(1))}, {Base: load(heap(2))}}
	halves := [2]vec{s.constant(0b0011 * math.SmallestNonzeroFloat32), s.constant(0b1100 * math.SmallestNonzeroFloat32)}
	compactions, zero := table("compactions"), s.zero()
	SHRQ(U8(bits.TrailingZeros(uint(s.bytes()/4))), vectors)
	repeat("vector", vectors, func() {
		entries, chosen := s.copy(found), [3]reg.GPVirtual{GP64(), GP64(), GP64()}
		if s.wide {
			masks := [3]reg.OpmaskVirtual{K(), K(), K()}
			VPTESTMD(halves[0], entries, masks[0])
			VPTESTMD(halves[1], entries, masks[1])
			KANDW(masks[0], masks[1], masks[2])
			KXORW(masks[2], masks[0], masks[0])
			KXORW(masks[2], masks[1], masks[1])
			for k, mask := range masks {
				VMOVUPS(s.compress(entries, mask), ends[k])
				KMOVW(mask, chosen[k].As32())
			}
		} else {
			for k, half := range halves {
				VMOVMSKPS(s.apply(VPCMPGTD, zero, s.apply(VANDPS, half, entries)), chosen[k].As32())
			}
			MOVQ(chosen[0], chosen[2])
			ANDQ(chosen[1], chosen[2])
			XORQ(chosen[2], chosen[0])
			XORQ(chosen[2], chosen[1])
			for k, lanes := range chosen {
				SHLQ(U8(5), lanes)
				VMOVUPS(s.apply(VPERMD, entries, s.copy(Mem{Base: compactions, Index: lanes, Scale: 1})), ends[k])
			}
		}
		for k, lanes := range chosen {
			POPCNTQ(lanes, lanes)
			LEAQ(ends[k].Idx(lanes, 4), ends[k].Base)
		}
		ADDQ(U8(s.bytes()), found.Base)
	})
	for k, end := range ends {
		SUBQ(heap(k), end.Base)
		SHRQ(U8(2), end.Base)
		MOVQ(end.Base, length(heap(k)))
	}
	finish()
}

func pack(set isa) {
	const signature = "(found, entries []uint32, masks []uint16)"
	declare("pack"+set.String(), signature)
	TEXT("pack"+set.String(), NOSPLIT, "func"+signature)
	found, groups := Load(Param("found").Base(), GP64()), Load(Param("found").Len(), GP64())
	entries, masks := Load(Param("entries").Base(), GP64()), Load(Param("masks").Base(), GP64())
	pairBits := load(U64((1<<kernel.Cluster - 1) * (1<<32 + 1)))
	SHRQ(U8(2), groups)
	repeat("group", groups, func() {
		words := XMM()
		VMOVUPS(Mem{Base: found}, words)
		VPSRLD(U8(kernel.Cluster), words, words)
		VPSLLD(U8(choose(set.double, 2, 1)), words, words)
		VMOVUPS(words, Mem{Base: entries})
		// Two entries in each word: gather their bits at 0, 8, 32 and 40, and fold the upper half in at 4.
		mask, more := load(Mem{Base: found}), load(Mem{Base: found, Disp: 8})
		ANDQ(pairBits, mask)
		ANDQ(pairBits, more)
		SHLQ(U8(8), more)
		ORQ(more, mask)
		RORXQ(U8(32-kernel.Cluster), mask, more)
		ORL(more.As32(), mask.As32())
		ORW(mask.As16(), Mem{Base: masks})
		ADDQ(U8(4*kernel.Group), found)
		ADDQ(U8(4*kernel.Group), entries)
		ADDQ(U8(2), masks)
	})
	finish()
}

func widen(s isa) {
	var short kernel.Short
	declare("widen"+s.String(), "(short *Short, entries []uint32)")
	TEXT("widen"+s.String(), NOSPLIT, "func(short *byte, entries []uint32)")
	args := Mem{Base: Load(Param("short"), GP64())}
	entries := Mem{Base: Load(Param("entries").Base(), GP64())}
	width := s.bytes() / 4
	from := Mem{Base: load(field(args, unsafe.Offsetof(short.Entries)))}
	vectors := load(length(field(args, unsafe.Offsetof(short.Entries))))
	gaps := field(args, unsafe.Offsetof(short.Gaps))
	lower, upper := s.copy(gaps), s.copy(gaps.Offset(64-s.bytes()))
	ADDQ(U8(width-1), vectors)
	SHRQ(U8(bits.TrailingZeros(uint(width))), vectors)
	repeat("vector", vectors, func() {
		narrow := s.apply(VPMOVZXWD, from)
		page := s.apply(VPSRLD, U8(kernel.PageBits), narrow)
		gap := s.apply(VPERMD, lower, page)
		if !s.wide {
			VBLENDVPS(s.apply(VPSLLD, U8(16), narrow), s.apply(VPERMD, upper, page), gap, gap)
		}
		VMOVUPS(s.inWords(s.apply(VPADDD, gap, narrow)), entries)
		ADDQ(U8(2*width), from.Base)
		ADDQ(U8(4*width), entries.Base)
	})
	finish()
}
