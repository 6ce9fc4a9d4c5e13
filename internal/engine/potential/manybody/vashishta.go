package manybody

import "math"

// Vashishta, Kalia, Rino and Ebbsjö, Phys. Rev. B 41, 12197 (1990). With s = cos θ − cos θ₀,
//
//	E = Σ_pairs H/r^η + Z₁Z₂e² exp(−r/λ₁)/r − D exp(−r/λ₄)/r⁴ − W/r⁶
//	  + Σ_angles B s²/(1 + Cs²) exp(γ/(r − r₀)) exp(γ/(r′ − r₀))
//
// A straight line is taken off the pair term, so that its energy and force are 0 at rc.
var _ = Style{
	Name: "vashishta", Columns: "H eta Zi Zj lambda1 D lambda4 W rc B gamma r0 C costheta0",
	Signed: "Zi Zj costheta0", Energies: "H D W B", Range: func(e Entry) float64 { return e["r0"] },
	Pair: func(e Entry, coulomb float64) (float64, func(float64) (float64, float64)) {
		terms := [4]struct{ size, power, screening float64 }{
			{e["H"], e["eta"], 0}, {coulomb * e["Zi"] * e["Zj"], 1, e["lambda1"]}, {-e["D"], 4, e["lambda4"]},
			{-e["W"], 6, 0},
		}
		bare := func(r float64) (energy, force float64) {
			for _, t := range terms {
				rate := 0.0
				if t.screening > 0 {
					rate = 1 / t.screening
				}
				share := t.size * math.Pow(r, -t.power) * math.Exp(-rate*r)
				energy, force = energy+share, force+share*(t.power/r+rate)
			}
			return energy, force
		}
		cutoff := e["rc"]
		lastEnergy, lastForce := bare(cutoff)
		return cutoff, func(r float64) (energy, force float64) {
			energy, force = bare(r)
			return energy - lastEnergy + (r-cutoff)*lastForce, force - lastForce
		}
	},
	Terms: termsOf(Vashishta, func(e, swapped Entry) VashishtaTerm {
		mean := func(column string) float64 { return (e[column] + swapped[column]) / 2 } // as for sw
		return VashishtaTerm{e["gamma"], e["r0"], mean("B"), mean("C"), mean("costheta0")}
	}),
}.register()

// VashishtaTerm is an entry's three-body part. γ and r₀ are taken from the entry that names the neighbour twice.
type VashishtaTerm struct{ Gamma, Range, B, C, RestingCosine float64 }

// Vashishta is the kernel of pair style vashishta.
//
//mdsync:style
func Vashishta(terms []VashishtaTerm, centre Centre, bonds []Bond) float64 {
	for j := range len(bonds) {
		b := &bonds[j]
		b.radial = radial{0, 0}
		if t := &terms[centre.entry(b.Element, b.Element)]; b.R < t.Range {
			b.radial = vanishing(t.Gamma, b.R-t.Range)
		}
	}
	energy := 0.0
	for j := range len(bonds) {
		first := &bonds[j]
		for k := range j {
			second := &bonds[k]
			t, cosine := &terms[centre.entry(first.Element, second.Element)], first.Unit.dot(second.Unit)
			size, strain := t.B*first.radial.factor*second.radial.factor, cosine-t.RestingCosine
			if size == 0 {
				continue
			}
			damping := 1 / (1 + t.C*strain*strain)
			half := size * strain * damping
			term := half * strain
			energy += term
			bend(first, second, term, angular{
				cosine, 2 * half * damping, term * first.radial.slope, term * second.radial.slope,
			}, centre.Sharing)
		}
	}
	return energy
}
