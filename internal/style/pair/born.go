package pair

import "math"

// E = A exp((σ − r)/ρ) − C/r⁶ + D/r⁸
var _ = function{
	name: "born", coefficients: []string{"A", "rho", "sigma", "C", "D"}, shifts: true, check: positive(1, "rho"),
	formula: func(p parameters) formula {
		return bornMayerHuggins(p.values[0], p.values[1], p.values[2], p.values[3], p.values[4], p.cutoff)
	},
}.register()

func bornMayerHuggins(a, rho, sigma, c, d, cutoff float64) formula {
	wall := func(r float64) float64 { return a * math.Exp((sigma-r)/rho) }
	return formula{
		at: func(r float64) (energy, force float64) {
			sixth, eighth := c/math.Pow(r, 6), d/math.Pow(r, 8)
			return wall(r) - sixth + eighth, wall(r)/rho + (8*eighth-6*sixth)/r
		},
		beyond: new(wall(cutoff)*rho*(cutoff*cutoff+2*rho*cutoff+2*rho*rho) -
			c/(3*math.Pow(cutoff, 3)) + d/(5*math.Pow(cutoff, 5))),
	}
}
