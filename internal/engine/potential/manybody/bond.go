// Package manybody has the many-body kernels, written once for both devices. A device hands each atom its bonds, and
// a kernel returns the atom's energy and leaves in each bond the force on that neighbour.
//
// engine/translate writes the whole package in C, so it keeps to structs, pointers, slices, if, counted loops and a
// few functions of package math. Each function returns at most one value. One marked //mdsync:host is left out.
package manybody

import "math"

// Vector is a struct and not an array, so that compilers keep it in registers.
type Vector struct{ X, Y, Z float64 }

func (a Vector) plus(b Vector) Vector   { return Vector{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vector) times(s float64) Vector { return Vector{a.X * s, a.Y * s, a.Z * s} }
func (a Vector) dot(b Vector) float64   { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// Tally is an energy and a virial.
type Tally struct{ Energy, XX, YY, ZZ, XY, XZ, YZ float64 }

// addVirial adds d⊗f.
func (t *Tally) addVirial(d, f Vector) {
	t.XX += d.X * f.X
	t.YY += d.Y * f.Y
	t.ZZ += d.Z * f.Z
	t.XY += d.X * f.Y
	t.XZ += d.X * f.Z
	t.YZ += d.Y * f.Z
}

// Centre is the atom whose bonds they are.
type Centre struct {
	Element, Elements int32
	// Sharing asks for each bond's Share.
	Sharing bool
}

// Bond joins the centre to one neighbour.
//
//mdsync:interleaved
type Bond struct {
	Element    int32
	Reversed   int32 // 1 or 0: see that function
	Slot       int32
	Unit       Vector // towards the neighbour
	R, Inverse float64

	Force Vector // on the neighbour. The centre gets the opposite
	// Pull is dE/dr of a plain pair term, which each end finds for itself. It can be far larger than a Force may.
	Pull float64
	// Share is the part of the centre's energy and virial that LAMMPS books to the neighbour.
	Share Tally

	// What a kernel may keep between its loops.
	radial  radial
	angular angular
	Point   Point
}

// Begin places a bond, by the vector to the neighbour and its square.
func (b *Bond) Begin(d Vector, r2 float64, sharing bool) {
	b.R = math.Sqrt(r2)
	b.Inverse = 1 / b.R
	b.Unit = d.times(b.Inverse)
	b.Force = Vector{0, 0, 0}
	b.Pull = 0
	if sharing {
		b.Share = Tally{0, 0, 0, 0, 0, 0, 0}
	}
}

// Place begins some bonds whose Unit is still the whole vector to the neighbour.
func Place(centre Centre, bonds []Bond) {
	for j := range len(bonds) {
		b := &bonds[j]
		b.Begin(b.Unit, b.Unit.dot(b.Unit), centre.Sharing)
	}
}

// push adds a term of the centre and this neighbour alone. They share it evenly.
func (b *Bond) push(energy float64, force Vector, sharing bool) {
	b.Force = b.Force.plus(force)
	if sharing {
		b.Share.Energy += 0.5 * energy
		b.Share.addVirial(b.Unit.times(0.5*b.R), force)
	}
}

// angular is a term of the centre and two neighbours: its slopes by their distances, and by the cosine between them.
type angular struct{ cosine, byCosine, byFirst, bySecond float64 }

// bend adds such a term, which the three share evenly.
func bend(j, k *Bond, energy float64, a angular, sharing bool) {
	turnJ, turnK := a.byCosine*j.Inverse, a.byCosine*k.Inverse
	onJ := j.Unit.times(turnJ*a.cosine - a.byFirst).plus(k.Unit.times(-turnJ))
	onK := k.Unit.times(turnK*a.cosine - a.bySecond).plus(j.Unit.times(-turnK))
	j.Force = j.Force.plus(onJ)
	k.Force = k.Force.plus(onK)
	if sharing {
		thirdJ, thirdK := j.Unit.times(j.R/3), k.Unit.times(k.R/3)
		j.Share.Energy += energy / 3
		j.Share.addVirial(thirdJ, onJ)
		j.Share.addVirial(thirdK, onK)
		k.Share.Energy += energy / 3
		k.Share.addVirial(thirdJ, onJ)
		k.Share.addVirial(thirdK, onK)
	}
}

// entry returns the place of a term for three elements.
func (c Centre) entry(first, second int32) int32 {
	return (c.Element*c.Elements+first)*c.Elements + second
}

// Reversed gives 1 if a bond's pair part is taken from the neighbour's entry, and not the centre's. A file may give
// the two ends different ones, and LAMMPS then takes the lower id's if the ids' sum is even, and else the higher id's.
func Reversed(centreID, neighborID int32) int32 {
	if ((centreID^neighborID)&1 == 0) == (centreID < neighborID) {
		return 0
	}
	return 1
}

// pairEntry returns the term that has a bond's pair part.
func (c Centre) pairEntry(b *Bond) int32 {
	if b.Reversed == 0 {
		return c.entry(b.Element, b.Element)
	}
	return (b.Element*c.Elements+c.Element)*c.Elements + c.Element
}

// Pulled returns the force that the pair terms put on the centre.
func Pulled(bonds []Bond) Vector {
	force := Vector{0, 0, 0}
	for j := range len(bonds) {
		force = force.plus(bonds[j].Unit.times(bonds[j].Pull))
	}
	return force
}

// Total returns the centre's energy with its virial, before any is shared.
func Total(energy float64, bonds []Bond) Tally {
	total := Tally{energy, 0, 0, 0, 0, 0, 0}
	for j := range len(bonds) {
		b := &bonds[j]
		total.addVirial(b.Unit.times(b.R), b.Force.plus(b.Unit.times(-0.5*b.Pull)))
	}
	return total
}

// curve is a function's value and its slope.
type curve struct{ value, slope float64 }

func (a curve) times(b curve) curve {
	return curve{a.value * b.value, a.slope*b.value + a.value*b.slope}
}

// decay drops what could only become subnormal, since processors are slow with those.
func decay(exponent float64) float64 {
	if exponent < -200 {
		return 0
	}
	return fastExp(exponent)
}

// radial is a bond's factor in each of its angles, and the slope of that factor's logarithm.
type radial struct{ factor, slope float64 }

// vanishing is exp(size/gap), which goes smoothly to 0 as a negative gap closes.
func vanishing(size, gap float64) radial {
	near := 1 / gap
	exponent := size * near
	return radial{decay(exponent), -exponent * near}
}

// fade goes from 1 to 0 as half a cosine, over a width from its start.
func fade(r, start, width float64) curve {
	if r <= start {
		return curve{1, 0}
	}
	if r >= start+width {
		return curve{0, 0}
	}
	at := halfTurns((r - start) / width)
	return curve{0.5 + 0.5*at.cosine, -0.5 * math.Pi * at.sine / width}
}
