package check

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/textfile"
)

// frame is one step of a LAMMPS text dump or an extended XYZ file.
type frame struct {
	step    int64
	box     []float64
	columns []string
	ids     []int
	rows    map[int][]string
}

// readFrame returns nil at the end of the file.
func readFrame(lines *textfile.Lines) *frame {
	words, _ := lines.Words()
	if len(words) == 0 {
		fault.Raise(lines.Err())
		return nil
	}
	f := &frame{rows: map[int][]string{}}
	var atoms int
	if words[0] == "ITEM:" {
		atoms = f.readItems(lines, words)
	} else {
		atoms = lines.Int(words[0], 0, math.MaxInt32)
		f.readProperties(lines)
	}
	idColumn := slices.Index(f.columns, "id")
	if idColumn < 0 {
		fault.Raise(lines.Errorf("there is no id column to match atoms by"))
	}
	for range atoms {
		row := expect(lines, len(f.columns))
		id := lines.Int(row[idColumn], 1, math.MaxInt64)
		if f.rows[id] != nil {
			fault.Raise(lines.Errorf("id %d is repeated", id))
		}
		f.ids, f.rows[id] = append(f.ids, id), row
	}
	return f
}

func expect(lines *textfile.Lines, values int) []string {
	words, _ := lines.Words()
	if len(words) == 0 {
		fault.Raise(lines.Errorf("the file ends inside a frame"))
	}
	if values > 0 && len(words) != values {
		fault.Raise(lines.Errorf("expected %d values, and found %d", values, len(words)))
	}
	return words
}

func (f *frame) readItems(lines *textfile.Lines, words []string) (atoms int) {
	for ; ; words = expect(lines, 0) {
		switch strings.Join(words[:min(len(words), 2)], " ") {
		case "ITEM: TIMESTEP":
			f.step = int64(lines.Int(expect(lines, 1)[0], 0, math.MaxInt64))
		case "ITEM: NUMBER":
			atoms = lines.Int(expect(lines, 1)[0], 0, math.MaxInt32)
		case "ITEM: BOX":
			for range 3 {
				bounds := expect(lines, 2)
				f.box = append(f.box, lines.Float(bounds[0]), lines.Float(bounds[1]))
			}
		case "ITEM: UNITS", "ITEM: TIME":
			expect(lines, 1)
		case "ITEM: ATOMS":
			f.columns = words[2:]
			return atoms
		default:
			fault.Raise(lines.Errorf("expected an ITEM: line"))
		}
	}
}

var (
	xyzProperty = regexp.MustCompile(`(\w+):[SRIL]:([1-9])`)
	xyzStep     = regexp.MustCompile(`\bstep=(\d+)`)
	xyzVectors  = map[string][]string{"pos": {"x", "y", "z"}, "velo": {"vx", "vy", "vz"}, "forces": {"fx", "fy", "fz"}, "image": {"ix", "iy", "iz"}}
)

func (f *frame) readProperties(lines *textfile.Lines) {
	comment := strings.Join(expect(lines, 0), " ")
	if step := xyzStep.FindStringSubmatch(comment); step != nil {
		f.step = int64(lines.Int(step[1], 0, math.MaxInt64))
	}
	for _, property := range xyzProperty.FindAllStringSubmatch(comment, -1) {
		name, count := property[1], int(property[2][0]-'0')
		for k := range count {
			switch {
			case count == 1:
				f.columns = append(f.columns, name)
			case count == len(xyzVectors[name]):
				f.columns = append(f.columns, xyzVectors[name][k])
			default:
				f.columns = append(f.columns, fmt.Sprint(name, k+1))
			}
		}
	}
}

// dumps compares frame by frame, so that memory does not grow with the trajectory.
func (c *comparer) dumps(linesA, linesB *textfile.Lines) {
	for len(c.problems) == 0 {
		switch a, b := readFrame(linesA), readFrame(linesB); {
		case a == nil && b == nil:
			return
		case b == nil || a != nil && a.step < b.step:
			c.problem("NEW is missing step %d", a.step)
		case a == nil || b.step < a.step:
			c.problem("REF is missing step %d", b.step)
		case len(a.ids) != len(b.ids):
			c.problem("step %d: REF has %d atoms and NEW %d", a.step, len(a.ids), len(b.ids))
		default:
			c.frames(a, b)
		}
	}
}

func (c *comparer) frames(a, b *frame) {
	before := c.compared
	for _, id := range a.ids {
		if b.rows[id] == nil {
			c.problem("step %d: NEW has no atom %d", a.step, id)
			return
		}
	}
	places := map[string]int{}
	for k, name := range b.columns {
		places[name] = k
	}
	for columnA, name := range a.columns {
		columnB, shared := places[name]
		for k := 0; shared && name != "id" && k < len(a.ids); k++ {
			id := a.ids[k]
			wordA, wordB := a.rows[id][columnA], b.rows[id][columnB]
			valueA, numericA := number(wordA)
			if valueB, numericB := number(wordB); numericA && numericB {
				c.values(a.step, func() string { return fmt.Sprintf("%s of atom %d", name, id) }, valueA, valueB)
			} else if c.compared++; wordA != wordB {
				c.problem("step %d: %s of atom %d is %.40q in REF and %.40q in NEW", a.step, name, id, wordA, wordB)
				return
			}
		}
	}
	for k := 0; k < min(len(a.box), len(b.box)) && c.compared > before; k++ {
		c.values(a.step, func() string { return "a bound of the box" }, a.box[k], b.box[k])
	}
}
