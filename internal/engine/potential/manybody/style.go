package manybody

import (
	"reflect"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
)

// Style is a pair style whose file has an entry for each centre, neighbour and other neighbour.
// Each is one file here, with a kernel NAME(terms []NAMETerm, Centre, []Bond) that is marked //mdsync:style.
type Style struct {
	Name string
	// Columns names an entry's values in the file's order. Of those, only Signed may be negative,
	// and Energies are converted with the units.
	Columns, Signed, Energies string
	// PairColumns are those that the kernel reads from a bond's pairEntry.
	PairColumns string
	// Angles, if set, is the column that the setting "threebody off" makes 0.
	Angles string
	// Check, if set, may raise a fault for an entry. A paired one names one neighbour twice.
	Check func(e Entry, paired bool)
	// Range returns the longest bond that an entry's term needs.
	Range func(Entry) float64
	// Pair, if set, gives a paired entry's two-body term, which is tabulated and so is no work for the kernel.
	// coulomb is the energy of two unit charges at unit distance.
	Pair  func(e Entry, coulomb float64) (cutoff float64, at func(r float64) (energy, force float64))
	Terms func(entries []Entry, elements int) Terms
}

// Entry is the values of one, by column.
type Entry = map[string]float64

// Styles lists them all.
var Styles []Style

//mdsync:host
func (s Style) register() Style {
	Styles = append(Styles, s)
	return s
}

// UnevenPairs reports whether some two elements' entries give their pair different terms.
//
//mdsync:host
func (s Style) UnevenPairs(entries []Entry, n int) bool {
	for column := range strings.FieldsSeq(s.PairColumns) {
		for k := range n * n {
			one, other := k/n, k%n
			if entries[(one*n+other)*n+other][column] != entries[(other*n+one)*n+one][column] {
				return true
			}
		}
	}
	return false
}

// Terms is a style's kernel, with a term for each centre, neighbour and other neighbour, the last varying fastest.
type Terms interface {
	Energy(Centre, []Bond) float64
	// Kernel names the function for a GPU, and Bytes is its table.
	Kernel() string
	Bytes() []byte
}

type terms[Term any] struct {
	kernel *func([]Term, Centre, []Bond) float64 // a pointer, so that equal terms are deeply equal
	list   []Term
}

// termsOf makes Style.Terms. term also gets the entry that has the two neighbours in the other order.
//
//mdsync:host
func termsOf[Term any](
	kernel func([]Term, Centre, []Bond) float64, term func(e, swapped Entry) Term,
) func([]Entry, int) Terms {
	return func(entries []Entry, n int) Terms {
		t := terms[Term]{&kernel, make([]Term, len(entries))}
		for k, e := range entries {
			t.list[k] = term(e, entries[k-k%(n*n)+k%n*n+k/n%n])
		}
		return t
	}
}

//mdsync:host
func (t terms[Term]) Energy(centre Centre, bonds []Bond) float64 {
	return (*t.kernel)(t.list, centre, bonds)
}

//mdsync:host
func (terms[Term]) Kernel() string { return strings.TrimSuffix(reflect.TypeFor[Term]().Name(), "Term") }

//mdsync:host
func (t terms[Term]) Bytes() []byte { return atom.Bytes(t.list) }
