package manybody

// Stillinger and Weber, Phys. Rev. B 31, 5262 (1985):
//
//	E = Σ_pairs εA [B(σ/r)ᵖ − (σ/r)^q] exp(σ/(r − aσ))
//	  + Σ_angles ελ (cos θ − cos θ₀)² exp(γσ/(r − aσ)) exp(γσ/(r′ − aσ))

// SWTerm is one entry of a file. What depends on one distance is taken from the entry that names that neighbour twice.
type SWTerm struct {
	Cutoff, Range            float64 // Range is aσ
	Sigma, Gamma             float64
	Repulsion, Attraction    float64 // εAB and εA
	P, Q                     float64
	Stiffness, RestingCosine float64 // Stiffness is ελ
}

// swNote is a bond's factor in each angle, and the slope of its logarithm.
type swNote struct{ factor, slope float64 }

// SW is the kernel of pair style sw.
func SW(terms []SWTerm, centre Centre, bonds []Bond) float64 {
	energy := 0.0
	for j := range len(bonds) {
		b := &bonds[j]
		if pair := &terms[centre.pairEntry(b)]; b.R < pair.Cutoff {
			term := pair.pair(b)
			energy += 0.5 * term.value
			b.Pull = term.slope
		}
		b.sw = swNote{0, 0}
		if t := &terms[centre.entry(b.Element, b.Element)]; b.R < t.Cutoff {
			near := 1 / (b.R - t.Range)
			exponent := t.Gamma * t.Sigma * near
			b.sw = swNote{decay(exponent), -exponent * near}
		}
	}
	for j := range len(bonds) {
		first := &bonds[j]
		for k := range j {
			second := &bonds[k]
			t, cosine := &terms[centre.entry(first.Element, second.Element)], first.Unit.dot(second.Unit)
			strain := cosine - t.RestingCosine
			half := t.Stiffness * first.sw.factor * second.sw.factor * strain
			term := half * strain
			energy += term
			bend(first, second, term,
				angular{cosine, 2 * half, term * first.sw.slope, term * second.sw.slope}, centre.Sharing)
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

// decay drops what could only become subnormal, since processors are slow with those.
func decay(exponent float64) float64 {
	if exponent < -200 {
		return 0
	}
	return fastExp(exponent)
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
