// Package datafile reads and writes LAMMPS data files of atom_style atomic.
package datafile

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// Data is a data file's contents.
type Data struct {
	Box       md.Box
	Triclinic bool      // it has a line of tilts, which are 0
	Masses    []float64 // by type, from 1; 0 where the file gives none
	Atoms     *listing.Atoms
	Pairs     Pairs
	Labels    map[string]int // the type that each names
	Notes     []string       // for the user
}

// Pairs is a file's pair coefficients. Only a pair style can tell whether they are right.
type Pairs struct {
	Style string // that the section's comment names, if any
	Every bool   // whether there is a line for each pair of types, and not just for each type
	Lines []PairLine
}

// PairLine has the words of a pair_coeff.
type PairLine struct {
	Number int
	Words  []string
}

// Elsewhere ends the refusal of what LAMMPS can run and we cannot.
const Elsewhere = "; mdsync record and mdsync advise take any LAMMPS job"

// MaxImage limits image flags, and how many boxes outside an atom may lie.
const MaxImage = 1_000_000

type reader struct {
	*textfile.Lines
	Data
	atoms, types int
	space        atom.Space
	tilt         float64 // the largest
	tiltLine     int
	seen         map[string]bool
}

// Cache reads each data file once, however often its input is executed. The zero value is ready.
type Cache struct{ files sync.Map }

// Load has rank 0 read a file, and tells the others all but its atoms.
func (c *Cache) Load(world *comm.World, path string, space atom.Space) *Data {
	read := func(text io.Reader, name string) (*Data, error) { return Read(text, name, space) }
	return comm.Share(world, func() *Data {
		return fault.Once(&c.files, fmt.Sprint(space, path), func() *Data {
			return fault.Must(textfile.Parse(path, read))
		})
	})
}

// Read parses a data file for a box with the given faces.
func Read(text io.Reader, name string, space atom.Space) (data *Data, err error) {
	defer fault.Catch(&err)
	r := &reader{
		Lines: textfile.NewLines(text, name), space: space, Data: Data{Atoms: &listing.Atoms{}},
		seen: map[string]bool{},
	}
	r.Box = md.Box{Lo: md.Vec{-0.5, -0.5, -0.5}, Hi: md.Vec{0.5, 0.5, 0.5}}
	if title, _ := r.Next(); strings.Contains(title, summary.WrongMark) {
		r.Notes = append(r.Notes, name+" comes from a run that --forget made wrong on purpose")
	}
	words, comment := r.Words()
	for ; len(words) > 0 && !isSection(words); words, comment = r.Words() {
		r.headerLine(words)
	}
	// Converters leave rounding errors from the cosine of a right angle.
	if edges := r.Box.Edges(); r.tilt > 1e-10*slices.Max(edges[:]) {
		r.Number = r.tiltLine
		r.Failf("the box is tilted, and only orthogonal boxes are supported" + Elsewhere)
	}
	if r.types == 0 {
		r.Failf(`the header has no "atom types" line (the first line is a title, and is skipped)`)
	}
	r.Masses = make([]float64, r.types+1)
	for len(words) > 0 {
		words, comment = r.section(strings.Join(words, " "), comment)
	}
	if r.Atoms.Count != int64(r.atoms) {
		r.Failf("the header announces %d atoms, but there is no Atoms section", r.atoms)
	}
	return &r.Data, r.Err()
}

func isSection(words []string) bool {
	first, _ := utf8.DecodeRuneInString(words[0])
	return unicode.IsLetter(first)
}

func (r *reader) headerLine(words []string) {
	values := max(slices.IndexFunc(words, func(word string) bool { return isSection([]string{word}) }), 0)
	keyword := strings.Join(words[values:], " ")
	axis := slices.Index([]string{"xlo xhi", "ylo yhi", "zlo zhi"}, keyword)
	switch {
	case keyword == "atoms" && values == 1:
		r.atoms = r.Int(words[0], 0, math.MaxInt32)
	case keyword == "atom types" && values == 1:
		r.types = r.Int(words[0], 1, potential.MaxTypes)
	case axis >= 0 && values == 2:
		r.Box.Lo[axis], r.Box.Hi[axis] = r.Float(words[0]), r.Float(words[1])
		if r.Box.Lo[axis] >= r.Box.Hi[axis] {
			r.Failf("%s: the lower bound must be below the upper", keyword)
		}
	case keyword == "xy xz yz" && values == 3:
		r.tilt = max(math.Abs(r.Float(words[0])), math.Abs(r.Float(words[1])), math.Abs(r.Float(words[2])))
		r.tiltLine, r.Triclinic = r.Number, true
		// It only reserves memory.
	case values == 1 && strings.HasPrefix(keyword, "extra ") && strings.HasSuffix(keyword, " per atom"):
	case values != 1 || words[0] != "0": // writers list "0 bonds" and the like
		r.Failf("unsupported header line %.60q: only atom_style atomic in an orthogonal box is supported"+Elsewhere,
			strings.Join(words, " "))
	}
}

// section reads one section, and returns the line after it.
func (r *reader) section(name, style string) (next []string, comment string) {
	sections := map[string]struct {
		rows int
		read func(words []string)
	}{
		"Atoms": {r.atoms, r.atom}, "Velocities": {r.atoms, r.velocity}, "Masses": {r.types, r.mass},
		"Atom Type Labels": {r.types, r.label},
		"Pair Coeffs":      {r.types, func(words []string) { r.pair(append([]string{words[0]}, words...)) }},
		"PairIJ Coeffs":    {r.types * (r.types + 1) / 2, r.pair},
	}
	section, known := sections[name]
	style, _, _ = strings.Cut(strings.ReplaceAll(style, "\t", " "), " ")
	switch {
	case !known:
		r.Failf("unsupported section %.60q", name)
	case r.seen[name]:
		r.Failf("a second %s section", name)
	case name == "Velocities" && !r.seen["Atoms"]:
		r.Failf("Velocities must come after Atoms")
	case name == "Atoms" &&
		slices.Contains([]string{"charge", "full", "molecular", "bond", "angle", "sphere", "dipole"}, style):
		r.Failf("the atoms are of style %s, and only atomic is supported"+Elsewhere, style)
	case strings.HasPrefix(name, "Pair"):
		r.Pairs.Style, r.Pairs.Every = potential.WithoutSuffix(style), name == "PairIJ Coeffs"
	}
	r.seen[name] = true
	for row := range section.rows {
		words, _ := r.Words()
		if _, ended := sections[strings.Join(words[:min(len(words), 3)], " ")]; ended || len(words) == 0 {
			r.Failf("%s ends after %d of the %d lines that the header announces", name, row, section.rows)
		}
		section.read(words)
	}
	r.Notes = append(r.Notes, r.CutShort()...)
	next, comment = r.Words()
	if len(next) > 0 && !isSection(next) {
		r.Failf("%s has more than the %d lines that the header announces", name, section.rows)
	}
	return next, comment
}

func (r *reader) expect(words []string, columns string, counts ...int) {
	if !slices.Contains(counts, len(words)) {
		r.Failf("expected %s, and found %d values", columns, len(words))
	}
}

func (r *reader) atomType(word string) int {
	if number, ok := r.Labels[word]; ok {
		return number
	}
	return r.Int(word, 1, int64(r.types))
}

func (r *reader) atom(words []string) {
	r.expect(words, "id, type, x, y, z and optionally three image flags", 5, 8)
	record := atom.Record{
		ID: int32(r.Int(words[0], 1, math.MaxInt32)), Type: int32(r.atomType(words[1])), Mask: atom.AllGroup,
	}
	for axis, edge := range r.Box.Edges() {
		record.X[axis] = r.Float(words[2+axis])
		if math.Abs(record.X[axis]-r.Box.Lo[axis]) > MaxImage*edge {
			r.Failf("atom %d is more than %d box lengths outside the box", record.ID, MaxImage)
		}
		if len(words) == 8 {
			record.Image[axis] = int32(r.Int(words[5+axis], -MaxImage, MaxImage))
		}
		r.place(&record, axis)
	}
	if !r.Atoms.Add(record, nil) {
		r.Failf("id %d is repeated", record.ID)
	}
}

// place holds an atom to the faces along an axis.
func (r *reader) place(record *atom.Record, axis int) {
	x, faces := &record.X[axis], r.space.Faces[axis]
	if faces[0] == atom.Fixed && *x < r.Box.Lo[axis] || faces[1] == atom.Fixed && *x >= r.Box.Hi[axis] {
		r.Failf("atom %d is beyond a fixed face along %c", record.ID, 'x'+axis)
	}
	if axis == r.space.Dimensions() {
		if math.Abs(*x) > 1e-12 {
			r.Failf("atom %d is not at z = 0, as two dimensions need", record.ID)
		}
		*x = 0
	}
	if !r.space.Periodic(axis) {
		record.Image[axis] = 0
	}
}

func (r *reader) velocity(words []string) {
	r.expect(words, "id, vx, vy and vz", 4)
	id := int32(r.Int(words[0], 1, math.MaxInt32))
	if !r.Atoms.AddVelocity(id, md.Vec{r.Float(words[1]), r.Float(words[2]), r.Float(words[3])}) {
		r.Failf("id %d is repeated, or is not in Atoms", id)
	}
}

func (r *reader) mass(words []string) {
	r.expect(words, "a type and its mass", 2)
	atomType := r.atomType(words[0])
	if r.Masses[atomType] != 0 {
		r.Failf("type %d is repeated", atomType)
	}
	r.Masses[atomType] = r.Positive(words[1])
}

func (r *reader) label(words []string) {
	r.expect(words, "a type and its label", 2)
	if r.Labels == nil {
		r.Labels = map[string]int{}
	}
	r.Labels[words[1]] = r.atomType(words[0])
}

func (r *reader) pair(words []string) {
	if len(words) < 2 {
		r.Failf("expected two types")
	}
	types := []string{fmt.Sprint(r.atomType(words[0])), fmt.Sprint(r.atomType(words[1]))}
	r.Pairs.Lines = append(r.Pairs.Lines, PairLine{r.Number, append(types, words[2:]...)})
}
