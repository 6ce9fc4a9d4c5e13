package pair

import (
	"strings"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Tersoff. The equations are in bonds/tersoff.go.
var _ = About{Name: "tersoff", Coefficients: "a file, the elements"}.
	register(func() style { return &tersoff{} })

type tersoff struct{ triplets[manybody.TersoffTerm] }

func (*tersoff) settings(*words.List) {}

func (t *tersoff) coeff(c *Context, pairs []Types, args *words.List) []Types {
	columns := strings.Fields("m gamma lambda3 c d costheta0 n beta lambda2 B R D lambda1 A")
	return t.read(c, pairs, args, columns, func(f file, v []float64, paired bool) manybody.TersoffTerm {
		refuseNegative(f, columns, v, "lambda3", "costheta0")
		term := manybody.TersoffTerm{
			M: v[0], Gamma: v[1], Lambda3: v[2], C: v[3], D: v[4], RestingCosine: v[5], N: v[6], Beta: v[7],
			Lambda2: v[8], B: v[9] * f.energy, Middle: v[10], HalfWidth: v[11], Lambda1: v[12], A: v[13] * f.energy,
		}
		switch {
		case term.M != 1 && term.M != 3:
			f.Failf("m must be 1 or 3, not %v", term.M)
		case term.HalfWidth > term.Middle:
			f.Failf("D cannot be above R")
		case term.D == 0 && term.Middle > 0:
			f.Failf("d must be above 0")
		case paired && term.N == 0 && term.Beta > 0:
			f.Failf("n must be above 0 where beta is")
		}
		return term
	})
}

func (t *tersoff) part(c *Context, _ modifiers, acts func(a, b int) bool) potential.Part {
	return t.manyBody(potential.ManyBody{Tersoff: t.terms}, t.longest(c, acts, func(term manybody.TersoffTerm) float64 {
		return term.Middle + term.HalfWidth
	}))
}
