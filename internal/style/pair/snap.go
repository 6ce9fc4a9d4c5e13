package pair

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Linear and quadratic SNAP. The equations are in potential/snap.go.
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
		settings.levels, settings.quadratic, given.names), func(f file) []snapElement {
		return readSNAPElements(f, settings, given.names)
	})
	s.form = fault.Once(c.Cache, fmt.Sprint(settings, elements), func() *potential.SNAP {
		return settings.form(elements)
	})
	s.byElement = given
	return pairs
}

func (s *snap) parts(c *Context, _ modifiers, acts func(a, b int) bool) []potential.Part {
	cutoffs := s.cutoffs(c, acts, func(first, second int32) float64 {
		return s.form.Terms[int(first)*len(s.names)+int(second)].Cutoff
	})
	return []potential.Part{s.manyBody(potential.ManyBody{SNAP: s.form}, cutoffs)}
}

func (s snapSettings) form(elements []snapElement) *potential.SNAP {
	var energies []potential.SNAPElement
	var terms []manybody.SNAPTerm
	for own, centre := range elements {
		energies = append(energies, s.energy(centre.coefficients))
		for other, neighbour := range elements {
			terms = append(terms, s.term(own, other, (centre.radius+neighbour.radius)*s.scale, neighbour.weight))
		}
	}
	form := potential.NewSNAP(s.levels, energies)
	form.Terms = terms
	return form
}

// energy turns the coefficients of LAMMPS's B into those of the invariants, each of which is 1 for an atom alone.
// A file lists the constant, β, and for quadratic SNAP the upper triangle of α, row by row.
func (s snapSettings) energy(listed []float64) potential.SNAPElement {
	var scales []float64 // B over I
	for _, levels := range potential.Components(s.levels) {
		scales = append(scales, map[bool]float64{true: 1, false: float64(levels[2] + 1)}[s.normalised])
	}
	n := len(scales)
	e := potential.SNAPElement{Constant: listed[0], Linear: floats.MulTo(make([]float64, n), listed[1:1+n], scales)}
	for row, rest := 0, listed[1+n:]; s.quadratic && row < n; row, rest = row+1, rest[n-row:] {
		e.Quadratic = append(e.Quadratic, make([]float64, n))
		for column := range row {
			e.Quadratic[row][column] = e.Quadratic[column][row]
		}
		for column := row; column < n; column++ {
			e.Quadratic[row][column] = rest[column-row] * scales[row] * scales[column]
		}
	}
	if s.fromZero { // the file's polynomial is in I − 1
		e.Constant -= floats.Sum(e.Linear)
		for k, row := range e.Quadratic {
			e.Constant, e.Linear[k] = e.Constant+floats.Sum(row)/2, e.Linear[k]-floats.Sum(row)
		}
	}
	return e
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
