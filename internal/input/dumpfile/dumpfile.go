// Package dumpfile reads one frame of a LAMMPS text dump, for the command read_dump.
package dumpfile

import (
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// Request says what to read.
type Request struct {
	Script string // beside which the file is also looked for
	Step   int64
	Fields []string          // such as x, vy, iz, fx or type
	Labels map[string]string // the headings of fields, where the script names them
	// Scaled and Unwrapped say what the positions are, unless their headings do.
	Scaled, Unwrapped bool
	Types             int
}

// Frame is what has been read. Each atom's record is followed by its force.
type Frame struct {
	Box       md.Box
	Atoms     *listing.Atoms
	Unwrapped bool
	Notes     []string // for the user
}

// Load reads a file, which may be compressed.
func Load(path string, request Request) *Frame {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		fault.Raisef("%s is not a regular file, and a dump is read twice: to check the script, and to run it", path)
	}
	return fault.Must(textfile.Parse(path, request.Read))
}

type reader struct {
	*textfile.Lines
	Request
	Frame
}

// Read finds the first frame of the step.
func (q Request) Read(text io.Reader, name string) (frame *Frame, err error) {
	defer fault.Catch(&err)
	r := &reader{Lines: textfile.NewLines(text, name), Request: q}
	for {
		step, atoms, headings := r.header()
		if step == q.Step {
			r.atoms(atoms, headings)
			return &r.Frame, r.Err()
		}
		for range atoms {
			r.line(0)
		}
	}
}

// line returns the next one's words. A count above 0 is how many they must be.
func (r *reader) line(count int) []string {
	words, _ := r.Words()
	if len(words) == 0 {
		r.Failf("the file ends without a whole frame of step %d", r.Step)
	}
	if count > 0 && len(words) != count {
		r.Failf("the number of values should be %d, and is %d", count, len(words))
	}
	return words
}

func (r *reader) header() (step int64, atoms int, headings []string) {
	step, atoms, r.Box = -1, -1, md.Box{}
	for {
		words := r.line(0)
		switch strings.Join(words[:min(len(words), 2)], " ") {
		case "ITEM: UNITS", "ITEM: TIME":
			r.line(1)
		case "ITEM: TIMESTEP":
			step = int64(r.Int(r.line(1)[0], 0, math.MaxInt64))
		case "ITEM: NUMBER":
			atoms = r.Int(r.line(1)[0], 0, math.MaxInt32)
		case "ITEM: BOX":
			r.box(words)
		case "ITEM: ATOMS":
			if step < 0 || atoms < 0 || r.Box == (md.Box{}) {
				r.Failf("the frame lacks its step, its number of atoms or its box")
			}
			return step, atoms, words[2:]
		default:
			r.Failf("expected an ITEM: line of a LAMMPS text dump")
		}
	}
}

func (r *reader) box(heading []string) {
	const tilted = "the box is tilted, and only orthogonal boxes are supported" + datafile.Elsewhere
	if slices.Contains(heading, "abc") {
		r.Failf(tilted)
	}
	count := map[bool]int{false: 2, true: 3}[slices.Contains(heading, "xy")]
	for axis := range 3 {
		words := r.line(count)
		r.Box.Lo[axis], r.Box.Hi[axis] = r.Float(words[0]), r.Float(words[1])
		edge := r.Box.Edges()[axis]
		if edge <= 0 {
			r.Failf("the lower bound must be below the upper")
		}
		if count == 3 && math.Abs(r.Float(words[2])) > 1e-10*edge {
			r.Failf(tilted)
		}
	}
}

// column returns a field's place. As in LAMMPS, a position is the plain one, or else the first of its other forms.
func (r *reader) column(field string, headings []string) (place int, scaled, unwrapped bool) {
	if label, named := r.Labels[field]; named {
		place, scaled, unwrapped = slices.Index(headings, label), r.Scaled, r.Request.Unwrapped
		field = label
	} else {
		place = slices.Index(headings, field)
		if place < 0 && len(field) == 1 {
			place = slices.IndexFunc(headings, func(h string) bool {
				return h == field+"s" || h == field+"u" || h == field+"su"
			})
			scaled = place >= 0 && strings.Contains(headings[place], "s")
			unwrapped = place >= 0 && strings.Contains(headings[place], "u")
		}
	}
	if place < 0 {
		r.Failf("there is no column %.40s", field)
	}
	return place, scaled, unwrapped
}

// setter returns how one field goes from an atom's words to its record or its force.
func (r *reader) setter(field string, headings []string, record *atom.Record, force *md.Vec) func(words []string) {
	place, scaled, unwrapped := r.column(field, headings)
	axis := int(field[len(field)-1]) - 'x'
	switch {
	case field == "id":
		return func(words []string) { record.ID = int32(r.Int(words[place], 1, math.MaxInt32)) }
	case field == "type":
		return func(words []string) { record.Type = int32(r.Int(words[place], 1, int64(r.Types))) }
	case field[0] == 'i':
		return func(words []string) {
			record.Image[axis] = int32(r.Int(words[place], -datafile.MaxImage, datafile.MaxImage))
		}
	case len(field) == 2:
		to := map[byte]*md.Vec{'v': &record.V, 'f': force}[field[0]]
		return func(words []string) { to[axis] = r.Float(words[place]) }
	}
	r.Frame.Unwrapped = r.Frame.Unwrapped || unwrapped
	lo, edge := r.Box.Lo[axis], r.Box.Edges()[axis]
	return func(words []string) {
		record.X[axis] = r.Float(words[place])
		if scaled {
			record.X[axis] = float64(record.X[axis]*edge) + lo
		}
		if math.Abs(record.X[axis]-lo) > datafile.MaxImage*edge {
			r.Failf("the atom is more than the limit of %d boxes away", datafile.MaxImage)
		}
	}
}

func (r *reader) atoms(count int, headings []string) {
	record, force := atom.Record{Mask: atom.AllGroup}, make([]md.Vec, 1)
	var setters []func([]string)
	for _, field := range append([]string{"id"}, r.Fields...) {
		setters = append(setters, r.setter(field, headings, &record, &force[0]))
	}
	r.Atoms = &listing.Atoms{Columns: []atom.Column{{Name: "force", Width: 3}}}
	for range count {
		words := r.line(len(headings))
		for _, set := range setters {
			set(words)
		}
		if !r.Atoms.Add(record, atom.Bytes(force)) {
			r.Failf("id %d is repeated", record.ID)
		}
	}
	r.Notes = r.CutShort()
}
