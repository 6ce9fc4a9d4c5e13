// Package pair reads the pair commands, and makes a potential of them.
// Each style is one file, and is found by its name.
package pair

import (
	"maps"
	"slices"
	"sync"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Types is a pair of them, in rising order.
type Types = [2]int

func ordered(a, b int) Types { return Types{min(a, b), max(a, b)} }

// Context is what the commands see of their input.
type Context struct {
	Units   string
	Masses  []float64 // by type, from 1. A potential file may set them
	Outside []md.PairFunction

	Input string // files are also looked for beside it
	// Inline, if set, gives the texts of files that the input itself holds or has written.
	Inline func(name string) (text string, found bool)
	Cache  *sync.Map // so that each file is read once, however many ranks and passes want it
	Reads  func(path string, notes []string)
	Note   func(text string)
}

func (c *Context) types() int { return len(c.Masses) - 1 }

// style is one that is being set up. Its methods raise a fault for words that do not fit.
type style interface {
	// settings reads pair_style's words, and leaves any that follow them.
	settings(args *words.List)
	// coeff reads pair_coeff's words for some pairs, and returns those that it has set.
	coeff(c *Context, pairs []Types, args *words.List) []Types
	// parts makes the interaction of the pairs that act.
	parts(c *Context, m modifiers, acts func(a, b int) bool) []potential.Part
}

// modifiers are pair_modify's.
type modifiers struct {
	mix         string
	shift, tail bool
}

// About describes a style. The manual's table is made from it.
type About struct {
	Name                   string
	Settings, Coefficients string // of pair_style and pair_coeff, in Markdown
	Mixes, Shifts, Tail    bool
}

var (
	registry     = map[string]func() style{}
	descriptions = map[string]About{}
)

func (about About) register(start func() style) About {
	registry[about.Name], descriptions[about.Name] = start, about
	return about
}

// Describe returns a style's description.
func Describe(name string) About { return descriptions[name] }

// Styles lists the names, without the hybrids.
func Styles() []string { return slices.Sorted(maps.Keys(registry)) }

// Names lists all that pair_style takes.
func (c *Context) Names() []string {
	names := append(Styles(), hybrids...)
	for _, f := range c.Outside {
		names = append(names, f.Name)
	}
	return names
}

// known adds the outside program's functions.
func (c *Context) known() map[string]func() style {
	styles := maps.Clone(registry)
	for _, f := range c.Outside {
		if styles[f.Name] != nil || slices.Contains(hybrids, f.Name) ||
			!styleName.MatchString(f.Name) || f.Name == "none" || f.At == nil {
			fault.Raisef("the pair function %q needs a name of its own, in one word, and an At", f.Name)
		}
		styles[f.Name] = function{
			name: f.Name, coefficients: f.Coefficients, shifts: true,
			formula: func(p parameters) formula {
				return formula{at: func(r float64) (energy, force float64) { return f.At(p.values, r) }}
			},
		}.style
	}
	return styles
}

func lacks(pair Types) { fault.Raisef("no pair coefficients for types %d %d", pair[0], pair[1]) }

// byElement is a style that takes all its coefficients from one pair_coeff, which names each type's element.
type byElement struct {
	names   []string // in the order in which they first come
	element []int32  // by type, from 1
}

func (*byElement) takesAllTypes() {}

// readElements takes the command's last words, and returns the pairs that have no NULL.
func (e *byElement) readElements(c *Context, pairs []Types, args *words.List) []Types {
	given := args.Rest()
	if len(given) != c.types() {
		fault.Raisef("expected an element for each of the %d types", c.types())
	}
	*e = byElement{element: []int32{potential.NoElement}}
	for _, name := range given {
		if name != "NULL" && !slices.Contains(e.names, name) {
			e.names = append(e.names, name)
		}
		e.element = append(e.element, int32(slices.Index(e.names, name)))
	}
	if e.names == nil {
		fault.Raisef("every element is NULL")
	}
	return slices.DeleteFunc(pairs, func(pair Types) bool { return !e.has(pair[0]) || !e.has(pair[1]) })
}

func (e *byElement) has(t int) bool { return t < len(e.element) && e.element[t] != potential.NoElement }

// cutoffs also checks that each type that acts has an element.
func (e *byElement) cutoffs(
	c *Context, acts func(a, b int) bool, cutoff func(first, second int32) float64,
) [][]float64 {
	return potential.ByTypes(c.types(), func(a, b int) float64 {
		if !acts(a, b) {
			return 0
		}
		if !e.has(a) || !e.has(b) {
			lacks(ordered(a, b))
		}
		return cutoff(e.element[a], e.element[b])
	})
}

// manyBody completes a form with the elements of the types that have a partner.
func (e *byElement) manyBody(form potential.ManyBody, cutoffs [][]float64) potential.Part {
	form.Elements, form.Element = int32(len(e.names)), slices.Clone(e.element)
	for t := range form.Element {
		if slices.Max(cutoffs[t]) == 0 {
			form.Element[t] = potential.NoElement
		}
	}
	return potential.Part{Form: &form, Cutoffs: cutoffs}
}
