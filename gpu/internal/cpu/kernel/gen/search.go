package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

var search kernel.Search

// searchLoop is what the two list kernels share.
type searchLoop struct {
	isa
	args        Mem
	found, left reg.GPVirtual // the next entry, and the candidates left in the run
	slots       Mem
	candidates  [3]Mem
	cluster     [3][kernel.Cluster]Op
	reach2      vec
}

func beginSearch(name string, wide bool) *searchLoop {
	s := &searchLoop{isa: isa{wide: wide, double: true}, args: function(name, "Search", " int"), left: GP64()}
	s.found = load(field(s.args, unsafe.Offsetof(search.Found)))
	s.reach2 = s.broadcast(field(s.args, unsafe.Offsetof(search.Reach2)))
	at := GP64()
	s.slots = Mem{Base: load(field(s.args, unsafe.Offsetof(search.Slots))), Index: at, Scale: 4}
	stack := AllocLocal(3 * kernel.Cluster * 32)
	for axis, offset := range []uintptr{unsafe.Offsetof(search.X), unsafe.Offsetof(search.Y), unsafe.Offsetof(search.Z)} {
		s.candidates[axis] = Mem{Base: load(field(s.args, offset)), Index: at, Scale: 8}
		for lane := range kernel.Cluster {
			index := axis*kernel.Cluster + lane
			s.cluster[axis][lane] = s.broadcast(field(s.args, unsafe.Offsetof(search.Cluster)).Offset(8 * index))
			if !wide {
				VMOVUPD(s.cluster[axis][lane], stack.Offset(32*index))
				s.cluster[axis][lane] = stack.Offset(32 * index)
			}
		}
	}
	return s
}

// eachVector emits the loops. body stores the entries that it finds, and returns their lanes as bits.
func (s *searchLoop) eachVector(body func(distance2 func(lane int) vec) reg.GPVirtual) {
	runs := field(s.args, unsafe.Offsetof(search.Runs))
	run, at, width := Mem{Base: load(runs)}, s.slots.Index, U8(4*s.quads())
	repeat("run", load(length(runs)), func() {
		MOVLQZX(run, at)
		MOVLQZX(run.Offset(4), s.left)
		SUBQ(at, s.left)
		Label("vector")
		x := [3]vec{s.copy(s.candidates[0]), s.copy(s.candidates[1]), s.copy(s.candidates[2])}
		kept := body(func(lane int) vec {
			d := s.sub(x[0], s.cluster[0][lane])
			r2 := s.mul(d, d)
			for axis := 1; axis < 3; axis++ {
				d = s.sub(x[axis], s.cluster[axis][lane])
				s.addProduct(r2, d, d)
			}
			return r2
		})
		POPCNTQ(kept, kept)
		LEAQ(Mem{Base: s.found, Index: kept, Scale: 4}, s.found)
		ADDQ(width, at)
		SUBQ(width, s.left)
		JGT(LabelRef("vector"))
		ADDQ(U8(unsafe.Sizeof(kernel.Run{})), run.Base)
	})
	SUBQ(field(s.args, unsafe.Offsetof(search.Found)), s.found)
	SHRQ(U8(2), s.found)
	Store(s.found, ReturnIndex(0))
	finish()
}

// inRun returns a bit for each lane that is still inside the run.
func (s *searchLoop) inRun() reg.GPVirtual {
	count, lanes := GP64(), GP64()
	MOVQ(U32(4*s.quads()), count)
	CMPQ(s.left, count)
	CMOVQLT(s.left, count)
	MOVQ(U32(0xff), lanes)
	BZHIQ(count, lanes, lanes)
	return lanes
}

func integerConstant(value int, broadcast instruction) vec {
	bits, lane, all := GP64(), XMM(), YMM()
	MOVQ(U32(value), bits)
	VMOVQ(bits, lane)
	broadcast(lane, all)
	return all
}

const lessOrEqual = U8(0x12)

func searchAVX512() {
	s, half := beginSearch("searchAVX512", true), isa{}
	first := half.apply(VPBROADCASTD, field(s.args, unsafe.Offsetof(search.First)))
	var laneBits [kernel.Cluster]vec
	for lane := range laneBits {
		laneBits[lane] = integerConstant(1<<lane, VPBROADCASTD)
	}
	s.eachVector(func(distance2 func(int) vec) reg.GPVirtual {
		slots, pairs := half.copy(s.slots), half.zero()
		for lane, bit := range laneBits {
			within := K()
			VCMPPD(lessOrEqual, s.reach2, distance2(lane), within)
			VPORD(bit, pairs, within, pairs)
		}
		VPANDND(pairs, half.apply(VPSLLVD, half.apply(VPSUBD, first, slots), laneBits[0]), pairs)
		inRun, paired, kept := K(), K(), GP64()
		KMOVB(s.inRun().As32(), inRun)
		VPTESTMD(pairs, pairs, inRun, paired)
		entries := half.apply(VPORD, pairs, half.apply(VPSLLD, U8(kernel.Cluster), slots))
		VPCOMPRESSD(entries, paired, entries) // straight to memory is far slower on some processors
		VMOVUPS(entries, Mem{Base: s.found})
		KMOVB(paired, kept.As32())
		return kept
	})
}

func searchAVX2() {
	s := beginSearch("searchAVX2", false)
	compactions := table("compactions")
	first := s.apply(VPMOVZXDQ, s.apply(VPBROADCASTD, field(s.args, unsafe.Offsetof(search.First))).AsX())
	one, zero := integerConstant(1, VPBROADCASTQ), s.zero()
	s.eachVector(func(distance2 func(int) vec) reg.GPVirtual {
		slots, pairs := s.apply(VPMOVZXDQ, s.slots), s.zero()
		for lane := kernel.Cluster - 1; lane >= 0; lane-- {
			// A true comparison is −1, so subtracting it sets the new low bit.
			pairs = s.apply(VPSUBQ, s.apply(VCMPPD, lessOrEqual, s.reach2, distance2(lane)), s.apply(VPADDQ, pairs, pairs))
		}
		pairs = s.apply(VANDNPD, pairs, s.apply(VPSLLVQ, s.apply(VPSUBQ, first, slots), one))
		kept, row := GP64(), GP64()
		VMOVMSKPD(s.apply(VPCMPGTQ, zero, pairs), kept.As32())
		ANDQ(s.inRun(), kept)
		IMUL3Q(U8(32), kept, row)
		entries := s.apply(VORPD, pairs, s.apply(VPSLLQ, U8(kernel.Cluster), slots))
		VMOVUPS(s.apply(VPERMD, entries, s.copy(Mem{Base: compactions, Index: row, Scale: 1})).AsX(), Mem{Base: s.found})
		return kept
	})
}

func pack(set isa) {
	const signature = "(found, entries []uint32, masks []uint16)"
	declare("pack"+set.String(), signature)
	TEXT("pack"+set.String(), NOSPLIT, "func"+signature)
	found, groups := Load(Param("found").Base(), GP64()), Load(Param("found").Len(), GP64())
	entries, masks := Load(Param("entries").Base(), GP64()), Load(Param("masks").Base(), GP64())
	SHRQ(U8(2), groups)
	repeat("group", groups, func() {
		words := XMM()
		VMOVUPS(Mem{Base: found}, words)
		VPSRLD(U8(kernel.Cluster), words, words)
		VPSLLD(U8(choose(set.double, 2, 1)), words, words)
		VMOVUPS(words, Mem{Base: entries})
		mask := GP32()
		XORL(mask, mask)
		for entry := kernel.Group - 1; entry >= 0; entry-- {
			pairs := GP32()
			MOVL(Mem{Base: found, Disp: 4 * entry}, pairs)
			ANDL(U8(1<<kernel.Cluster-1), pairs)
			SHLL(U8(kernel.Cluster), mask)
			ORL(pairs, mask)
		}
		MOVW(mask.As16(), Mem{Base: masks})
		ADDQ(U8(4*kernel.Group), found)
		ADDQ(U8(4*kernel.Group), entries)
		ADDQ(U8(2), masks)
	})
	finish()
}
