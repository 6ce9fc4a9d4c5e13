package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

// framesOf hands out a dump's frames, and fails each value that is not finite.
func (c *comparer) framesOf(lines *textfile.Lines, side string) func() (*frame, bool) {
	count, printed := 0, c.printed[side]
	return func() (*frame, bool) {
		count++
		f := readFrame(lines, count)
		if f == nil {
			return nil, false
		}
		for _, atom := range f.atoms {
			for k, word := range atom.words {
				if value, numeric := number(word); numeric && f.columns[k] != "element" {
					printed.add(word)
					c.finite(f.place, side, func() string {
						return fmt.Sprintf("%s of atom %d", f.columns[k], atom.id)
					}, value)
				}
			}
		}
		return f, true
	}
}

func (c *comparer) dumps(a, b *textfile.Lines) {
	inStep(c, c.framesOf(a, "REF"), c.framesOf(b, "NEW"), func(a, b *frame) {
		if c.problems == nil && c.sameAtoms(a, b) {
			c.frames(a, b)
		}
	})
}

// sameAtoms matches by id.
// Where a file has none, as in plain XYZ, its atoms are taken to be in the order of the other's.
func (c *comparer) sameAtoms(a, b *frame) bool {
	if len(a.atoms) != len(b.atoms) {
		c.problem("%v: REF has %d atoms and NEW %d", a.place, len(a.atoms), len(b.atoms))
		return false
	}
	for k := 0; k < len(a.atoms) && a.hasIDs && b.hasIDs; k++ {
		if idA, idB := a.atoms[k].id, b.atoms[k].id; idA != idB {
			c.problem("%v: %s has no atom %d",
				a.place, map[bool]string{true: "NEW", false: "REF"}[idA < idB], min(idA, idB))
			return false
		}
	}
	return true
}

func (c *comparer) frames(a, b *frame) {
	places, converted := map[string]int{}, map[string]bool{}
	for k, name := range b.columns {
		places[name] = k
	}
	for columnA, name := range a.columns {
		if name == "id" {
			continue
		}
		columnB, inNew := places[name]
		lengthA, lengthB := conversion(same), conversion(same)
		if twin, axis, scaled := twinOf(name); !inNew && twin != "" {
			lengthB = b.unscaled(twin, axis, a)
			if scaled {
				lengthA, lengthB = a.unscaled(name, axis, b), same
			}
			columnB, inNew = places[twin]
			inNew = inNew && lengthA != nil && lengthB != nil
			converted[twin] = true
		}
		if c.wants(name) && c.found(name, inNew) {
			c.column(a, b, columnA, columnB, lengthA, lengthB)
		}
	}
	for name := range places {
		if name != "id" && !converted[name] {
			c.inNew[name] = true
		}
	}
	if a.box != nil && c.wants("box") && c.found("box", b.box != nil) {
		c.cells(a.place, a.box, b.box)
	}
}

func same(value float64, _ []string) float64 { return value }

// twinOf returns the column that holds the same position in the other form, and whether name is the scaled one.
func twinOf(name string) (twin string, axis int, scaled bool) {
	if name == "" {
		return "", 0, false
	}
	axis = strings.IndexByte("xyz", name[0])
	form := slices.Index([]string{"", "s", "u", "su"}, name[1:])
	if axis < 0 || form < 0 {
		return "", 0, false
	}
	return name[:1] + []string{"s", "", "su", "u"}[form], axis, form%2 == 1
}

// conversion turns a column's value into the form that is compared. It may need the atom's other words.
type conversion func(value float64, words []string) float64

// unscaled returns how to turn a column of scaled positions into lengths, with the other frame's box if this has none.
// It returns nil if there is no box, or a tilt needs a column that the frame lacks.
func (f *frame) unscaled(name string, axis int, other *frame) conversion {
	box := cmp.Or(f.box, other.box)
	if box == nil {
		return nil
	}
	var columns [3]int
	for edge := range columns {
		columns[edge] = slices.Index(f.columns, "xyz"[edge:edge+1]+name[1:])
		if columns[edge] < 0 && box.edges[edge][axis] != 0 {
			return nil
		}
	}
	return func(_ float64, words []string) float64 {
		length := box.origin[axis]
		for edge, column := range columns {
			if column >= 0 {
				fraction, _ := number(words[column])
				length += fraction * box.edges[edge][axis]
			}
		}
		return length
	}
}

func (c *comparer) column(a, b *frame, columnA, columnB int, lengthA, lengthB conversion) {
	for k, atom := range a.atoms {
		what := func() string { return fmt.Sprintf("%s of atom %d", a.columns[columnA], atom.id) }
		wordA, wordB := atom.words[columnA], b.atoms[k].words[columnB]
		valueA, numericA := number(wordA)
		valueB, numericB := number(wordB)
		// No tolerance makes one type another.
		if numericA && numericB && !slices.Contains([]string{"type", "element", "ix", "iy", "iz"}, a.columns[columnA]) {
			c.values(a.place, a.columns[columnA], what, lengthA(valueA, atom.words), lengthB(valueB, b.atoms[k].words))
			continue
		}
		c.compared++
		if wordA != wordB && (!numericA || !numericB || valueA != valueB) {
			c.problem("%v: %s is %.40q in REF and %.40q in NEW", a.place, what(), wordA, wordB)
			return
		}
	}
}
