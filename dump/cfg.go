package dump

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/md"
)

// AtomEye's extended CFG format has one frame in a file. Its first columns are the mass, the type and the position
// as shares of the box.
const cfgColumns = 5

// cfgScale is how much larger a box is drawn around unwrapped positions, so that no viewer wraps them again.
func (w *Writer) cfgScale() float64 {
	if w.settings.Columns[2] == "xsu" {
		return 10
	}
	return 1
}

func (w *Writer) cfgHeader(text []byte, frame md.Frame, atoms int) []byte {
	text = fmt.Appendf(text, "Number of particles = %d\n", atoms)
	if w.Wrong != "" {
		text = fmt.Appendf(text, "# %s\n", w.Wrong)
	}
	text = fmt.Appendf(text, "A = %g Angstrom (basic length-scale)\n", w.cfgScale())
	for row, edge := range frame.Box().Edges() {
		var vector md.Vec
		vector[row] = edge
		for column, length := range vector {
			text = fmt.Appendf(text, "H0(%d,%d) = %.6g A\n", row+1, column+1, length)
		}
	}
	text = fmt.Appendf(text, ".NO_VELOCITY.\nentry_count = %d\n", len(w.columns)-2)
	for k, name := range w.settings.Labels[cfgColumns:] {
		text = fmt.Appendf(text, "auxiliary[%d] = %s\n", k, plainName.Replace(name))
	}
	return text
}

// plainName takes the brackets out of a column's name.
var plainName = strings.NewReplacer("[", "_", "]", "")

// shapeForCFG gives the mass and the element a line each.
func (w *Writer) shapeForCFG(cells []cell, frame md.Frame) {
	types, scale := frame.Types(), w.cfgScale()
	cells[0] = func(text []byte, i int) []byte { return fmt.Appendf(text, "%f \n", frame.Mass(types[i])) }
	cells[1] = func(text []byte, i int) []byte { return fmt.Appendf(text, "%s \n", w.settings.Elements[types[i]-1]) }
	for k := 2; k < cfgColumns; k++ {
		position, format := w.columns[k].values(frame), w.formats[k]
		if k == 2 {
			format.before = strings.TrimPrefix(format.before, " ")
		}
		shrunk := floats(0, func(md.Frame) func(int) float64 {
			return func(i int) float64 { return (position(i)-0.5)/scale + 0.5 }
		})
		cells[k] = format.bind(map[bool]column{true: w.columns[k], false: shrunk}[scale == 1], frame, nil)
	}
}
