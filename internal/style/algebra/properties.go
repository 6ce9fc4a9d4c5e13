package algebra

import (
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/random"
	"github.com/mdsync/mdsync/internal/style"
)

// Property writes one of the atoms' own values to the Result, for a group.
type Property func(s *style.Step, group uint32)

var properties = map[string]Property{
	"id":   func(s *style.Step, group uint32) { idOf{}.run(s, group) },
	"type": func(s *style.Step, group uint32) { typeOf{}.run(s, group) },
	"mass": func(s *style.Step, group uint32) { massOf{}.run(s, group) },
}

func init() {
	for axis, name := range []string{"x", "y", "z"} {
		properties[name] = func(s *style.Step, group uint32) { positionOf{axis: axis, scale: 1}.run(s, group) }
		properties[name+"s"] = func(s *style.Step, group uint32) {
			positionOf{axis, s.Box().Lo[axis], 1 / s.Box().Edges()[axis]}.run(s, group)
		}
		properties[name+"u"] = func(s *style.Step, group uint32) {
			imageOf{axis, 1, s.Box().Edges()[axis]}.run(s, group)
		}
		properties["i"+name] = func(s *style.Step, group uint32) { imageOf{axis, 0, 1}.run(s, group) }
		properties["v"+name] = func(s *style.Step, group uint32) { velocityOf{axis}.run(s, group) }
		properties["f"+name] = func(s *style.Step, group uint32) { forceOf{axis}.run(s, group) }
	}
}

// Properties lists their names.
func Properties() []string { return slices.Sorted(maps.Keys(properties)) }

// PropertyNamed returns nil for any other name.
func PropertyNamed(name string) Property { return properties[name] }

// One kernel for each field, so that each declares only its own.
type (
	idOf       struct{}
	typeOf     struct{}
	massOf     struct{}
	velocityOf struct{ axis int }
	forceOf    struct{ axis int }
	positionOf struct {
		axis          int
		origin, scale float64
	}
	imageOf struct {
		axis            int
		position, image float64 // their weights
	}
)

//mdsync:kernel
func (idOf) Atom(id peratom.ID, out *peratom.Result) { *out = float64(id) }

//mdsync:kernel
func (typeOf) Atom(number peratom.Type, out *peratom.Result) { *out = float64(number) }

//mdsync:kernel
func (massOf) Atom(m peratom.Mass, out *peratom.Result) { *out = m }

//mdsync:kernel
func (k velocityOf) Atom(v peratom.Velocity, out *peratom.Result) {
	for a := range 3 {
		if k.axis == a {
			*out = v[a]
		}
	}
}

//mdsync:kernel
func (k forceOf) Atom(f peratom.Force, out *peratom.Result) {
	for a := range 3 {
		if k.axis == a {
			*out = f[a]
		}
	}
}

//mdsync:kernel
func (k positionOf) Atom(x peratom.Position, out *peratom.Result) {
	for a := range 3 {
		if k.axis == a {
			*out = (x[a] - k.origin) * k.scale
		}
	}
}

//mdsync:kernel
func (k imageOf) Atom(x peratom.Position, image peratom.Image, out *peratom.Result) {
	for a := range 3 {
		if k.axis == a {
			*out = k.position*x[a] + k.image*float64(image[a])
		}
	}
}

// uniformOf is random.Fraction of a draw that depends on the atom's id.
type uniformOf struct{ stream uint64 }

//mdsync:kernel
func (k uniformOf) Atom(id peratom.ID, out *peratom.Result) {
	z := k.stream + uint64(id)*random.Golden
	z = (z ^ z>>30) * random.Scramble1
	z = (z ^ z>>27) * random.Scramble2
	*out = (float64(int((z^z>>31)>>12)) + 0.5) * 0x1p-52
}
