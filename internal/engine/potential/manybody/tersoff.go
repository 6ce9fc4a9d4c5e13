package manybody

import (
	"math"

	"github.com/mdsync/mdsync/internal/fault"
)

// Tersoff, Phys. Rev. B 37, 6991 (1988) and 39, 5566 (1989). With f a fade from R − D to R + D, each bond has
//
//	E = ½ f(r) [A exp(−λ₁r) − b B exp(−λ₂r)]
//	b = (1 + (βζ)ⁿ)^(−1/2n)
//	ζ = Σ_others f(r′) γ [1 + c²/d² − c²/(d² + (cos θ − cos θ₀)²)] exp((λ₃(r − r′))ᵐ)
var _ = Style{
	Name: "tersoff", Columns: "m gamma lambda3 c d costheta0 n beta lambda2 B R D lambda1 A",
	Signed: "lambda3 costheta0", Energies: "A B", PairColumns: "R D lambda1 A",
	Range: func(e Entry) float64 { return e["R"] + e["D"] },
	Check: func(e Entry, paired bool) {
		switch {
		case e["m"] != 1 && e["m"] != 3:
			fault.Raisef("m must be 1 or 3, not %v", e["m"])
		case e["D"] > e["R"]:
			fault.Raisef("D cannot be above R")
		case e["d"] == 0 && e["R"] > 0:
			fault.Raisef("d must be above 0")
		case paired && e["n"] == 0 && e["beta"] > 0:
			fault.Raisef("n must be above 0 where beta is")
		}
	},
	Terms: termsOf(Tersoff, func(e, _ Entry) TersoffTerm {
		return TersoffTerm{
			M: e["m"], Gamma: e["gamma"], Lambda3: e["lambda3"], C: e["c"], D: e["d"], RestingCosine: e["costheta0"],
			N: e["n"], Beta: e["beta"], Lambda2: e["lambda2"], B: e["B"], Middle: e["R"], HalfWidth: e["D"],
			Lambda1: e["lambda1"], A: e["A"],
		}
	}),
}.register()

// TersoffTerm is one entry of a file. What is outside ζ is taken from the entry that names the neighbour twice.
type TersoffTerm struct {
	M, Gamma, Lambda3, C, D, RestingCosine float64
	N, Beta, Lambda2, B                    float64
	Middle, HalfWidth                      float64 // R and D of the fade
	Lambda1, A                             float64
}

// Tersoff is the kernel of pair style tersoff.
//
//mdsync:style
func Tersoff(terms []TersoffTerm, centre Centre, bonds []Bond) float64 {
	energy := 0.0
	for j := range len(bonds) {
		b := &bonds[j]
		if pair := &terms[centre.pairEntry(b)]; b.R < pair.Middle+pair.HalfWidth {
			repulsion := exponential(pair.A, pair.Lambda1, b.R).times(pair.fade(b.R))
			energy += 0.5 * repulsion.value
			b.Pull = repulsion.slope
		}
		t := &terms[centre.entry(b.Element, b.Element)]
		if b.R >= t.Middle+t.HalfWidth {
			continue
		}
		zeta := 0.0
		for k := range len(bonds) {
			if k != j {
				zeta += terms[centre.entry(b.Element, bonds[k].Element)].crowding(b, &bonds[k])
			}
		}
		attraction, order := exponential(-0.5*t.B, t.Lambda2, b.R).times(t.fade(b.R)), t.order(zeta)
		energy += order.value * attraction.value
		b.push(order.value*attraction.value, b.Unit.times(-order.value*attraction.slope), centre.Sharing)

		byZeta := order.slope * attraction.value
		for k := range len(bonds) {
			n := &bonds[k].angular
			if k != j {
				bend(b, &bonds[k], 0, angular{n.cosine, byZeta * n.byCosine, byZeta * n.byFirst, byZeta * n.bySecond},
					centre.Sharing)
			}
		}
	}
	return energy
}

func exponential(size, rate, r float64) curve {
	value := size * fastExp(-rate*r)
	return curve{value, -rate * value}
}

func (t *TersoffTerm) fade(r float64) curve { return fade(r, t.Middle-t.HalfWidth, 2*t.HalfWidth) }

// crowding returns what another bond adds to a bond's ζ, and notes the slopes in that other.
func (t *TersoffTerm) crowding(b, other *Bond) float64 {
	if other.R >= t.Middle+t.HalfWidth {
		other.angular = angular{0, 0, 0, 0}
		return 0
	}
	cosine, c2, d2 := b.Unit.dot(other.Unit), t.C*t.C, t.D*t.D
	strain := cosine - t.RestingCosine
	narrow := 1 / (d2 * (d2 + strain*strain))
	angle := curve{t.Gamma * (1 + c2*strain*strain*narrow), 2 * t.Gamma * c2 * strain * (d2 * narrow) * (d2 * narrow)}
	near, lag := t.fade(other.R), t.lag(b.R-other.R)
	byLag := near.value * angle.value * lag.slope
	other.angular = angular{
		cosine, near.value * angle.slope * lag.value, byLag, near.slope*angle.value*lag.value - byLag,
	}
	return near.value * angle.value * lag.value
}

// lag weighs a bond by how much shorter it is. As in LAMMPS, the weight stops at 1e30.
func (t *TersoffTerm) lag(by float64) curve {
	if t.Lambda3 == 0 {
		return curve{1, 0}
	}
	exponent := curve{t.Lambda3 * by, t.Lambda3}
	if t.M == 3 {
		exponent = exponent.times(exponent).times(exponent)
	}
	weight := 1e30
	if exponent.value <= 69.0776 {
		weight = decay(exponent.value)
	}
	return curve{weight, weight * exponent.slope}
}

// order returns b, and its slope by ζ.
func (t *TersoffTerm) order(zeta float64) curve {
	if t.Beta*zeta < 1e-300 {
		return curve{1, 0}
	}
	exponent := t.N * fastLog(t.Beta*zeta)
	if exponent > 40 { // the 1 is lost in rounding, and the power could overflow
		limit := 1 / math.Sqrt(t.Beta*zeta)
		return curve{limit, -0.5 * limit / zeta}
	}
	raised := decay(exponent)
	order := fastExp(-0.5 * fastLog(1+raised) / t.N)
	return curve{order, -0.5 * order * raised / ((1 + raised) * zeta)}
}
