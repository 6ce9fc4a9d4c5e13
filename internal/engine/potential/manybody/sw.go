package manybody

import "math"

// Stillinger and Weber, Phys. Rev. B 31, 5262 (1985):
//
//	E = Σ_pairs εA [B(σ/r)ᵖ − (σ/r)^q] exp(σ/(r − aσ))
//	  + Σ_angles ελ (cos θ − cos θ₀)² exp(γσ/(r − aσ)) exp(γσ/(r′ − aσ))
var _ = Style{
	Name: "sw", Columns: "epsilon sigma a lambda gamma costheta0 A B p q tol", Signed: "costheta0",
	Energies: "epsilon", PairColumns: "epsilon sigma a gamma A B p q tol", Angles: "lambda", Range: swRange,
	// A file may give an angle two terms, by the order of its neighbours. LAMMPS takes
	// whichever its list has first, and so depends on its ranks. We take their mean.
	Terms: termsOf(SW, func(e, swapped Entry) SWTerm {
		return SWTerm{
			Cutoff: swRange(e), Range: e["a"] * e["sigma"], Sigma: e["sigma"], Gamma: e["gamma"],
			Attraction: e["epsilon"] * e["A"], Repulsion: e["epsilon"] * e["A"] * e["B"], P: e["p"], Q: e["q"],
			Stiffness:     (float64(e["epsilon"]*e["lambda"]) + float64(swapped["epsilon"]*swapped["lambda"])) / 2,
			RestingCosine: (e["costheta0"] + swapped["costheta0"]) / 2,
		}
	}),
}.register()

// swRange stops, for an entry with a tolerance, where the slower of the two exponentials has fallen that far.
//
//mdsync:host
func swRange(e Entry) float64 {
	if e["tol"] == 0 {
		return e["a"] * e["sigma"]
	}
	return max(float64(e["a"]*e["sigma"])+min(e["gamma"], 1)*e["sigma"]/math.Log(min(e["tol"], 0.01)), 0)
}

// SWTerm is one entry of a file. What depends on one distance is taken from the entry that names that neighbour twice.
type SWTerm struct {
	Cutoff, Range            float64 // Range is aσ
	Sigma, Gamma             float64
	Repulsion, Attraction    float64 // εAB and εA
	P, Q                     float64
	Stiffness, RestingCosine float64 // Stiffness is ελ
}

// SW is the kernel of pair style sw.
//
//mdsync:style
func SW(terms []SWTerm, centre Centre, bonds []Bond) float64 {
	energy := 0.0
	for j := range len(bonds) {
		b := &bonds[j]
		if pair := &terms[centre.pairEntry(b)]; b.R < pair.Cutoff {
			term := pair.pair(b)
			energy += 0.5 * term.value
			b.Pull = term.slope
		}
		b.radial = radial{0, 0}
		if t := &terms[centre.entry(b.Element, b.Element)]; b.R < t.Cutoff {
			b.radial = vanishing(t.Gamma*t.Sigma, b.R-t.Range)
		}
	}
	for j := range len(bonds) {
		first := &bonds[j]
		for k := range j {
			second := &bonds[k]
			t, cosine := &terms[centre.entry(first.Element, second.Element)], first.Unit.dot(second.Unit)
			strain := cosine - t.RestingCosine
			half := t.Stiffness * first.radial.factor * second.radial.factor * strain
			term := half * strain
			energy += term
			bend(first, second, term,
				angular{cosine, 2 * half, term * first.radial.slope, term * second.radial.slope}, centre.Sharing)
		}
	}
	return energy
}

func (t *SWTerm) pair(b *Bond) curve {
	ratio, near := t.Sigma*b.Inverse, 1/(b.R-t.Range)
	repulsion, attraction, cut := t.Repulsion*power(ratio, t.P), t.Attraction*power(ratio, t.Q), decay(t.Sigma*near)
	return curve{
		repulsion - attraction, (t.Q*attraction - t.P*repulsion) * b.Inverse,
	}.times(curve{cut, -cut * t.Sigma * near * near})
}

// power has a short way for the exponents that nearly every file has.
func power(x, exponent float64) float64 {
	if exponent == 0 {
		return 1
	}
	if exponent == 4 {
		return x * x * (x * x)
	}
	return fastExp(exponent * fastLog(x))
}
