package check

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// frame is one step of a LAMMPS text dump, or of a plain or extended XYZ file.
type frame struct {
	place
	box     *cell
	columns []string
	atoms   []dumpedAtom // by id
	hasIDs  bool         // else an id is a place in the frame
}

type dumpedAtom struct {
	id    int
	words []string
}

func (f *frame) where() place { return f.place }

// readFrame returns nil at the end of the file.
func readFrame(lines *textfile.Lines, number int) *frame {
	words, comment := lines.Words()
	if len(words) == 0 {
		fault.Raise(lines.Err())
		return nil
	}
	refuseIfMarked(lines, comment)
	f := &frame{place: place{unit: "frame", number: number}}
	var atoms int
	if words[0] == "ITEM:" {
		atoms = f.readItems(lines, words)
	} else {
		atoms = lines.Int(strings.Join(words, " "), 0, math.MaxInt32)
		f.readComment(lines)
	}
	idColumn, seen := slices.Index(f.columns, "id"), map[int]bool{}
	f.hasIDs = idColumn >= 0
	for k := range atoms {
		atom := dumpedAtom{k + 1, expect(lines, len(f.columns))}
		if f.columns == nil {
			f.columns = plainColumns(lines, len(atom.words))
		}
		if f.hasIDs {
			atom.id = lines.Int(atom.words[idColumn], 1, math.MaxInt64)
		}
		if seen[atom.id] {
			lines.Failf("id %d is repeated", atom.id)
		}
		f.atoms, seen[atom.id] = append(f.atoms, atom), true
	}
	slices.SortFunc(f.atoms, func(a, b dumpedAtom) int { return cmp.Compare(a.id, b.id) })
	return f
}

func expect(lines *textfile.Lines, values int) []string {
	words, _ := lines.Words()
	if len(words) == 0 {
		lines.Failf("the file ends inside a frame")
	}
	if values > 0 && len(words) != values {
		lines.Failf("expected %d values, and found %d", values, len(words))
	}
	return words
}

func (f *frame) readItems(lines *textfile.Lines, words []string) (atoms int) {
	for ; ; words = expect(lines, 0) {
		switch strings.Join(words[:min(len(words), 2)], " ") {
		case "ITEM: TIMESTEP":
			f.step, f.hasStep = int64(lines.Int(expect(lines, 1)[0], 0, math.MaxInt64)), true
		case "ITEM: NUMBER":
			atoms = lines.Int(expect(lines, 1)[0], 0, math.MaxInt32)
		case "ITEM: BOX":
			f.box = readCell(lines, words)
		case "ITEM: UNITS", "ITEM: TIME":
			expect(lines, 1)
		case "ITEM: ATOMS":
			f.columns = words[2:]
			if !slices.Contains(f.columns, "id") {
				lines.Failf("there is no id column to match atoms by")
			}
			return atoms
		default:
			lines.Failf("expected an ITEM: line")
		}
	}
}

func plainColumns(lines *textfile.Lines, count int) []string {
	columns := []string{"element", "x", "y", "z"}
	if count < len(columns) {
		lines.Failf("expected an element, x, y and z")
	}
	for len(columns) < count {
		columns = append(columns, fmt.Sprint("column", len(columns)+1))
	}
	return columns
}

var (
	xyzProperty = regexp.MustCompile(`(\w+):[SRIL]:([1-9])`)
	xyzStep     = regexp.MustCompile(`\b(?:step=|Timestep:\s*)(\d+)`)
	xyzLattice  = regexp.MustCompile(`\bLattice="([^"]*)"`)
	xyzOrigin   = regexp.MustCompile(`\bOrigin="([^"]*)"`)
	// xyzNames gives extended XYZ's properties the names that they have in a LAMMPS dump.
	xyzNames = map[string]string{
		"pos": "x y z", "velo": "vx vy vz", "forces": "fx fy fz", "image": "ix iy iz", "species": "element",
		"masses": "mass", "energies": "pe",
	}
)

// readComment reads an XYZ frame's second line, which in a plain file may be anything, or empty.
func (f *frame) readComment(lines *textfile.Lines) {
	comment, found := lines.Next()
	if !found {
		lines.Failf("the file ends inside a frame")
	}
	refuseIfMarked(lines, comment)
	if step := xyzStep.FindStringSubmatch(comment); step != nil {
		f.step, f.hasStep = int64(lines.Int(step[1], 0, math.MaxInt64)), true
	}
	if lattice := quotedNumbers(lines, xyzLattice, comment, 9); lattice != nil {
		f.box = &cell{}
		copy(f.box.origin[:], quotedNumbers(lines, xyzOrigin, comment, 3))
		for axis := range 3 {
			f.box.edges[axis] = md.Vec(lattice[3*axis:])
		}
	}
	for _, property := range xyzProperty.FindAllStringSubmatch(comment, -1) {
		name, count := property[1], int(property[2][0]-'0')
		customary := strings.Fields(cmp.Or(xyzNames[name], name))
		for k := range count {
			if len(customary) == count {
				f.columns = append(f.columns, customary[k])
			} else {
				f.columns = append(f.columns, fmt.Sprint(name, k+1))
			}
		}
	}
}

func quotedNumbers(lines *textfile.Lines, key *regexp.Regexp, comment string, count int) (values []float64) {
	quoted := key.FindStringSubmatch(comment)
	if quoted == nil {
		return nil
	}
	for word := range strings.FieldsSeq(quoted[1]) {
		values = append(values, lines.Float(word))
	}
	if len(values) != count {
		lines.Failf("expected %d numbers in %.60s", count, quoted[0])
	}
	return values
}
