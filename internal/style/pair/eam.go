package pair

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// The embedded-atom method, from LAMMPS's three kinds of file.
func init() {
	about := About{Name: "eam", Coefficients: "a file", Mixes: true}
	about.register(func() style { return &eam{files: map[int]*potential.Tables{}} })
	for _, name := range []string{"eam/alloy", "eam/fs"} {
		About{Name: name, Coefficients: "a file, the elements"}.register(func() style { return &eamAlloy{name: name} })
	}
}

func loadEAM(c *Context, args *words.List, style string) *potential.Tables {
	return load(c, args.Word("a potential file"), style, func(f file) *potential.Tables {
		tables := fault.Must(potential.Read(f.Lines, style))
		tables.ScaleEnergies(f.energy)
		return tables
	})
}

// eam has a file for each type.
type eam struct{ files map[int]*potential.Tables }

func (*eam) settings(*words.List) {}

func (e *eam) coeff(c *Context, pairs []Types, args *words.List) []Types {
	pairs = slices.DeleteFunc(pairs, func(pair Types) bool { return pair[0] != pair[1] })
	file := loadEAM(c, args, "eam")
	for _, pair := range pairs {
		e.files[pair[0]], c.Masses[pair[0]] = file, cmp.Or(file.Masses[0], c.Masses[pair[0]])
	}
	return pairs
}

func (e *eam) parts(c *Context, _ modifiers, acts func(a, b int) bool) []potential.Part {
	files := make([]*potential.Tables, c.types())
	for a := range files {
		files[a] = e.files[a+1]
		for b := range files {
			if acts(a+1, b+1) && files[a] == nil {
				fault.Raisef("no pair coefficients for type %d", a+1)
			}
		}
	}
	for a := range files {
		files[a] = cmp.Or(files[a], cmp.Or(files...)) // any will do for a type that does not act
	}
	form, _, err := potential.FromFiles(files, nil)
	fault.Raise(err)
	return []potential.Part{form.Part(acts)}
}

// eamAlloy has one file for all.
type eamAlloy struct {
	byElement
	name string
	form *potential.EAM
}

func (*eamAlloy) settings(*words.List) {}

func (e *eamAlloy) coeff(c *Context, pairs []Types, args *words.List) []Types {
	file := loadEAM(c, args, e.name)
	var given byElement
	pairs = given.readElements(c, pairs, args)
	var names []string
	for _, element := range given.element[1:] {
		names = append(names, given.names[max(element, 0)]) // any will do for NULL
	}
	form, masses, err := potential.FromFiles([]*potential.Tables{file}, names)
	fault.Raise(err)
	e.byElement, e.form = given, form
	for k, mass := range masses {
		if e.has(k + 1) {
			c.Masses[k+1] = cmp.Or(mass, c.Masses[k+1])
		}
	}
	return pairs
}

func (e *eamAlloy) parts(c *Context, _ modifiers, acts func(a, b int) bool) []potential.Part {
	e.cutoffs(c, acts, func(_, _ int32) float64 { return 0 }) // for its check
	return []potential.Part{e.form.Part(acts)}
}
