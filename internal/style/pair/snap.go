package pair

import (
	"fmt"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Linear SNAP. The equations are in potential/snap.go.
var _ = About{Name: "snap", Coefficients: "a `.snapcoeff` file, a `.snapparam` file, the elements"}.
	register(func() style { return &snap{} })

type snap struct {
	byElement
	form *potential.SNAP
}

func (*snap) settings(*words.List) {}

func (s *snap) coeff(c *Context, pairs []Types, args *words.List) []Types {
	coefficientFile, settingsFile := args.Word("a coefficient file"), args.Word("a parameter file")
	var given byElement
	pairs = given.readElements(c, pairs, args)
	if len(given.names) > MaxElements {
		fault.Raisef("%d elements exceed the limit of %d", len(given.names), MaxElements)
	}
	settings := load(c, settingsFile, fmt.Sprint("snapparam", len(given.names)), func(f file) snapSettings {
		return readSNAPSettings(f, len(given.names))
	})
	elements := load(c, coefficientFile, fmt.Sprint("snapcoeff",
		settings.levels, given.names), func(f file) []snapElement {
		return readSNAPElements(f, settings.levels, given.names)
	})
	s.form = fault.Once(c.Cache, fmt.Sprint(settings, elements), func() *potential.SNAP {
		return settings.form(elements)
	})
	s.byElement = given
	return pairs
}

func (s *snap) part(c *Context, _ modifiers, acts func(a, b int) bool) potential.Part {
	return s.manyBody(potential.ManyBody{SNAP: s.form}, s.cutoffs(c, acts, func(first, second int32) float64 {
		return s.form.Terms[int(first)*len(s.names)+int(second)].Cutoff
	}))
}

// form turns the coefficients of LAMMPS's B into those of the invariants, each of which is 1 for an atom alone.
func (s snapSettings) form(elements []snapElement) *potential.SNAP {
	coefficients, constants := make([][]float64, len(elements)), make([]float64, len(elements))
	var terms []manybody.SNAPTerm
	for own, centre := range elements {
		constants[own] = centre.coefficients[0]
		for k, levels := range potential.Components(s.levels) {
			coefficient := centre.coefficients[k+1]
			if !s.normalised {
				coefficient *= float64(levels[2] + 1)
			}
			coefficients[own] = append(coefficients[own], coefficient)
			if s.fromZero {
				constants[own] -= coefficient
			}
		}
		for other, neighbour := range elements {
			terms = append(terms, s.term(own, other, (centre.radius+neighbour.radius)*s.scale, neighbour.weight))
		}
	}
	form := potential.NewSNAP(s.levels, coefficients)
	form.Terms, form.Constants = terms, constants
	return form
}

func (s snapSettings) term(own, other int, cutoff, weight float64) manybody.SNAPTerm {
	if cutoff <= s.start || cutoff > 1e12 {
		fault.Raisef("rcutfac and the radii give a cutoff of %v, which must be above rmin0 and at most 1e12", cutoff)
	}
	term := manybody.SNAPTerm{Weight: weight, Start: s.start, Cutoff: cutoff, Turn: s.turn, FadeStart: cutoff}
	if s.fades {
		term.FadeStart = s.start
	}
	if s.rises {
		term.RiseWidth = s.riseHalves[own] + s.riseHalves[other]
		term.RiseStart = (s.riseMiddles[own] + s.riseMiddles[other] - term.RiseWidth) / 2
	}
	return term
}
