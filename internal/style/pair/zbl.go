package pair

import (
	"math"

	"github.com/mdsync/mdsync/internal/fault"
)

// Ziegler, Biersack and Littmark's screened nuclei.
// A polynomial from the inner distance on brings E, E′ and E″ to 0 at the cutoff.
//
//	E = (Z₁Z₂e²/r) Σ cₖ exp(−dₖr/a),  a = 0.4685 Å / (Z₁^0.23 + Z₂^0.23)
var _ = function{
	name: "zbl", settings: []string{"the inner cutoff"}, coefficients: []string{"Z1", "Z2"}, oneCutoff: true,
	check: checkZBL, formula: zbl,
	mix: func(_ mixRule, a, b []float64) []float64 { return []float64{a[0], b[0]} },
}.register()

func checkZBL(p parameters, pair Types) {
	switch {
	case p.settings[0] <= 0 || p.settings[0] > p.cutoff:
		fault.Raisef("zbl's inner cutoff must be above 0, and no more than the outer")
	case min(p.values[0], p.values[1]) < 0:
		fault.Raisef("an atomic number cannot be negative")
	case pair[0] == pair[1] && p.values[0] != p.values[1]:
		fault.Raisef("type %d is given two atomic numbers", pair[0])
	}
}

func zbl(p parameters) formula {
	charges := coulomb[p.units] * p.values[0] * p.values[1]
	perLength := (math.Pow(p.values[0], 0.23) + math.Pow(p.values[1], 0.23)) / 0.46850
	bare := func(r float64) (energy, slope, curvature float64) {
		for _, shell := range [4]struct{ c, d float64 }{
			{0.02817, 0.20162}, {0.28022, 0.40290}, {0.50986, 0.94229}, {0.18175, 3.19980},
		} {
			share, rate := charges*shell.c*math.Exp(-shell.d*perLength*r)/r, shell.d*perLength+1/r
			energy, slope, curvature = energy+share, slope-share*rate, curvature+share*(rate*rate+1/(r*r))
		}
		return energy, slope, curvature
	}
	inner, width := p.settings[0], p.cutoff-p.settings[0]
	last, lastSlope, lastCurvature := bare(p.cutoff)
	offset := -last + width*lastSlope/2 - width*width*lastCurvature/12
	square, cube := width*lastCurvature-3*lastSlope, 2*lastSlope-width*lastCurvature // of the way along, in the slope
	return formula{joint: inner, at: func(r float64) (energy, force float64) {
		energy, slope, _ := bare(r)
		t := (r - inner) / width
		if r > inner && width > 0 {
			energy, slope = energy+width*t*t*t*(square/3+cube*t/4), slope+t*t*(square+cube*t)
		}
		return energy + offset, -slope
	}}
}
