package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// tables looks up EAM's rows for the queued pairs, whose r² is in column 0.
type tables struct {
	*queue
	rows                reg.GPVirtual
	perDr, lastRow, one Op
	wholeBias           Op // adding it leaves a whole float64's value in its low bits
}

func newTables(q *queue) *tables {
	return &tables{
		queue: q, one: q.hold(q.constant(1)), wholeBias: q.hold(q.constant(0x1p52)),
		perDr:   q.hold(q.broadcast(field(q.args, unsafe.Offsetof(pairs.PerDr)))),
		lastRow: q.hold(q.broadcast(field(q.args, unsafe.Offsetof(pairs.LastRow)))),
	}
}

// lookup is one tabulated function in a segment.
type lookup struct {
	first   Op  // each lane's first row
	indexes Mem // the rows that locate has left for cubic
}

func (t *tables) lookups(firstRows ...uintptr) (functions []lookup) {
	t.rows = load(field(t.args, unsafe.Offsetof(pairs.Rows)))
	for _, offset := range firstRows {
		functions = append(functions, lookup{t.hold(t.inWords(t.firstRows(offset))), t.slot()})
	}
	return functions
}

func (t *tables) root(l lanes, place Mem) {
	l.compute(distance, t.pick(VSQRTPS, VSQRTPD), t.copy(t.column(place, 0)))
}

// locate finds the distance's row in each function, and its fraction of that row.
func (t *tables) locate(l lanes, place Mem, functions []lookup) {
	const towardsZero = U8(0b1011)
	position := t.mul(l.get(distance), t.perDr)
	var row, whole vec
	limited := t.min(position, t.lastRow)
	if t.double {
		whole = t.vector()
		if t.wide {
			VRNDSCALEPD(towardsZero, limited, whole)
		} else {
			VROUNDPD(towardsZero, limited, whole)
		}
		row = t.add(whole, t.wholeBias)
	} else {
		row = t.apply(VCVTTPS2DQ, limited)
		whole = t.apply(VCVTDQ2PS, row)
	}
	l.compute(fraction, t.pick(VMINPS, VMINPD), t.one, t.sub(position, whole))
	words, order := t.inWords(row), t.copy(place)
	for _, f := range functions {
		VMOVUPS(t.apply(VPADDD, words, t.apply(VPERMD, f.first, order)), f.indexes)
	}
}

// cubic evaluates a function, and its slope per interval.
func (t *tables) cubic(f lookup, l lanes) (value, slope vec) {
	c, x := t.horner(t.rows, f.indexes, l), l.get(fraction)
	t.mulAdd(c[0], x, c[1])
	t.mulAdd(c[0], x, c[2])
	return c[3], c[0]
}

func density(set isa) {
	t := newTables(beginQueue(set, "density", device.NoTally, []value{r2}, nil))
	t.eachSegment(func() pipeline {
		return t.fill(func() {
			incoming := t.lookups(unsafe.Offsetof(terms.Incoming))
			t.workThrough(t.one, [...]queueStage{
				{t.root, []value{distance}},
				{func(l lanes, place Mem) { t.locate(l, place, incoming) }, []value{fraction}},
				{
					func(l lanes, place Mem) {
						VMOVUPS(t.horner(t.rows, incoming[0].indexes, l)[3], t.column(place, 0))
					},
					nil,
				},
			})
			t.scalar = t.zero()
			t.handBack(func(_ lanes, column func(int) vec) { t.addScalar(column(0)) })
		})
	})
}

func embeddedAtom(set isa, name string, tally device.Tally) {
	recorded := []value{dx, dy, dz}
	if tally != device.NoTally {
		recorded = append(recorded, r2)
	}
	t := newTables(beginQueue(set, name, tally, []value{r2, embedding}, recorded))
	perQuantum := t.hold(t.broadcast(field(t.args, unsafe.Offsetof(pairs.PerQuantum))))
	t.eachSegment(func() pipeline {
		return t.fill(func() {
			functions := t.lookups(unsafe.Offsetof(terms.Incoming),
				unsafe.Offsetof(terms.Outgoing), unsafe.Offsetof(terms.RPhi))
			locate := func(l lanes, place Mem) {
				t.locate(l, place, functions)
				l.compute(inverse, t.pick(VDIVPS, VDIVPD), l.get(distance), t.inRegister(t.one))
			}
			t.workThrough(t.one, [...]queueStage{
				{t.root, []value{distance}},
				{locate, []value{fraction, inverse}},
				{func(l lanes, place Mem) { t.force(l, place, functions, perQuantum) }, nil},
			})
			t.startForces()
			t.handBack(func(l lanes, column func(int) vec) {
				g := column(0)
				t.addForce(l, g)
				if tally != device.NoTally {
					t.addScalar(column(1))
					t.accumulate(t.virial[0], g, l.get(r2))
				}
			})
		})
	})
}

// force puts g in the place of r² and, for a tally, φ in that of the neighbour's F′.
func (t *tables) force(l lanes, place Mem, functions []lookup, perQuantum Op) {
	incoming, outgoing, rPhi := functions[0], functions[1], functions[2]
	_, densitySlope := t.cubic(incoming, l)
	slope := t.mul(densitySlope, t.apply(VPERMD, t.own[3], t.copy(place)))
	CMPB(field(t.terms, unsafe.Offsetof(terms.Symmetric)), U8(0))
	JNE(LabelRef("symmetric"))
	_, outgoingSlope := t.cubic(outgoing, l)
	VMOVUPS(outgoingSlope, densitySlope)
	Label("symmetric")
	t.addProduct(slope, densitySlope, t.column(place, 1))
	value, valueSlope := t.cubic(rPhi, l)

	perLength := t.mul(l.get(inverse), perQuantum)
	phi := t.mul(value, perLength)
	t.addProduct(slope, valueSlope, perLength)
	g := t.mul(phi, l.get(inverse))
	t.pick(VFNMADD231PS, VFNMADD231PD)(t.perDr, slope, g)
	VMOVUPS(t.mul(g, l.get(inverse)), t.column(place, 0))
	if t.tally != device.NoTally {
		VMOVUPS(phi, t.column(place, 1))
	}
}
