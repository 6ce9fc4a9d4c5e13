package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "indent",
	Arguments: "The force constant; `sphere`, `cylinder` or `plane`; `side`, `units`",
	Values:    "The energy; the force on it",
	Minimizes: true,
}.RegisterFix(func(d *style.Definition) style.Fix {
	f := &indent{every: every{1, style.PostForce}, stiffness: d.NonNegative("a force constant"), side: 1}
	unit := d.Spacing
	round := func(along int) {
		f.plane, f.centre = false, [3]*style.Number{}
		for axis := range f.centre {
			if axis != along {
				f.centre[axis] = d.Number("a centre", d.Float)
			}
		}
		f.radius = d.Number("a radius", d.Float)
	}
	d.Options(map[string]func(){
		"sphere":   func() { round(-1) },
		"cylinder": func() { round(d.Axis()) },
		"plane": func() {
			axis := d.Axis()
			f.plane, f.centre, f.radius = true, [3]*style.Number{}, &style.Number{}
			f.centre[axis] = d.Number("a position", d.Float)
			f.facing = map[string]float64{"lo": 1, "hi": -1}[d.OneOf("lo", "hi")]
		},
		"side":  func() { f.side = map[string]float64{"out": 1, "in": -1}[d.OneOf("in", "out")] },
		"units": func() { unit = d.Unit() },
	})
	if f.radius == nil {
		fault.Raisef("expected sphere, cylinder or plane")
	}
	// As in LAMMPS, variables are in box units.
	for axis, n := range f.centre {
		if n != nil {
			n.Constant *= unit[axis]
		}
	}
	f.radius.Constant *= unit[0]
	d.HasEnergy()
	return f
})

// indent pushes an atom that is a depth d inside it with K d², so its energy is K d³/3. Its vector is the force on it.
type indent struct {
	every
	stiffness    float64
	centre       [3]*style.Number // nil along an axis that does not count
	radius       *style.Number
	plane        bool
	side, facing float64 // of a round one, and of a plane
	totals       *peratom.Totals
}

func (f *indent) Apply(_ md.Hook, s *style.Step) {
	k := indentKernel{
		stiffness: f.stiffness, radius: f.radius.Now(s), side: f.side, plane: f.plane,
		periods: s.Space.Periods(s.Box()),
	}
	if f.plane {
		k.side, k.periods = f.facing, md.Vec{}
	}
	for axis, n := range f.centre {
		if n != nil {
			k.centre[axis], k.weight[axis] = n.Now(s), 1
		}
	}
	f.totals = k.run(s, s.Group)
}

func (f *indent) Results() (scalar, vector style.Series) {
	totals := style.LastTotals(&f.totals, 4)
	return totals.Part(0, 1), totals.Part(1, 3)
}

type indentKernel struct {
	stiffness, radius, side float64
	plane                   bool
	centre, weight, periods md.Vec
}

//mdsync:kernel
func (k indentKernel) Atom(x peratom.Position, f *peratom.Force, energy *peratom.Sum, push *[3]peratom.Sum) {
	var d md.Vec
	for a := range 3 {
		d[a] = k.weight[a] * (x[a] - k.centre[a])
		if k.periods[a] > 0 {
			d[a] -= k.periods[a] * math.Floor(d[a]/k.periods[a]+0.5)
		}
	}
	r := math.Sqrt(d[0]*d[0] + d[1]*d[1] + d[2]*d[2])
	if k.plane {
		r = d[0] + d[1] + d[2]
	}
	depth := k.side * (k.radius - r)
	if !(depth > 0) {
		return
	}
	energy.Add(k.stiffness / 3 * depth * depth * depth)
	for a := range 3 {
		force := k.side * k.stiffness * depth * depth * d[a] / r
		f[a] += force
		push[a].Add(-force)
	}
}
