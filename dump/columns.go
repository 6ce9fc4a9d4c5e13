package dump

import (
	"strings"

	"github.com/mdsync/mdsync/md"
)

// cell appends atom i's value in one column.
type cell func(text []byte, i int) []byte

// column is one dump keyword. Its fields are all that a run copies for it.
type column struct {
	fields md.Field
	kind   byte // extended XYZ's I, R or S
	// values returns each atom's number. An element's is its type.
	values func(md.Frame) func(i int) float64
}

var columns = map[string]column{
	"id":      listed(md.ID, 'I', md.Frame.IDs),
	"type":    listed(md.Type, 'I', md.Frame.Types),
	"element": listed(md.Type, 'S', md.Frame.Types),
	"pe":      listed(md.Energy, 'R', md.Frame.Energies),
	"mass": floats(md.Type, func(f md.Frame) func(int) float64 {
		types := f.Types()
		return func(i int) float64 { return f.Mass(types[i]) }
	}),
	"ke": floats(md.Type|md.V, func(f md.Frame) func(int) float64 {
		types, v, half := f.Types(), f.Velocities(), f.Units().ToEnergy/2
		return func(i int) float64 {
			return half * f.Mass(types[i]) * (v[i][0]*v[i][0] + v[i][1]*v[i][1] + v[i][2]*v[i][2])
		}
	}),
}

func init() {
	for axis, name := range []string{"x", "y", "z"} {
		columns[name] = component(md.X, md.Frame.Positions, axis)
		columns["v"+name] = component(md.V, md.Frame.Velocities, axis)
		columns["f"+name] = component(md.F, md.Frame.Forces, axis)
		columns[name+"s"] = floats(md.X, func(f md.Frame) func(int) float64 {
			x, lo, edge := f.Positions(), f.Box().Lo[axis], f.Box().Edges()[axis]
			return func(i int) float64 { return (x[i][axis] - lo) / edge }
		})
		columns[name+"u"] = floats(md.X|md.Image, func(f md.Frame) func(int) float64 {
			x, images, edge := f.Positions(), f.Images(), f.Box().Edges()[axis]
			return func(i int) float64 { return x[i][axis] + float64(float64(images[i][axis])*edge) }
		})
		columns[name+"su"] = floats(md.X|md.Image, func(f md.Frame) func(int) float64 {
			scaled, images := columns[name+"s"].values(f), f.Images()
			return func(i int) float64 { return scaled(i) + float64(images[i][axis]) }
		})
		columns["i"+name] = column{md.Image, 'I', func(f md.Frame) func(int) float64 {
			images := f.Images()
			return func(i int) float64 { return float64(images[i][axis]) }
		}}
	}
}

// columnOf also knows computes' and variables' columns, which need no field.
func columnOf(name string) (c column, known bool) {
	if !strings.HasPrefix(name, "c_") && !strings.HasPrefix(name, "v_") {
		c, known = columns[name]
		return c, known
	}
	return listed(0, 'R', func(f md.Frame) []float64 { return f.PerAtom(name) }), true
}

// listed makes a column that the frame holds as it is.
func listed[T int32 | float64](fields md.Field, kind byte, list func(md.Frame) []T) column {
	return column{fields, kind, func(f md.Frame) func(int) float64 {
		values := list(f)
		return func(i int) float64 { return float64(values[i]) }
	}}
}

func floats(fields md.Field, values func(md.Frame) func(i int) float64) column {
	return column{fields, 'R', values}
}

func component(field md.Field, vectors func(md.Frame) []md.Vec, axis int) column {
	return floats(field, func(f md.Frame) func(int) float64 {
		values := vectors(f)
		return func(i int) float64 { return values[i][axis] }
	})
}
