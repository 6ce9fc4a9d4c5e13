package fix

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// wall is what every kind has: a face of the box that it stands for, and where it is.
type wall struct {
	axis     int
	inward   float64 // 1 for a lower face, −1 for an upper
	position *style.Number
	unit     float64
}

// readWalls reads faces, each followed by its position and by what more reads, and then keywords.
func readWalls(d *style.Definition, more func(), keywords map[string]func()) (walls []*wall) {
	unit, anywhere := d.Spacing, false
	options := map[string]func(){"units": func() { unit = d.Unit() }}
	if more != nil {
		options["pbc"] = func() { anywhere = d.Yes() }
	}
	maps.Copy(options, keywords)
	for face, name := range []string{"xlo", "xhi", "ylo", "yhi", "zlo", "zhi"} {
		options[name] = func() {
			w := &wall{axis: face / 2, inward: float64(1 - 2*(face%2))}
			if slices.ContainsFunc(walls,
				func(other *wall) bool { return other.axis == w.axis && other.inward == w.inward }) {
				fault.Raisef("that face is given twice")
			}
			if d.Take("EDGE") {
				w.position, w.unit = &style.Number{Constant: [2]md.Vec{d.Box().Lo, d.Box().Hi}[face%2][w.axis]}, 1
			} else {
				w.position = d.Number("a position", d.Float)
			}
			walls = append(walls, w)
			if more != nil {
				more()
			}
		}
	}
	d.Options(options)
	if walls == nil {
		fault.Raisef("expected a face, such as xlo")
	}
	for _, w := range walls {
		w.unit = cmp.Or(w.unit, unit[w.axis])
		if w.axis >= d.Space().Dimensions() || d.Space().Periodic(w.axis) && !anywhere {
			fault.Raisef("%c is periodic, so it cannot have a wall", 'x'+w.axis)
		}
	}
	return walls
}

func (w *wall) now(s *style.Step) float64 { return float64(w.position.Now(s) * w.unit) }
