package manybody

import "math"

// These are each device's own, and so may round differently. The GPU's are in centres.h.

// phase is an angle's sine and cosine.
type phase struct{ sine, cosine float64 }

// halfTurns takes the angle in units of π.
//
//mdsync:native
func halfTurns(x float64) phase {
	sine, cosine := math.Sincos(math.Pi * x)
	return phase{sine, cosine}
}

const tableSteps = 128

var powersOfTwo = func() (table [tableSteps]float64) {
	for k := range table {
		table[k] = math.Exp2(float64(k) / tableSteps)
	}
	return table
}()

// fastExp is math.Exp with a table in place of most of its series. That one took over a third of Tersoff's time.
//
//mdsync:native
func fastExp(x float64) float64 {
	if !(math.Abs(x) < 700) {
		return math.Exp(x)
	}
	const rounder, stepHigh = 3 << 51, 0x1.62e42ffp-1 / tableSteps // a whole number of such steps is exact
	const stepLow = math.Ln2/tableSteps - stepHigh
	shifted := x*(tableSteps/math.Ln2) + rounder
	steps, bits := shifted-rounder, math.Float64bits(shifted)
	r := x - steps*stepHigh - steps*stepLow
	base, r2 := math.Float64frombits(math.Float64bits(powersOfTwo[bits%tableSteps])+bits/tableSteps<<52), r*r
	return base + base*(r+r2*(0.5+r*(1.0/6))+r2*r2*(1.0/24+r*(1.0/120)))
}

// Each stands for the numbers from 1 to 2 that share their first binary digits.
var logarithms = func() (table [tableSteps]struct{ inverse, log float64 }) {
	for k := range table {
		table[k].inverse = 1 / (1 + (float64(k)+0.5)/tableSteps)
		table[k].log = -math.Log(table[k].inverse)
	}
	return table
}()

// fastLog does the same for math.Log. Near 1 it is right only to an absolute 2⁻⁵¹, which is enough in an exponent.
//
//mdsync:native
func fastLog(x float64) float64 {
	if !(x > 1e-300 && x < 1e300) {
		return math.Log(x)
	}
	bits := math.Float64bits(x)
	near := &logarithms[bits/(1<<52/tableSteps)%tableSteps]
	r := math.Float64frombits(bits%(1<<52)|1023<<52)*near.inverse - 1
	r2 := r * r
	return float64(int64(bits>>52)-1023)*math.Ln2 + near.log + (r + r2*(r*(1.0/3)-0.5) + r2*r2*(r*0.2-0.25-r2*(1.0/6)))
}
