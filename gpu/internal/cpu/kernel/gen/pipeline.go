package main

import (
	"maps"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

// One vector of pairs is a chain of 60 to 150 cycles, and a processor looks too
// few instructions ahead to overlap enough of them. So the chain is cut into
// stages, and each turn of the loop runs every stage on a different vector.

// value names something that a stage computes.
type value int

const (
	dx value = iota // from the cluster's atom to the neighbour
	dy
	dz
	r2
	inside // listed, and within the cutoff
	// The neighbours as loaded: see fetch.
	fetchedA
	fetchedB
	embedding // the neighbour's F′
	ratio     // σ²/r²
	inverse
	fraction
	distance
)

// lanes holds one vector of pairs' values: in registers, or waiting on the stack.
type lanes struct {
	isa
	values  map[value]Op
	outputs map[value]Op // where the stage will leave values for the next
}

func (l lanes) set(name value, v Op) { l.values[name] = v }

// compute sets a value, in the register where it will wait if it has one.
func (l lanes) compute(name value, op instruction, sources ...Op) {
	result, waits := l.outputs[name].(reg.Register)
	if !waits {
		result = choose[reg.Register](name == inside && l.wide, K(), l.vector())
	}
	op(append(sources, result)...)
	l.set(name, result)
}

func (l lanes) get(name value) vec {
	if slot, waiting := l.values[name].(Mem); waiting {
		l.values[name] = l.copy(slot)
	}
	return l.values[name].(vec)
}

func (l lanes) mask() reg.Register {
	if l.wide {
		return l.values[inside].(reg.Register)
	}
	return l.get(inside)
}

// divideInside sets a value to a/b for the pairs inside the cutoff, and to zero for the others.
func (l lanes) divideInside(name value, a, b vec) {
	if l.wide {
		divide := choose(l.double, VDIVPD_Z, VDIVPS_Z)
		l.compute(name, func(ops ...Op) { divide(b, a, l.mask(), ops[0]) })
	} else {
		l.compute(name, VANDPS, l.mask(), l.div(a, b))
	}
}

// stage is a part of the chain.
type stage struct {
	work func(lanes)
	// leaves is what the next stage gets. With none, it follows at once on the same vector.
	leaves []value
}

// pipeline holds the values that wait between stages.
type pipeline struct {
	*pairLoop
	stages  []stage
	waiting []map[value]Op // after each stage
	after   func()         // if set, completes the sums
}

// newPipeline joins stages. onStack is for when the registers cannot hold what waits.
func (p *pairLoop) newPipeline(onStack bool, stages ...stage) pipeline {
	line := pipeline{pairLoop: p}
	for _, s := range stages {
		if last := len(line.stages) - 1; last >= 0 && line.stages[last].leaves == nil {
			first, second := line.stages[last].work, s.work
			line.stages, s.work = line.stages[:last], func(l lanes) { first(l); second(l) }
		}
		line.stages = append(line.stages, s)
	}
	for _, s := range line.stages {
		waiting := map[value]Op{}
		for _, name := range s.leaves {
			switch {
			case name == inside && p.wide:
				waiting[name] = K()
			case onStack:
				waiting[name] = p.slot()
			default:
				waiting[name] = p.vector()
			}
		}
		line.waiting = append(line.waiting, waiting)
	}
	return line
}

// turn runs some stages from the last down, so that each frees the place that the one before fills.
func (line pipeline) turn(first, last int) {
	for k := min(last, len(line.stages)-1); k >= first; k-- {
		l := lanes{line.isa, map[value]Op{}, line.waiting[k]}
		if k > 0 {
			maps.Copy(l.values, line.waiting[k-1])
		}
		line.stages[k].work(l)
		for _, name := range line.stages[k].leaves {
			if name == inside && line.wide {
				KMOVW(l.mask(), line.waiting[k][name])
			} else {
				VMOVUPS(l.get(name), line.waiting[k][name])
			}
		}
	}
}

// run fills the line, takes a segment's groups through it, and drains it.
func (line pipeline) run(segmentAt Mem) {
	groups, entered := GP64(), 0
	MOVLQZX(field(segmentAt, unsafe.Offsetof(segment.Groups)), groups)
	group := func() {
		for line.entry = 0; line.entry < kernel.Group; line.entry += line.quads() {
			line.turn(0, entered)
			entered++
		}
		PREFETCHT0(Mem{Base: line.entries, Disp: 2048}) // the processor's own stops at each page
		ADDQ(U8(4*kernel.Group), line.entries)
		if !line.ownMasks {
			ADDQ(U8(2), line.masks)
		}
	}
	for filled := 0; entered < len(line.stages)-1; filled++ {
		if filled == kernel.MinGroups {
			panic("a segment may be too short to fill the line")
		}
		group()
		DECQ(groups)
	}
	repeat("group", groups, group)

	line.toLastHalf = GP64()
	MOVLQZX(field(segmentAt, unsafe.Offsetof(segment.Shared)), groups)
	IMUL3Q(U8(4*kernel.Group), groups, line.toLastHalf)
	repeat("shared", groups, group)
	ADDQ(line.toLastHalf, line.entries)
	for first := 1; first < len(line.stages); first++ {
		line.turn(first, len(line.stages))
	}
	if line.after != nil {
		line.after()
	}
}
