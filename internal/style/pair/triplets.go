package pair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// MaxElements limits those of one many-body style.
const MaxElements = 32

// triplets is a style whose file has an entry for each centre, neighbour and other neighbour.
type triplets[Term any] struct {
	byElement
	terms []Term // the last element varies fastest
}

// read takes pair_coeff's words. An entry is three elements and then the columns, over any number of lines.
// makeTerm is also told whether the entry names one neighbour twice, and so has that pair's own values.
func (t *triplets[Term]) read(
	c *Context, pairs []Types, args *words.List, columns []string,
	makeTerm func(f file, values []float64, paired bool) Term,
) []Types {
	name := args.Word("a potential file")
	var given byElement
	pairs = given.readElements(c, pairs, args)
	count := len(given.names)
	if count > MaxElements {
		fault.Raisef("%d elements exceed the limit of %d", count, MaxElements)
	}
	t.terms = load(c, name, fmt.Sprint(columns, given.names), func(f file) []Term {
		terms, lines := make([]Term, count*count*count), make([]int, count*count*count)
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
			terms[place], lines[place] = makeTerm(f, values, j == k), f.Number
		}
		if place := slices.Index(lines, 0); place >= 0 {
			f.Failf("the file ends with no entry for %s %s %s",
				given.names[place/count/count], given.names[place/count%count], given.names[place%count])
		}
		return terms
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

// refuseNegative checks all columns but some.
func refuseNegative(f file, columns []string, values []float64, signed ...string) {
	for k, value := range values {
		if value < 0 && !slices.Contains(signed, columns[k]) {
			f.Failf("%s cannot be negative", columns[k])
		}
	}
}

// longest gives every pair that acts the longest range of any term, as LAMMPS does.
func (t *triplets[Term]) longest(c *Context, acts func(a, b int) bool, cutoff func(Term) float64) [][]float64 {
	longest := 0.0
	for _, term := range t.terms {
		longest = max(longest, cutoff(term))
	}
	return t.cutoffs(c, acts, func(_, _ int32) float64 { return longest })
}
