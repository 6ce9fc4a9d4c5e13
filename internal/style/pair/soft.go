package pair

import "math"

// E = A [1 + cos(πr/cutoff)]
var _ = function{name: "soft", coefficients: []string{"A"}, mix: mixStrength, formula: func(p parameters) formula {
	height, rate := p.values[0], math.Pi/p.cutoff
	return formula{at: func(r float64) (energy, force float64) {
		return height * (1 + math.Cos(rate*r)), height * rate * math.Sin(rate*r)
	}}
}}.register()
