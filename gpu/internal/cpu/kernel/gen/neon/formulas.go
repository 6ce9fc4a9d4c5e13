package main

import (
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
)

func lennardJones(p *pairLoop) (work func(some), after func()) {
	p.startForces()
	sigma2, minusHalf := p.hold(p.quad(unsafe.Offsetof(terms.Sigma2))), p.onStack(both(p.constant(-0.5)))
	work = func(s some) {
		ratio := p.each("AND", p.each("FDIV", p.get(sigma2), s.r2), s.inside)
		squared := p.mul(ratio, ratio)
		fourth := p.mul(squared, squared)
		if p.tally != device.NoTally { // until the end, these hold Σs³ and Σs⁶
			p.addProduct(*p.energy, squared, ratio)
			p.addProduct(p.virial[0], squared, fourth)
		}
		p.addForce(s, p.mul(fourth, p.update(p.fresh(minusHalf), "FMLA", squared, ratio)))
	}
	if p.tally == device.NoTally {
		return work, nil
	}
	count, untallied := p.hold(p.zeros()), work
	work = func(s some) {
		p.change(count, func(v two) { p.update(v, "SUB", v, s.inside) })
		untallied(s)
	}
	return work, func() {
		sum3, sum6 := p.get(*p.energy), p.get(p.virial[0])
		shift := p.mul(p.each("SCVTF", p.get(count)), p.quad(unsafe.Offsetof(terms.Offset)))
		*p.energy = held{two: p.each("FSUB", p.each("FSUB", sum6, sum3), shift)}
		p.virial[0] = held{two: p.mul(p.each("FADD", p.mul(sum3, p.get(minusHalf)), sum6), p.get(sigma2))}
	}
}

// lookup is one tabulated function in a segment: for each atom, the register that has the address of its first row.
type lookup [kernel.Cluster]string

var lookupRegisters = [3]lookup{
	{"R13", "R14", "R15", "R16"}, {"R17", "R19", "R20", "R21"}, {"R22", "R23", "R24", "R25"},
}

// horner returns the partial sums of each lane's cubic, the value last.
func (p *pairLoop) horner(f lookup, rows memory, fraction two) (c [4]two) {
	for k := range fraction {
		var loaded [4]*register
		if p.double {
			p.scalar("LDP %v, (%s, %s)", rows.plus(16*k), temp, secondTemp)
			for lane, row := range []string{temp, secondTemp} {
				p.scalar("ADD %s<<5, %s, %[1]s", row, f[2*k+lane])
				loaded[lane], loaded[2+lane] = p.loadTwo(memory{row, 0})
			}
			for power := range c {
				c[power][k] = p.op(choose(power%2 == 0, "ZIP1", "ZIP2"), loaded[power&2], loaded[power&2+1])
			}
			continue
		}
		for lane := 0; lane < len(loaded); lane += 2 {
			p.scalar("LDPW %v, (%s, %s)", rows.plus(16*k+4*lane), temp, secondTemp)
			loaded[lane], loaded[lane+1] = p.loadIndexed(f[lane], temp), p.loadIndexed(f[lane+1], secondTemp)
		}
		for power, coefficients := range p.transposed(loaded) {
			c[power][k] = coefficients
		}
	}
	for power := range 3 {
		p.update(c[power+1], "FMLA", c[power], fraction)
	}
	return c
}

// tabulated looks the pairs up as potential/table.go describes.
func tabulated(p *pairLoop) (work func(some), after func()) {
	p.startForces()
	var functions [2]lookup
	for k, rows := range []uintptr{unsafe.Offsetof(pairs.Rows), unsafe.Offsetof(pairs.EnergyRows)} {
		start := lookupRegisters[k][0]
		functions[k] = lookup{start, start, start, start}
		p.scalar("MOVD %v, %s", at(args, rows), start)
	}
	digits, constant := choose(p.double, 52, 23), func(r *register) held { return p.hold(both(r)) }
	p.scalar("MOVD %v, %s", at(args, unsafe.Offsetof(pairs.Bits)), secondTemp)
	up := constant(p.repeated(secondTemp))
	p.scalar("SUB $%d, %s", digits, secondTemp)
	down, mantissa := constant(p.repeated(secondTemp)), constant(p.integer(1<<digits-1))
	one, offset := p.onStack(both(p.constant(1))), p.onStack(p.quad(unsafe.Offsetof(terms.Offset)))
	scale, lowest := p.hold(p.quad(unsafe.Offsetof(terms.Scale))), p.hold(p.quad(unsafe.Offsetof(terms.Lowest)))
	base, rows := both(p.load(at(termsAt, unsafe.Offsetof(terms.Base)))), p.reserve(32)
	var half, kept held
	if p.double {
		base = two{p.native("VUXTL V{1}.S2, V{0}.D2", base[0]), p.native("VUXTL2 V{1}.S4, V{0}.D2", base[0])}
		half = constant(p.broadcast(at(args, unsafe.Offsetof(pairs.Half))))
		kept = constant(p.broadcast(at(args, unsafe.Offsetof(pairs.KeptBits))))
	}
	first := p.hold(base)
	return func(s some) {
		u := p.each("FMAX", p.update(p.fresh(offset), "FMLA", s.r2, p.get(scale)), p.get(lowest))
		if p.double {
			u = p.each("AND", p.each("ADD", u, p.get(half)), p.get(kept))
		}
		// A pair outside the cutoff gets the first row, which is zero. A row's number is 32 bits in both precisions.
		row := p.each("USHL", u, p.get(down))
		for k := range row {
			isa{p.code, false}.into(row[k], "ADD", row[k], p.get(first)[k])
		}
		p.storeTwo(p.each("AND", row, s.inside), rows)
		rest := p.update(p.fresh(one), "BIT", p.each("USHL", u, p.get(up)), p.get(mantissa))
		fraction := p.each("FSUB", rest, p.get(one))
		if p.tally != device.NoTally {
			p.addTo(*p.energy, p.horner(functions[1], rows, fraction)[3])
		}
		g := p.horner(functions[0], rows, fraction)[3]
		p.addForce(s, g)
		if p.tally != device.NoTally {
			p.addProduct(p.virial[0], g, s.r2)
		}
	}, nil
}

// tables looks up EAM's rows.
type tables struct {
	*pairLoop
	perDr, lastRow, one held
	rows                memory
}

// newTables gives lookupRegisters the functions that start at some members of the terms.
func newTables(p *pairLoop, firstRows ...uintptr) *tables {
	p.scalar("MOVD %v, %s", at(args, unsafe.Offsetof(pairs.Rows)), secondTemp)
	for k, offset := range firstRows {
		for lane, start := range lookupRegisters[k] {
			p.scalar("MOVW %v, %s; ADD %[2]s<<%d, %s, %s",
				at(termsAt, offset).plus(4*lane), temp, choose(p.double, 5, 4), secondTemp, start)
		}
	}
	return &tables{
		pairLoop: p, perDr: p.hold(both(p.broadcast(at(args, unsafe.Offsetof(pairs.PerDr))))),
		lastRow: p.hold(both(p.broadcast(at(args, unsafe.Offsetof(pairs.LastRow))))),
		one:     p.hold(both(p.constant(1))), rows: p.reserve(32),
	}
}

// locate stores the rows that hold some distances, and returns the fractions of those.
func (t *tables) locate(r two) (fraction two) {
	position := t.mul(r, t.get(t.perDr))
	limited := t.each("FMIN", position, t.get(t.lastRow))
	t.storeTwo(t.each("FCVTZS", limited), t.rows)
	return t.each("FMIN", t.each("FSUB", position, t.each("FRINTZ", limited)), t.get(t.one))
}

// cubic evaluates a function, and its slope per interval.
func (t *tables) cubic(f lookup, fraction two) (value, slope two) {
	c := t.horner(f, t.rows, fraction)
	return c[3], t.update(c[2], "FMLA", t.update(c[1], "FMLA", c[0], fraction), fraction)
}

func density(p *pairLoop) (work func(some), after func()) {
	p.energy = &held{two: p.zeros()}
	t := newTables(p, unsafe.Offsetof(terms.Incoming))
	return func(s some) {
		value := p.horner(lookupRegisters[0], t.rows, t.locate(p.each("FSQRT", s.r2)))[3]
		p.addTo(*p.energy, p.each("AND", value, s.inside))
	}, nil
}

// embeddedAtom evaluates the force and the pair energy in potential/eam.go.
func embeddedAtom(p *pairLoop) (work func(some), after func()) {
	p.startForces()
	t := newTables(p, unsafe.Offsetof(terms.Incoming), unsafe.Offsetof(terms.Outgoing), unsafe.Offsetof(terms.RPhi))
	perQuantum := p.hold(both(p.broadcast(at(args, unsafe.Offsetof(pairs.PerQuantum)))))
	return func(s some) {
		var waiting [3]held // double precision has no registers to spare during the look-ups
		for axis, d := range s.d {
			waiting[axis] = held{two: d}
			if p.double {
				waiting[axis] = p.onStack(d)
			}
		}
		other, r := s.slope(), p.each("FSQRT", s.r2)
		fraction, inverse := t.locate(r), p.each("AND", p.each("FDIV", p.get(t.one), r), s.inside)
		_, densitySlope := t.cubic(lookupRegisters[0], fraction)
		slope, symmetric := p.mul(densitySlope, p.get(p.own[3])), p.newLabel("symmetric")
		p.scalar("MOVBU %v, %s; CBNZ %[2]s, %s", at(termsAt, unsafe.Offsetof(terms.Symmetric)), temp, symmetric)
		_, outgoing := t.cubic(lookupRegisters[1], fraction)
		p.update(densitySlope, "ORR", outgoing, outgoing)
		p.label(symmetric)
		p.update(slope, "FMLA", densitySlope, other)

		rPhi, rPhiSlope := t.cubic(lookupRegisters[2], fraction)
		perLength := p.mul(inverse, p.get(perQuantum))
		phi := p.mul(rPhi, perLength)
		p.update(slope, "FMLA", rPhiSlope, perLength)
		g := p.mul(p.update(p.mul(phi, inverse), "FMLS", slope, p.get(t.perDr)), inverse)
		for axis := range s.d {
			s.d[axis] = p.get(waiting[axis])
		}
		p.addForce(s, g)
		if p.tally != device.NoTally {
			p.addTo(*p.energy, phi)
			p.addProduct(p.virial[0], g, s.r2)
		}
	}, nil
}
