package pair

import "math"

// E = A exp(−κr)/r
var _ = function{
	name: "yukawa", settings: []string{"kappa"}, coefficients: []string{"A"}, shifts: true, mix: mixStrength,
	formula: func(p parameters) formula {
		kappa, strength := p.settings[0], p.values[0]
		return formula{at: func(r float64) (energy, force float64) {
			energy = strength * math.Exp(-kappa*r) / r
			return energy, energy * (kappa + 1/r)
		}}
	},
}.register()
