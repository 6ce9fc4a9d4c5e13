package pair

// E = φ(r) − φ(cutoff) − (r − cutoff) φ′(cutoff), where φ is Lennard-Jones's.
var _ = function{
	name: "lj/smooth/linear", coefficients: []string{"epsilon", "sigma"}, check: checkWell, mix: mixWell,
	formula: func(p parameters) formula {
		plain := lennardJones(p).at
		lastEnergy, lastForce := plain(p.cutoff)
		return formula{at: func(r float64) (energy, force float64) {
			energy, force = plain(r)
			return energy - lastEnergy + (r-p.cutoff)*lastForce, force - lastForce
		}}
	},
}.register()
