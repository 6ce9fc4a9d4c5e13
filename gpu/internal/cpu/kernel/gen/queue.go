package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// queue is for kernels that spend far more on a pair than on finding it, when half of the
// lanes are outside the cutoff. A segment takes three loops: one queues the pairs that are
// inside, one works through the queue, and one hands the results back to the pairs' lanes.
type queue struct {
	*pairLoop
	queued   []value // a column each, after that of the pairs' lanes
	spare    int     // further columns, for results
	recorded []value // stay in their lanes until the third loop
	end      Mem     // of the first column
	record   Mem     // the present vector's
}

// A record starts with the vector's mask, and where its pairs are in the queue.
const recordedMask, recordedPlace = 0, 8

// lead is how many vectors the second loop's first stage is ahead of its last.
const lead = 2

func beginQueue(set isa, name string, tally device.Tally, queued, recorded []value, spare int) *queue {
	q := &queue{pairLoop: &pairLoop{isa: set}, queued: queued, recorded: recorded, spare: spare}
	q.pairLoop = beginPairs(set, name, tally, q.firstRecord()+q.vectors()*q.recordBytes())
	return q
}

func (q *queue) vectors() int     { return kernel.MaxGroups * kernel.Group / q.quads() }
func (q *queue) columnBytes() int { return (q.vectors() + lead + 1) * q.bytes() }
func (q *queue) firstRecord() int { return (1 + len(q.queued) + q.spare) * q.columnBytes() }
func (q *queue) recordBytes() int { return (1 + len(q.recorded)) * q.bytes() }

// column returns where a queued value is, for a place in the first column.
func (q *queue) column(place Mem, k int) Mem { return place.Offset((1 + k) * q.columnBytes()) }

func (q *queue) scratch(offset int) Mem {
	address := Mem{Base: GP64()}
	LEAQ(q.stack.Offset(stackBytes+offset), address.Base)
	return address
}

// fill returns the first loop. Then rest runs, and must call workThrough and handBack.
func (q *queue) fill(rest func()) pipeline {
	q.end, q.record = q.scratch(0), q.scratch(q.firstRecord())
	numbers := q.copy(Mem{Base: table("laneNumbers")})
	measure := func(l lanes) {
		q.measure(l)
		if slices.Contains(q.queued, embedding) {
			l.set(embedding, q.component(l, 3))
		}
	}
	add := func(l lanes) {
		var order vec
		bits := GP64()
		if q.wide {
			choose(q.double, KMOVB, KMOVW)(l.mask(), bits.As32())
			order = q.compress(numbers, l.mask())
		} else {
			VMOVMSKPS(l.mask(), bits.As32()) // a float64 counts as two lanes
			SHLL(U8(5), bits.As32())
			order = q.copy(Mem{Base: table("compactions"), Index: bits, Scale: 1})
		}
		MOVL(bits.As32(), q.record.Offset(recordedMask))
		MOVQ(q.end.Base, q.record.Offset(recordedPlace))
		for k, name := range q.recorded {
			VMOVUPS(l.get(name), q.record.Offset((1+k)*q.bytes()))
		}
		ADDQ(U32(q.recordBytes()), q.record.Base)
		VMOVUPS(order, q.end)
		for k, name := range q.queued {
			VMOVUPS(q.apply(VPERMD, l.get(name), order), q.column(q.end, k))
		}
		POPCNTL(bits.As32(), bits.As32())
		LEAQ(q.end.Idx(bits, q.bytesForAMaskBit()), q.end.Base)
	}
	measured := slices.Compact(slices.Sorted(slices.Values(slices.Concat([]value{inside}, q.queued, q.recorded))))
	line := q.newPipeline(false, stage{q.fetch, choose(q.wide, []value{fetchedA, fetchedB, inside}, nil)},
		stage{measure, measured}, stage{add, nil})
	line.after = rest
	return line
}

// queueStage is a stage of the second loop. It is given its vector's place in the first column.
type queueStage struct {
	work   func(l lanes, place Mem)
	leaves []value
}

// workThrough runs stages that leave their results in the columns. They run on past the end, over padding.
func (q *queue) workThrough(padding Op, stages [lead + 1]queueStage) {
	VMOVUPS(q.copy(Mem{Base: table("laneNumbers")}), q.end)
	for vector := range lead + 1 {
		for k := range q.queued {
			VMOVUPS(q.inRegister(padding), q.column(q.end, k).Offset(vector*q.bytes()))
		}
	}
	place := q.scratch(0)
	var placed []stage
	for k, s := range stages {
		placed = append(placed, stage{func(l lanes) { s.work(l, place.Offset(-k*q.bytes())) }, s.leaves})
	}
	line := q.newPipeline(false, placed...)
	ADDQ(U32(lead*q.bytes()), q.end.Base)
	for last := range lead + 1 {
		if last == lead {
			Label("queued")
		}
		line.turn(0, last)
		ADDQ(U8(q.bytes()), place.Base)
	}
	CMPQ(place.Base, q.end.Base)
	JB(LabelRef("queued"))
	SUBQ(U32(lead*q.bytes()), q.end.Base)
}

// bytesForAMaskBit is for a recorded mask, in which AVX2 has two bits for a float64.
func (s isa) bytesForAMaskBit() uint8 { return uint8(choose(s.wide, s.laneBytes(), 4)) }

// spreading returns what loads queued values into the lanes of a recorded mask. The other lanes get zero.
func (s isa) spreading(bits reg.GPVirtual) func(from Mem) vec {
	if s.wide {
		mask := K()
		KMOVW(bits.As32(), mask)
		return func(from Mem) vec {
			v := s.copy(from)
			choose(s.double, VEXPANDPD_Z, VEXPANDPS_Z)(v, mask, v)
			return v
		}
	}
	order := s.copy(Mem{Base: table("expansions"), Index: bits, Scale: 1})
	mask := s.copy(Mem{Base: table("laneMasks32"), Index: bits, Scale: 1})
	return func(from Mem) vec { return s.apply(VANDPS, mask, s.apply(VPERMD, from, order)) }
}

// handBack gives work each vector's record and its values, and any column in its lanes.
func (q *queue) handBack(work func(l lanes, record Mem, column func(k int) vec)) {
	record := q.scratch(q.firstRecord())
	Label("recorded")
	l := lanes{isa: q.isa, values: map[value]Op{}}
	for k, name := range q.recorded {
		l.set(name, record.Offset((1+k)*q.bytes()))
	}
	place, bits := Mem{Base: load(record.Offset(recordedPlace))}, GP64()
	MOVL(record.Offset(recordedMask), bits.As32())
	spread := q.spreading(bits)
	work(l, record, func(k int) vec { return spread(q.column(place, k)) })
	ADDQ(U32(q.recordBytes()), record.Base)
	CMPQ(record.Base, q.record.Base)
	JB(LabelRef("recorded"))
}
