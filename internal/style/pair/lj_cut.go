package pair

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
)

// E = 4ε [(σ/r)¹² − (σ/r)⁶]. It is read as any function is, and then has kernels of its own.
func init() {
	well := function{
		name: "lj/cut", coefficients: []string{"epsilon", "sigma"}, check: checkWell, mix: mixWell,
		formula: lennardJones,
	}
	about := well.about()
	about.Shifts = true // in its own kernel
	about.register(func() style { return ljCut{well.start()} })
}

type ljCut struct{ *functionStyle }

func (l ljCut) parts(c *Context, m modifiers, acts func(a, b int) bool) []potential.Part {
	terms := l.actingTerms(c, m, acts)
	part := potential.LJPart(c.types(), m.shift, func(a, b int) (term potential.LJTerm) {
		t := terms[a][b]
		if acts(a, b) {
			term = potential.LJTerm{Epsilon: t.values[0], Sigma: t.values[1], Cutoff: t.cutoff}
		}
		return term
	})
	part.Tails = l.tails(c, m, terms)
	return []potential.Part{part}
}

func checkWell(p parameters, _ Types) {
	switch epsilon, sigma := p.values[0], p.values[1]; {
	case epsilon < 0 || epsilon > 1e30:
		fault.Raisef("epsilon must be from 0 to 1e30, not %v", epsilon)
	case sigma != 0 && (sigma < 1e-12 || sigma > 1e12):
		fault.Raisef("sigma must be 0 or from 1e-12 to 1e12, not %v", sigma)
	}
}

func lennardJones(p parameters) formula {
	epsilon, sigma := p.values[0], p.values[1]
	cube := math.Pow(sigma/p.cutoff, 3)
	return formula{
		at: func(r float64) (energy, force float64) {
			sixth := math.Pow(sigma/r, 6)
			return 4 * epsilon * sixth * (sixth - 1), 24 * epsilon * sixth * (2*sixth - 1) / r
		},
		beyond: new(4 * epsilon * math.Pow(sigma, 3) * (math.Pow(cube, 3)/9 - cube/3)),
	}
}
