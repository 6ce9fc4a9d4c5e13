package main

import (
	"math"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

var search kernel.Search

// listSearch walks the runs in one loop, since a branch for each run would often be mispredicted.
func listSearch(s isa) {
	args, width := function("search"+s.instructions(), "Search", " int"), 4*s.quads()
	argument := func(offset uintptr) Mem { return field(args, offset) }
	at, end, found := GP64(), GP64(), load(argument(unsafe.Offsetof(search.Found)))
	array := func(offset uintptr) Mem { return Mem{Base: load(argument(offset)), Index: at, Scale: 4} }
	candidates := [3]Mem{
		array(unsafe.Offsetof(search.X)), array(unsafe.Offsetof(search.Y)), array(unsafe.Offsetof(search.Z)),
	}
	allSlots, run := array(unsafe.Offsetof(search.Slots)), Mem{Base: load(argument(unsafe.Offsetof(search.Runs)))}
	runsEnd := load(length(argument(unsafe.Offsetof(search.Runs))))
	LEAQ(Mem{Base: run.Base, Index: runsEnd, Scale: 8}, runsEnd)

	var cluster [3 * kernel.Cluster]Op
	stack := AllocLocal(len(cluster) * 32)
	for k := range cluster {
		cluster[k] = s.apply(VBROADCASTSS, argument(unsafe.Offsetof(search.Cluster)).Offset(4*k))
		if !s.wide {
			VMOVUPS(cluster[k], stack.Offset(32*k))
			cluster[k] = stack.Offset(32 * k)
		}
	}
	minusReach2 := s.sub(s.zero(), s.apply(VBROADCASTSS, argument(unsafe.Offsetof(search.Reach2))))
	first := s.apply(VPBROADCASTD, argument(unsafe.Offsetof(search.First)))
	one := s.constant(math.SmallestNonzeroFloat32)
	laneBits, nearest := s.constant((1<<kernel.Cluster-1)*math.SmallestNonzeroFloat32), s.copy(minusReach2)

	MOVLQZX(run, at)
	MOVLQZX(run.Offset(4), end)
	Label("vector")
	x, slots := [3]vec{s.copy(candidates[0]), s.copy(candidates[1]), s.copy(candidates[2])}, s.copy(allSlots)
	entries := slots
	for lane := kernel.Cluster - 1; lane >= 0; lane-- {
		excess := s.sub(x[0], cluster[lane])
		s.mulAdd(excess, excess, minusReach2)
		for axis := 1; axis < 3; axis++ {
			d := s.sub(x[axis], cluster[axis*kernel.Cluster+lane])
			s.addProduct(excess, d, d)
		}
		// As integers, the least of some floats is the negative one nearest zero.
		VPMINSD(excess, nearest, nearest)
		// The sign, spread over the lane, is −1: subtracting it sets the new low bit.
		entries = s.apply(VPSUBD, s.apply(VPSRAD, U8(31), excess), s.apply(VPADDD, entries, entries))
	}
	self := s.apply(VPSLLVD, s.apply(VPSUBD, first, slots), one)
	entries = s.apply(VANDNPS, entries, s.apply(VANDPS, laneBits, self))

	left, inRun, kept := load(end), GP64(), GP64()
	SUBQ(at, left)
	MOVQ(U32(width), inRun)
	CMPQ(left, inRun)
	CMOVQGT(inRun, left)
	MOVQ(U32(0xffff), inRun)
	BZHIQ(left, inRun, inRun)
	if s.wide {
		paired := K()
		KMOVW(inRun.As32(), paired)
		VPTESTMD(laneBits, entries, paired, paired)
		VPCOMPRESSD(entries, paired, entries) // straight to memory is far slower on some processors
		KMOVW(paired, kept.As32())
	} else {
		VMOVMSKPS(s.apply(VPCMPGTD, s.zero(), s.apply(VANDPS, laneBits, entries)), kept.As32())
		ANDQ(inRun, kept)
		IMUL3Q(U8(32), kept, left)
		VPERMD(entries, s.copy(Mem{Base: table("compactions"), Index: left, Scale: 1}), entries)
	}
	VMOVUPS(entries, Mem{Base: found})
	POPCNTQ(kept, kept)
	LEAQ(Mem{Base: found, Index: kept, Scale: 4}, found)

	next := GP64()
	ADDQ(U8(width), at)
	CMPQ(at, end)
	MOVLQZX(run.Offset(8), next)
	CMOVQGE(next, at)
	MOVLQZX(run.Offset(12), next)
	CMOVQGE(next, end)
	LEAQ(run.Offset(8), next)
	CMOVQGE(next, run.Base)
	CMPQ(run.Base, runsEnd)
	JB(LabelRef("vector"))

	doubtful, anyDoubt := s.sub(s.zero(), s.apply(VBROADCASTSS, argument(unsafe.Offsetof(search.Doubt)))), GP32()
	if s.wide {
		lanes := K()
		VPCMPGTD(nearest, doubtful, lanes)
		KMOVW(lanes, anyDoubt)
	} else {
		VMOVMSKPS(s.apply(VPCMPGTD, nearest, doubtful), anyDoubt)
	}
	TESTL(anyDoubt, anyDoubt)
	SETNE(argument(unsafe.Offsetof(search.Doubtful)))
	SUBQ(argument(unsafe.Offsetof(search.Found)), found)
	SHRQ(U8(2), found)
	Store(found, ReturnIndex(0))
	finish()
}
