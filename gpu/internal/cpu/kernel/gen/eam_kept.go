package main

import (
	"fmt"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// These two kernels write and read a kernel.Kept.

func (p *pairLoop) keptColumn(k int) Mem {
	return field(p.args, unsafe.Offsetof(pairs.Kept)+unsafe.Offsetof(pairs.Kept.Columns)).Offset(8 * k)
}

func (p *pairLoop) keptMasks() Mem {
	return field(p.args, unsafe.Offsetof(pairs.Kept)+unsafe.Offsetof(pairs.Kept.Masks))
}

// keptAhead is how far the kernels prefetch, since what is kept does not fit in a core's own caches.
const keptAhead = 2048

func densityKeeping(set isa) {
	t := newTables(beginQueue(set, "densityKeeping", device.NoTally, []value{r2}, nil, 3))
	t.eachSegment(func() pipeline {
		return t.fill(func() {
			functions := t.allLookups()
			t.workThrough(t.one, t.withInverse(functions, func(l lanes, place Mem) {
				found := t.lookUp(l, functions)
				for k, v := range []vec{found.density, found.pair, found.incoming, found.outgoing} {
					VMOVUPS(v, t.column(place, k))
				}
			}))
			for k := range 3 {
				t.keepColumn(k)
			}
			t.scalar = t.zero()
			masks := Mem{Base: load(t.keptMasks())}
			t.handBack(func(_ lanes, record Mem, column func(int) vec) {
				t.addScalar(column(0))
				bits := GP64()
				MOVL(record.Offset(recordedMask), bits.As32())
				MOVW(bits.As16(), masks)
				ADDQ(U8(2), masks.Base)
			})
			MOVQ(masks.Base, t.keptMasks())
		})
	})
}

// keepColumn appends one of the queue's, unless it has no place.
func (t *tables) keepColumn(k int) {
	again, done := fmt.Sprint("keep", k), fmt.Sprint("kept", k)
	to, place := load(t.keptColumn(k)), t.scratch(0)
	TESTQ(to, to)
	JZ(LabelRef(done))
	SUBQ(place.Base, to)
	Label(again)
	VMOVUPS(t.copy(t.column(place, 1+k)), place.Idx(to, 1))
	PREFETCHT0(place.Idx(to, 1).Offset(keptAhead))
	ADDQ(U8(t.bytes()), place.Base)
	CMPQ(place.Base, t.end.Base)
	JB(LabelRef(again))
	ADDQ(t.end.Base, to)
	MOVQ(to, t.keptColumn(k))
	Label(done)
}

// keptForces reads two columns or three.
func keptForces(set isa, name string, columns int) {
	p := beginPairs(set, name, device.NoTally, 0)
	p.ownMasks = true
	var kept []Mem
	for k := range columns {
		kept = append(kept, Mem{Base: load(p.keptColumn(k))})
	}
	masks := Mem{Base: load(p.keptMasks())}
	p.eachSegment(func() pipeline {
		p.startForces()
		measure := func(l lanes) {
			p.subtract(l)
			bits := GP64()
			MOVWLZX(masks, bits.As32())
			ADDQ(U8(2), masks.Base)
			spread := p.spreading(bits)
			found := lookedUp{pair: spread(kept[0]), incoming: spread(kept[1])}
			found.outgoing = found.incoming
			if columns == 3 {
				found.outgoing = spread(kept[2])
			}
			l.set(ratio, p.embeddedForce(found, p.own[3], p.component(l, 3)))
			POPCNTL(bits.As32(), bits.As32())
			for _, column := range kept {
				PREFETCHT0(column.Offset(keptAhead))
				LEAQ(column.Idx(bits, p.bytesForAMaskBit()), column.Base)
			}
		}
		return p.newPipeline(false, stage{p.fetch, choose(p.wide, []value{fetchedA, fetchedB}, nil)},
			stage{measure, []value{dx, dy, dz, ratio}}, stage{func(l lanes) { p.addForce(l, l.get(ratio)) }, nil})
	})
}
