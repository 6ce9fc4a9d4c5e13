package pair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// MaxElements limits those of one many-body style.
const MaxElements = 32

func init() {
	for _, described := range manybody.Styles {
		about := About{Name: described.Name, Coefficients: "a file, the elements"}
		if described.Angles != "" {
			about.Settings = "[`threebody off`]"
		}
		about.register(func() style { return &triplets{Style: described} })
	}
}

// triplets is a manybody.Style that is being set up.
type triplets struct {
	manybody.Style
	byElement
	entries   []manybody.Entry // the last element varies fastest
	pairsOnly bool
}

func (t *triplets) settings(args *words.List) {
	t.pairsOnly = t.Angles != "" && args.Take("threebody") && !args.Yes()
}

// coeff reads a file whose entries are three elements and then the columns, over any number of lines.
func (t *triplets) coeff(c *Context, pairs []Types, args *words.List) []Types {
	name, columns := args.Word("a potential file"), strings.Fields(t.Columns)
	var given byElement
	pairs = given.readElements(c, pairs, args)
	count := len(given.names)
	if count > MaxElements {
		fault.Raisef("%d elements exceed the limit of %d", count, MaxElements)
	}
	t.entries = load(c, name, fmt.Sprint(columns, given.names), func(f file) []manybody.Entry {
		entries, lines := make([]manybody.Entry, count*count*count), make([]int, count*count*count)
		for elements, values := readEntry(f, columns); elements != nil; elements, values = readEntry(f, columns) {
			i := slices.Index(given.names, elements[0])
			j := slices.Index(given.names, elements[1])
			k := slices.Index(given.names, elements[2])
			if min(i, j, k) < 0 {
				continue
			}
			place := (i*count+j)*count + k
			if lines[place] != 0 {
				f.Failf("%s already has an entry, on line %d", strings.Join(elements, " "), lines[place])
			}
			entries[place], lines[place] = t.entry(f, columns, values, j == k), f.Number
		}
		if place := slices.Index(lines, 0); place >= 0 {
			f.Failf("the file ends with no entry for %s %s %s",
				given.names[place/count/count], given.names[place/count%count], given.names[place%count])
		}
		return entries
	})
	t.byElement = given
	return pairs
}

// readEntry returns nil at the end of the file.
func readEntry(f file, columns []string) (elements []string, values []float64) {
	for len(values) < len(columns) {
		words, _ := f.Words()
		if len(words) == 0 && elements == nil {
			return nil, nil
		}
		if len(words) == 0 {
			f.Failf("the file ends before %s of the last entry", columns[len(values)])
		}
		for _, word := range words {
			switch {
			case len(elements) < 3:
				elements = append(elements, word)
			case len(values) == len(columns):
				f.Failf("%.40q comes after the %d values of an entry", word, len(columns))
			default:
				values = append(values, f.Float(word))
			}
		}
	}
	return elements, values
}

func (t *triplets) entry(f file, columns []string, values []float64, paired bool) manybody.Entry {
	entry := manybody.Entry{}
	for k, column := range columns {
		if values[k] < 0 && !slices.Contains(strings.Fields(t.Signed), column) {
			f.Failf("%s cannot be negative", column)
		}
		entry[column] = values[k]
	}
	for column := range strings.FieldsSeq(t.Energies) {
		entry[column] *= f.energy
	}
	if t.Check != nil {
		f.Check(fault.Try(func() { t.Check(entry, paired) }))
	}
	return entry
}

// parts gives every pair that acts the longest range of any term, as LAMMPS does.
func (t *triplets) parts(c *Context, _ modifiers, acts func(a, b int) bool) []potential.Part {
	entries, longest := slices.Clone(t.entries), 0.0
	for k, entry := range entries {
		longest = max(longest, t.Range(entry))
		if t.pairsOnly {
			entries[k] = maps.Clone(entry)
			entries[k][t.Angles] = 0
		}
	}
	cutoffs := t.cutoffs(c, acts, func(_, _ int32) float64 { return longest })
	form := potential.ManyBody{
		Triplets: t.Terms(entries, len(t.names)), UnevenPairs: t.UnevenPairs(entries, len(t.names)),
	}
	parts := []potential.Part{t.manyBody(form, cutoffs)}
	if t.Pair != nil {
		parts = append(parts, t.pairPart(c, acts))
	}
	return parts
}

// pairPart tabulates the two-body terms. A file may give the two ends of a pair different ones.
// LAMMPS then chooses by the atoms' ids, and we take the mean.
func (t *triplets) pairPart(c *Context, acts func(a, b int) bool) potential.Part {
	count := int32(len(t.names))
	return tabulate(c, func(a, b int) (key string, formula potential.Formula) {
		if !acts(a, b) {
			return "", formula
		}
		first, second := min(t.element[a], t.element[b]), max(t.element[a], t.element[b])
		name := fmt.Sprintf("%s between %s and %s", t.Name, t.names[first], t.names[second])
		cutoff, one := t.Pair(t.entries[(first*count+second)*count+second], coulomb[c.Units])
		otherCutoff, other := t.Pair(t.entries[(second*count+first)*count+first], coulomb[c.Units])
		if cutoff != otherCutoff {
			fault.Raisef("%s: the file gives the two ends different cutoffs, %v and %v", name, cutoff, otherCutoff)
		}
		return name, potential.Formula{Name: name, Cutoff: cutoff, At: func(r float64) (energy, force float64) {
			energy, force = one(r)
			otherEnergy, otherForce := other(r)
			return (energy + otherEnergy) / 2, (force + otherForce) / 2
		}}
	})
}
