package pair

// E = A exp(−r/ρ) − C/r⁶
var _ = function{
	name: "buck", coefficients: []string{"A", "rho", "C"}, shifts: true, check: positive(1, "rho"),
	formula: func(p parameters) formula {
		return bornMayerHuggins(p.values[0], p.values[1], 0, p.values[2], 0, p.cutoff)
	},
}.register()
