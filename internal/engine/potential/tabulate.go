package potential

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Formula is a pair function, as a table is made from it.
type Formula struct {
	Name   string // for errors
	At     func(r float64) (energy, force float64)
	Cutoff float64
	Joint  float64 // a distance at which it is not smooth, or 0. A row begins there
}

const (
	// TableError is the most that a table is off, as a share of the largest value at about that distance or beyond.
	TableError = 1e-10
	// slopeError is the same for the force against the energy's slope, which only has to catch a wrong formula.
	slopeError = 1e-3

	fewestBits, mostBits = 4, 14
	halvings             = 20   // of r², so down to a thousandth of the cutoff
	largestValue         = 1e20 // leaves float32 room for the products
)

var errTooCoarse = errors.New("it is too steep, or not smooth")

// Tabulate halves the rows' width until each formula is met, and returns a curve for each.
func Tabulate(formulas []Formula) (table *Table, curves []Curve, err error) {
	for bits := fewestBits; bits <= mostBits; bits++ {
		table, curves = NewTable(bits), make([]Curve, len(formulas))
		for k := 0; k < len(formulas) && (k == 0 || err == nil); k++ {
			curves[k], err = table.addFormula(formulas[k])
			if err != nil {
				err = fmt.Errorf("%s: %w", formulas[k].Name, err)
			}
		}
		if !errors.Is(err, errTooCoarse) {
			break
		}
	}
	return table, curves, err
}

// addFormula works inwards from the cutoff, one halving of r² at a time. It stops before a value that is too large.
func (t *Table) addFormula(f Formula) (Curve, error) {
	anchor := f.Cutoff
	if f.Joint > 0 && f.Joint < f.Cutoff {
		anchor = f.Joint
	}
	scale := 1 / (anchor * anchor)
	top := f.Cutoff / anchor * (f.Cutoff / anchor)
	start := math.Exp2(math.Ceil(math.Log2(top)))
	var forces, energies [][]Row
	var worst fit
	for range halvings {
		octave := fit{Formula: f, anchor: anchor, force: worst.force, energy: worst.energy}
		width := math.Ldexp(start/2, -t.Bits)
		for u := start / 2; u < min(start, top); u += width {
			octave.addRow(u, width, min((top-u)/width, 1))
		}
		if !(max(octave.force.largest/(anchor*math.Sqrt(start/2)), octave.energy.largest) < largestValue) {
			break
		}
		if err := octave.check(); err != nil {
			return Curve{}, err
		}
		forces = append(forces, octave.forces)
		energies = append(energies, octave.energies)
		worst = octave
		start /= 2
	}
	if forces == nil {
		return Curve{}, fmt.Errorf("near its cutoff it is not finite, or is over the limit of %g", largestValue)
	}
	slices.Reverse(forces)
	slices.Reverse(energies)
	p := Pieces{
		Force: slices.Concat(forces...), Energy: slices.Concat(energies...), Inner: anchor * math.Sqrt(start),
		Outer: f.Cutoff,
	}
	p.Level = worst.levelsOff(p)
	return t.Add(p, start, scale, 0)
}

// fit makes the rows of one halving, and measures them.
type fit struct {
	Formula
	anchor               float64 // the distance at u = 1
	forces, energies     []Row
	force, energy, slope misfit
}

// misfit is a table's largest error, beside the largest value so far.
type misfit struct{ largest, worst, at float64 }

func (m *misfit) see(r, got, want float64) {
	m.largest = max(m.largest, math.Abs(want))
	if off := math.Abs(got - want); off > m.worst {
		m.worst, m.at = off, r
	}
}

// Chebyshev's points from 0 to 1: a cubic through the zeros is furthest off at the extrema.
var (
	zeros   = [4]float64{0.03806023374435663, 0.30865828381745514, 0.6913417161825449, 0.9619397662556434}
	extrema = [5]float64{1e-6, 0.14644660940672624, 0.5, 0.8535533905932737, 1 - 1e-6}
)

// addRow fits the row that begins at u, over the part of it that is used.
func (f *fit) addRow(u, width, used float64) {
	distance := func(t float64) float64 { return f.anchor * math.Sqrt(u+t*width) }
	var places, forces, energies [4]float64
	for k, zero := range zeros {
		places[k] = used - zero*max(used, 0.25) // a sliver alone would be too short to tell a slope from
		r := distance(places[k])
		energy, force := f.At(r)
		forces[k], energies[k] = force/r, energy
	}
	force, energy := through(places, forces), through(places, energies)
	f.forces, f.energies = append(f.forces, force), append(f.energies, energy)
	for _, extremum := range extrema {
		t := extremum * used
		r := distance(t)
		wantEnergy, wantForce := f.At(r)
		f.force.see(r, Cubic(force, t)*r, wantForce)
		f.energy.see(r, Cubic(energy, t), wantEnergy)
		slope := ((3*energy[0]*t+2*energy[1])*t + energy[2]) * 2 * r / (width * f.anchor * f.anchor)
		f.slope.see(r, -slope, wantForce)
	}
}

func (f *fit) check() error {
	for _, m := range []misfit{f.force, f.energy} {
		if m.worst > TableError*m.largest {
			return fmt.Errorf("no table reproduces it to within %g near a distance of %.4g: %w",
				TableError, m.at, errTooCoarse)
		}
	}
	if f.slope.worst > slopeError*(f.force.largest+f.energy.largest/f.Cutoff) {
		return fmt.Errorf("near a distance of %.4g, its force is not minus the slope of its energy", f.slope.at)
	}
	return nil
}

// levelsOff reports whether the table's innermost values serve all the way to 0.
func (f *fit) levelsOff(p Pieces) bool {
	const within = 1e-5
	force, energy := misfit{}, misfit{}
	for r := p.Inner / 2; r > p.Inner/1e3; r /= 2 {
		wantEnergy, wantForce := f.At(r)
		force.see(r, p.Force[0][3]*r, wantForce)
		energy.see(r, p.Energy[0][3], wantEnergy)
	}
	return force.largest+energy.largest < largestValue &&
		force.worst <= within*f.force.largest && energy.worst <= within*f.energy.largest
}

// through returns the cubic through four points, by divided differences.
func through(x, y [4]float64) (row Row) {
	for order := 1; order < 4; order++ {
		for k := 3; k >= order; k-- {
			y[k] = (y[k] - y[k-1]) / (x[k] - x[k-order])
		}
	}
	for k := 3; k >= 0; k-- { // row = row·(t − x) + y
		row = Row{row[1] - x[k]*row[0], row[2] - x[k]*row[1], row[3] - x[k]*row[2], y[k] - x[k]*row[3]}
	}
	return row
}
