package main

import (
	"fmt"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

// listSearch takes four candidates at a time. It walks the runs in one loop, since a branch for each run
// would often be mispredicted.
func listSearch() {
	const (
		place, end, found, run, runsEnd = "R5", "R6", "R7", "R8", "R9"
		weights, compactions, left      = "R10", "R12", "R13"
		nextPlace, nextEnd, nextRun     = "R14", "R15", "R16"
	)
	var a kernel.Search
	s, arrays := isa{code: &code{}}, [4]string{"R1", "R2", "R3", "R4"}
	for k, offset := range []uintptr{
		unsafe.Offsetof(a.X), unsafe.Offsetof(a.Y), unsafe.Offsetof(a.Z), unsafe.Offsetof(a.Slots),
	} {
		s.scalar("MOVD %v, %s", at(args, offset), arrays[k])
	}
	s.scalar("LDP %v, (%s, %s); ADD %[3]s<<3, %[2]s, %[3]s", at(args, unsafe.Offsetof(a.Runs)), run, runsEnd)
	s.scalar("MOVD %v, %s", at(args, unsafe.Offsetof(a.Found)), found)
	s.scalar("MOVD $·laneWeights(SB), %s; MOVD $·compactions(SB), %s", weights, compactions)
	word := func(from memory) *register {
		s.scalar("MOVWU %v, %s", from, temp)
		return s.repeated(temp)
	}
	var cluster [3 * kernel.Cluster]*register
	for k := range cluster {
		cluster[k] = word(at(args, unsafe.Offsetof(a.Cluster)).plus(4 * k))
	}
	nearest, minusReach2 := s.op("FNEG", word(at(args, unsafe.Offsetof(a.Reach2)))), s.reserve(16)
	s.store(nearest, minusReach2)
	first, four := word(at(args, unsafe.Offsetof(a.First))), s.integer(kernel.Cluster)
	firstBit, laneBits := s.integer(1<<(32-kernel.Cluster)), s.integer(1<<kernel.Cluster-1)

	s.scalar("LDPW (%s), (%s, %s); MOVD $4, R17", run, place, end)
	s.loop("vector", func(again string) {
		var loaded [4]*register
		for k, array := range arrays {
			s.scalar("ADD %s<<2, %s, %s", place, array, temp)
			loaded[k] = s.load(memory{temp, 0})
		}
		var excess [kernel.Cluster]*register
		for lane := range excess {
			excess[lane] = s.load(minusReach2)
			for axis := range 3 {
				d := s.op("FSUB", loaded[axis], cluster[axis*kernel.Cluster+lane])
				s.into(excess[lane], "FMLA", d, d)
			}
		}
		// As integers, the least of some floats is the negative one nearest zero.
		least := s.op("SMIN", s.op("SMIN", excess[0], excess[1]), s.op("SMIN", excess[2], excess[3]))
		s.into(nearest, "SMIN", nearest, least)
		signs := excess[kernel.Cluster-1]
		for shift := 1; shift < kernel.Cluster; shift++ {
			s.add(fmt.Sprintf("VSRI $%d, V{1}.S4, V{0}.S4", shift), signs, excess[kernel.Cluster-1-shift])
		}
		self := s.op("USHL", firstBit, s.op("UMIN", s.op("SUB", loaded[3], first), four))
		entries := s.native(fmt.Sprintf("VSHL $%d, V{1}.S4, V{0}.S4", kernel.Cluster), loaded[3])
		s.add(fmt.Sprintf("VSRI $%d, V{1}.S4, V{0}.S4", 32-kernel.Cluster), entries, s.op("BIC", signs, self))

		s.scalar("SUB %s, %s, %s; CMP $4, %[3]s; CSEL GT, R17, %[3]s, %[3]s", place, end, left)
		chosen := s.op("ADDV", s.op("AND", s.op("CMTST", entries, laneBits), s.loadIndexed(weights, left)))
		s.add("VMOV V{0}.S[0], "+left, chosen)
		s.scalar("AND $15, %s, %s; LSR $4, %[1]s", left, temp)
		s.store(s.op("TBL", entries, s.loadIndexed(compactions, temp)), memory{found, 0})
		s.scalar("ADD %s<<2, %s", left, found)

		s.scalar("LDPW 8(%s), (%s, %s); ADD $8, %[1]s, %[4]s", run, nextPlace, nextEnd, nextRun)
		s.scalar("ADD $4, %s; CMP %s, %[1]s", place, end)
		for _, pair := range [][2]string{{nextPlace, place}, {nextEnd, end}, {nextRun, run}} {
			s.scalar("CSEL GE, %s, %s, %[2]s", pair[0], pair[1])
		}
		s.scalar("CMP %s, %s; BLO %s", runsEnd, run, again)
	})

	doubtful := s.op("ADDV", s.op("CMGT", s.op("FNEG", word(at(args, unsafe.Offsetof(a.Doubt)))), nearest))
	s.add("VMOV V{0}.S[0], "+temp, doubtful)
	s.scalar("CMP $0, %s; CSET NE, %[1]s; MOVB %[1]s, %v", temp, at(args, unsafe.Offsetof(a.Doubtful)))
	s.scalar("MOVD %v, %s; SUB %[2]s, %s", at(args, unsafe.Offsetof(a.Found)), temp, found)
	s.scalar("LSR $2, %s; MOVD %[1]s, ret+8(FP)", found)
	if !define(s.code, "searchNEON", "Search", " int") {
		panic("the search needs too many registers")
	}
}
