package pair

import (
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Stillinger-Weber. The equations are in bonds/sw.go.
var _ = About{Name: "sw", Settings: "[`threebody off`]", Coefficients: "a file, the elements"}.
	register(func() style { return &sw{} })

type sw struct {
	triplets[manybody.SWTerm]
	pairsOnly bool
}

func (s *sw) settings(args *words.List) { s.pairsOnly = args.Take("threebody") && !args.Yes() }

func (s *sw) coeff(c *Context, pairs []Types, args *words.List) []Types {
	columns := strings.Fields("epsilon sigma a lambda gamma costheta0 A B p q tol")
	return s.read(c, pairs, args, columns, func(f file, v []float64, _ bool) manybody.SWTerm {
		refuseNegative(f, columns, v, "costheta0")
		epsilon, sigma, gamma, tolerance := v[0]*f.energy, v[1], v[4], v[10]
		term := manybody.SWTerm{
			Cutoff: v[2] * sigma, Range: v[2] * sigma, Sigma: sigma, Gamma: gamma, Stiffness: epsilon * v[3],
			RestingCosine: v[5], Attraction: epsilon * v[6], Repulsion: epsilon * v[6] * v[7], P: v[8], Q: v[9],
		}
		if tolerance > 0 { // it stops where the slower of its two exponentials has fallen that far
			term.Cutoff = max(term.Cutoff+min(gamma, 1)*sigma/math.Log(min(tolerance, 0.01)), 0)
		}
		return term
	})
}

func (s *sw) part(c *Context, _ modifiers, acts func(a, b int) bool) potential.Part {
	// A file may give an angle two terms, by the order of its neighbours. LAMMPS takes
	// whichever its list has first, and so depends on its ranks. We take their mean.
	terms, count := slices.Clone(s.terms), len(s.names)
	for place := range terms {
		own, swapped := s.terms[place], s.terms[place-place%(count*count)+place%count*count+place/count%count]
		terms[place].Stiffness, terms[place].RestingCosine =
			(own.Stiffness+swapped.Stiffness)/2, (own.RestingCosine+swapped.RestingCosine)/2
		if s.pairsOnly {
			terms[place].Stiffness = 0
		}
	}
	return s.manyBody(potential.ManyBody{SW: terms},
		s.longest(c, acts, func(t manybody.SWTerm) float64 { return t.Cutoff }))
}
