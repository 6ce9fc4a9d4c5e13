package pair

import "math"

// E = D [exp(−2α(r − r₀)) − 2 exp(−α(r − r₀))]
var _ = function{
	name: "morse", coefficients: []string{"D0", "alpha", "r0"}, shifts: true,
	formula: func(p parameters) formula {
		depth, alpha, rest := p.values[0], p.values[1], p.values[2]
		return formula{at: func(r float64) (energy, force float64) {
			decay := math.Exp(-alpha * (r - rest))
			return depth * decay * (decay - 2), 2 * alpha * depth * decay * (decay - 1)
		}}
	},
}.register()
