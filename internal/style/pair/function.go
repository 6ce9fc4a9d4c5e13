package pair

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// function is a style whose energy depends on the distance alone. It needs no kernel, since it is tabulated.
//
//	pair_style NAME settings... cutoff
//	pair_coeff I J coefficients... [cutoff]
type function struct {
	name                   string
	settings, coefficients []string
	oneCutoff              bool // pair_coeff takes none
	shifts                 bool // pair_modify shift applies
	// check may raise a fault for the coefficients of a pair.
	check func(p parameters, pair Types)
	// mix gives an unlike pair's coefficients. Without it, each pair needs its own.
	mix     func(rule mixRule, a, b []float64) []float64
	formula func(p parameters) formula
}

// parameters are those of one pair of types.
type parameters struct {
	units    string
	settings []float64
	term
}

type term struct {
	values []float64
	cutoff float64
}

type formula struct {
	at    func(r float64) (energy, force float64)
	joint float64 // a distance at which it is not smooth
	// beyond is ∫r²E dr from the cutoff on, if LAMMPS has a tail correction for the style.
	beyond *float64
}

func (f function) register() About { return f.about().register(f.style) }

func (f function) about() About {
	about := About{Name: f.name, Mixes: f.mix != nil, Shifts: f.shifts}
	about.Settings = strings.Join(append(slices.Clone(f.settings), "cutoff"), ", ")
	coefficients := slices.Clone(f.coefficients)
	if !f.oneCutoff {
		coefficients = append(coefficients, "[cutoff]")
	}
	about.Coefficients = strings.Join(coefficients, ", ")
	ones := func(names []string) []float64 { return slices.Repeat([]float64{1}, len(names)) }
	about.Tail = f.formula(parameters{"metal", ones(f.settings), term{ones(f.coefficients), 2}}).beyond != nil
	return about
}

func (f function) style() style          { return f.start() }
func (f function) start() *functionStyle { return &functionStyle{function: f, terms: map[Types]term{}} }

// functionStyle is a function that is being set up.
type functionStyle struct {
	function
	given  []float64 // its settings
	cutoff float64
	terms  map[Types]term
}

func readNumbers(args *words.List, names []string) (numbers []float64) {
	for _, name := range names {
		numbers = append(numbers, args.Float(name))
	}
	return numbers
}

func readCutoff(args *words.List) float64 {
	cutoff := args.Float("a cutoff")
	if cutoff != 0 && !(cutoff >= 1e-12 && cutoff <= 1e12) {
		fault.Raisef("the cutoff must be 0 or from 1e-12 to 1e12, not %v", cutoff)
	}
	return cutoff
}

func (f *functionStyle) settings(args *words.List) {
	f.given, f.cutoff = readNumbers(args, f.function.settings), readCutoff(args)
	for pair, t := range f.terms { // as in LAMMPS, a new cutoff replaces every pair's own
		f.terms[pair] = term{t.values, f.cutoff}
	}
}

func (f *functionStyle) coeff(c *Context, pairs []Types, args *words.List) []Types {
	t := term{readNumbers(args, f.coefficients), f.cutoff}
	if args.More() && !f.oneCutoff {
		t.cutoff = readCutoff(args)
	}
	for _, pair := range pairs {
		if f.check != nil {
			f.check(parameters{c.Units, f.given, t}, pair)
		}
		f.terms[pair] = t
	}
	return pairs
}

func (f *functionStyle) termOf(pair Types, mix string) term {
	if t, given := f.terms[pair]; given {
		return t
	}
	if pair[0] == pair[1] || f.mix == nil {
		lacks(pair)
	}
	a, b, rule := f.termOf(Types{pair[0], pair[0]}, mix), f.termOf(Types{pair[1], pair[1]}, mix), mixRules[mix]
	if f.oneCutoff {
		return term{f.mix(rule, a.values, b.values), f.cutoff}
	}
	return term{f.mix(rule, a.values, b.values), rule.distance(a.cutoff, b.cutoff)}
}

// actingTerms leaves the other pairs' without values.
func (f *functionStyle) actingTerms(c *Context, m modifiers, acts func(a, b int) bool) [][]term {
	return potential.ByTypes(c.types(), func(a, b int) term {
		if !acts(a, b) {
			return term{}
		}
		return f.termOf(ordered(a, b), m.mix)
	})
}

// tails returns nil unless the correction is on. By parts, −⅓∫r³E′ dr is ∫r²E dr and a term at the cutoff.
func (f *functionStyle) tails(c *Context, m modifiers, terms [][]term) [][]potential.Tail {
	if !m.tail {
		return nil
	}
	return potential.ByTypes(c.types(), func(a, b int) (tail potential.Tail) {
		if t := terms[a][b]; t.cutoff > 0 {
			if form := f.formula(parameters{c.Units, f.given, t}); form.beyond != nil {
				energy, _ := form.at(t.cutoff)
				tail = potential.Tail{Energy: *form.beyond, Virial: *form.beyond + math.Pow(t.cutoff, 3)*energy/3}
			}
		}
		return tail
	})
}

func (f *functionStyle) parts(c *Context, m modifiers, acts func(a, b int) bool) []potential.Part {
	terms := f.actingTerms(c, m, acts)
	part := tabulate(c, func(a, b int) (key string, formula potential.Formula) {
		if t := terms[a][b]; t.cutoff > 0 {
			name := fmt.Sprintf("%s between types %d and %d", f.name, a, b)
			return fmt.Sprint(t), f.shifted(parameters{c.Units, f.given, t}, m.shift, name)
		}
		return "", formula
	})
	part.Tails = f.tails(c, m, terms)
	return []potential.Part{part}
}

// tabulate makes a part of each pair's formula. Pairs with the same key share a curve.
func tabulate(c *Context, of func(a, b int) (key string, formula potential.Formula)) potential.Part {
	var formulas []potential.Formula
	numbers, cutoffs := map[string]int{}, []float64{0} // both count the curves from 1
	chosen := potential.ByTypes(c.types(), func(a, b int) int {
		key, formula := of(a, b)
		if formula.Cutoff > 0 && numbers[key] == 0 {
			formulas, cutoffs = append(formulas, formula), append(cutoffs, formula.Cutoff)
			numbers[key] = len(formulas)
		}
		return numbers[key]
	})
	table, curves, err := potential.Tabulate(formulas)
	fault.Raise(err)
	curves = append([]potential.Curve{{}}, curves...)
	table.Curves = potential.ByTypes(c.types(), func(a, b int) potential.Curve { return curves[chosen[a][b]] })
	return potential.Part{
		Form: table, Cutoffs: potential.ByTypes(c.types(), func(a, b int) float64 { return cutoffs[chosen[a][b]] }),
	}
}

// coulomb is the energy of two unit charges at unit distance, as LAMMPS has it in each style of units.
var coulomb = map[string]float64{"lj": 1, "metal": 14.399645, "real": 332.06371}

func (f *functionStyle) shifted(p parameters, shift bool, name string) potential.Formula {
	form, offset := f.formula(p), 0.0
	if shift && f.shifts {
		offset, _ = form.at(p.cutoff)
	}
	return potential.Formula{
		Name: name, Cutoff: p.cutoff, Joint: form.joint,
		At: func(r float64) (energy, force float64) {
			energy, force = form.at(r)
			return energy - offset, force
		},
	}
}

// positive returns a check of one coefficient.
func positive(index int, name string) func(parameters, Types) {
	return func(p parameters, _ Types) {
		if p.values[index] <= 0 {
			fault.Raisef("%s must be above 0, not %v", name, p.values[index])
		}
	}
}
