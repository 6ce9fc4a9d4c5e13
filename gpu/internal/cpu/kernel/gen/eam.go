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
	rows                   reg.GPVirtual
	perDr, lastRow, one    Op
	minusPerDr, perQuantum Op
	wholeBias              Op // adding it leaves a whole float64's value in its low bits
}

func newTables(q *queue) *tables {
	perDr := q.broadcast(field(q.args, unsafe.Offsetof(pairs.PerDr)))
	return &tables{
		queue: q, one: q.hold(q.constant(1)), wholeBias: q.hold(q.constant(0x1p52)),
		perDr: q.hold(perDr), minusPerDr: q.hold(q.sub(q.zero(), perDr)),
		perQuantum: q.hold(q.broadcast(field(q.args, unsafe.Offsetof(pairs.PerQuantum)))),
		lastRow:    q.hold(q.broadcast(field(q.args, unsafe.Offsetof(pairs.LastRow)))),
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
	t := newTables(beginQueue(set, "density", device.NoTally, []value{r2}, nil, 0))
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
			t.handBack(func(_ lanes, _ Mem, column func(int) vec) { t.addScalar(column(0)) })
		})
	})
}

func (t *tables) allLookups() []lookup {
	return t.lookups(unsafe.Offsetof(terms.Incoming), unsafe.Offsetof(terms.Outgoing), unsafe.Offsetof(terms.RPhi))
}

// withInverse returns the stages whose last one also has 1/r.
func (t *tables) withInverse(functions []lookup, last func(l lanes, place Mem)) [lead + 1]queueStage {
	locate := func(l lanes, place Mem) {
		t.locate(l, place, functions)
		l.compute(inverse, t.pick(VDIVPS, VDIVPD), l.get(distance), t.inRegister(t.one))
	}
	return [...]queueStage{{t.root, []value{distance}}, {locate, []value{fraction, inverse}}, {last, nil}}
}

// lookedUp is what the tables give for some pairs. Their g is pair + F′ᵢ·incoming + F′ⱼ·outgoing.
type lookedUp struct{ density, phi, pair, incoming, outgoing vec }

func (t *tables) lookUp(l lanes, functions []lookup) (found lookedUp) {
	perStep := t.mul(l.get(inverse), t.minusPerDr)
	var slope vec
	found.density, slope = t.cubic(functions[0], l)
	found.incoming = t.mul(slope, perStep)
	found.outgoing = t.copy(found.incoming)
	CMPB(field(t.terms, unsafe.Offsetof(terms.Symmetric)), U8(0))
	JNE(LabelRef("symmetric"))
	_, slope = t.cubic(functions[1], l)
	VMOVUPS(t.mul(slope, perStep), found.outgoing)
	Label("symmetric")

	rPhi, slope := t.cubic(functions[2], l)
	perLength := t.mul(l.get(inverse), t.perQuantum)
	found.phi = t.mul(rPhi, perLength)
	found.pair = t.mul(t.mul(found.phi, l.get(inverse)), l.get(inverse))
	t.addProduct(found.pair, t.mul(slope, perLength), perStep)
	return found
}

// embeddedForce returns g. Every kernel finds it in this way, so that it cannot matter whether look-ups are kept.
func (p *pairLoop) embeddedForce(found lookedUp, ownSlope, otherSlope Op) vec {
	p.addProduct(found.pair, found.incoming, ownSlope)
	p.addProduct(found.pair, found.outgoing, otherSlope)
	return found.pair
}

func embeddedAtom(set isa, name string, tally device.Tally) {
	recorded := []value{dx, dy, dz}
	if tally != device.NoTally {
		recorded = append(recorded, r2)
	}
	t := newTables(beginQueue(set, name, tally, []value{r2, embedding}, recorded, 0))
	t.eachSegment(func() pipeline {
		return t.fill(func() {
			functions := t.allLookups()
			// g takes the place of r² and, for a tally, φ that of the neighbour's F′.
			t.workThrough(t.one, t.withInverse(functions, func(l lanes, place Mem) {
				found := t.lookUp(l, functions)
				own := t.apply(VPERMD, t.own[3], t.copy(place))
				VMOVUPS(t.embeddedForce(found, own, t.column(place, 1)), t.column(place, 0))
				if tally != device.NoTally {
					VMOVUPS(found.phi, t.column(place, 1))
				}
			}))
			t.startForces()
			t.handBack(func(l lanes, _ Mem, column func(int) vec) {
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
