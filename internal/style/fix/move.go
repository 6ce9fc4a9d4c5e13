package fix

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "move", Arguments: "`linear`, `wiggle`, `rotate`, `transrot` or `variable`; `units`"}.
	RegisterFix(newMover)

// mover takes each atom along a path from where it was at the fix's definition, X₀. With t the time since then,
//
//	linear     x = X₀ + Vt
//	wiggle     x = X₀ + A sin ωt
//	rotate     x = X₀, turned by ωt about an axis through P. transrot adds Vt
//	variable   x = X₀ + a variable, or v = a variable, or both
//
// Along an axis that has NULL, the atom moves as under nve.
type mover struct {
	kind              string
	pace, swing       md.Vec // V and A
	point, axis       md.Vec
	frequency         float64 // ω
	free              [3]bool
	shifts, speeds    [3]*style.Number // nil for NULL
	origins           *atom.Column
	shifted, velocity *atom.Column // for the values of atom-style variables
	began, timestep   float64      // the step of the definition, and 0 until an atom has moved
}

func newMover(d *style.Definition) style.Fix {
	f := &mover{kind: d.OneOf("linear", "wiggle", "rotate", "transrot", "variable"), began: float64(d.Step())}
	switch f.kind {
	case "linear":
		f.pace = f.components(d, "a velocity or NULL")
	case "wiggle":
		f.swing = f.components(d, "an amplitude or NULL")
	case "variable":
		f.shifts, f.speeds = readVariables(d), readVariables(d)
		for a := range f.free {
			f.free[a] = f.shifts[a] == nil && f.speeds[a] == nil
		}
	default:
		f.readRotation(d)
	}
	if f.kind != "linear" && f.kind != "variable" {
		f.frequency = 2 * math.Pi / d.Positive("a period")
	}
	unit := d.Spacing
	d.Options(map[string]func(){"units": func() { unit = d.Unit() }})
	for a, length := range unit {
		f.pace[a], f.swing[a], f.point[a] = f.pace[a]*length, f.swing[a]*length, f.point[a]*length
	}
	leavesPlane := f.pace[2] != 0 || f.swing[2] != 0 || f.axis[0] != 0 || f.axis[1] != 0
	if d.Space().Flat && (leavesPlane || f.kind == "variable" && !f.free[2]) {
		fault.Raisef("two dimensions have no motion along z")
	}
	f.origins = d.AddColumn("origin", 3, atom.Record.Unwrapped)
	f.shifted, f.velocity = f.origins, f.origins
	if f.kind == "variable" {
		f.shifted, f.velocity = d.AddColumn("position", 3, nil), d.AddColumn("velocity", 3, nil)
	}
	d.Moves()
	d.CountsSteps()
	d.Saves(&f.began, &f.timestep)
	return f
}

func (f *mover) components(d *style.Definition, what string) (values md.Vec) {
	for a := range values {
		f.free[a] = d.Take("NULL")
		if !f.free[a] {
			values[a] = d.Float(what)
		}
	}
	return values
}

func readVariables(d *style.Definition) (numbers [3]*style.Number) {
	for a := range numbers {
		if !d.Take("NULL") {
			numbers[a] = d.Number("a variable or NULL", func(what string) float64 {
				fault.Raisef("expected %s, and not %.40q", what, d.Word(what))
				return 0
			}).PerAtom()
		}
	}
	return numbers
}

func (f *mover) readRotation(d *style.Definition) {
	read := func(what string) md.Vec { return md.Vec{d.Float(what), d.Float(what), d.Float(what)} }
	if f.kind == "transrot" {
		f.pace = read("a velocity")
	}
	f.point, f.axis = read("a point"), read("an axis")
	length := r3.Norm(vector(f.axis))
	if length == 0 {
		fault.Raisef("the axis has no direction")
	}
	f.axis = md.Vec{f.axis[0] / length, f.axis[1] / length, f.axis[2] / length}
}

func vector(v md.Vec) r3.Vec { return r3.Vec{X: v[0], Y: v[1], Z: v[2]} }

func (f *mover) Start(s *style.Resolver) {
	if f.timestep != 0 && f.timestep != s.Timestep && !s.Minimizing() {
		fault.Raisef("its atoms would jump, since the timestep has changed from %v: unfix it first", f.timestep)
	}
}

func (*mover) Hooks(int64) md.Hook { return style.OwnDrift | style.FinalIntegrate }

func (f *mover) Apply(hook md.Hook, s *style.Step) {
	if f.free != [3]bool{} {
		kickFree{s.Timestep / 2 / s.Units.ToEnergy, f.free}.run(s, s.Group)
	}
	if hook != style.OwnDrift {
		return
	}
	f.timestep = s.Timestep
	time := (float64(s.Number) - f.began) * s.Timestep
	sine, cosine := math.Sincos(f.frequency * time)
	k := follow{
		point: f.point, axis: f.axis, cosine: 1, timestep: s.Timestep, periods: s.Space.Periods(s.Box()),
	}
	if f.axis != (md.Vec{}) {
		k.sine, k.cosine, k.frequency = sine, cosine, f.frequency
	}
	for a, free := range f.free {
		k.places[a], k.steers[a] = !free, !free
		k.shift[a] = float64(f.pace[a]*time) + float64(f.swing[a]*sine)
		k.velocity[a] = f.pace[a] + float64(f.swing[a]*f.frequency*cosine)
	}
	if f.kind == "variable" {
		f.evaluate(s, &k)
	}
	k.run(s, s.Group, f.shifted, f.velocity)
}

// evaluate takes all the variables before any atom moves.
func (f *mover) evaluate(s *style.Step, k *follow) {
	copyVector{}.run(s, s.Group, f.origins, f.shifted)
	for a := range 3 {
		shift, speed := f.shifts[a], f.speeds[a]
		k.places[a], k.steers[a] = shift != nil, speed != nil
		if shift != nil && shift.Evaluate != nil {
			shift.Evaluate(s)
			keepComponent{a, true}.run(s, s.Group, f.shifted)
		} else if shift != nil {
			k.shift[a] = shift.Now(s)
		}
		k.varies[a] = speed != nil && speed.Evaluate != nil
		if k.varies[a] {
			speed.Evaluate(s)
			keepComponent{a, false}.run(s, s.Group, f.velocity)
		} else if speed != nil {
			k.velocity[a] = speed.Now(s)
		}
	}
}

// kickFree is a half-kick along some axes.
type kickFree struct {
	perMass float64
	free    [3]bool
}

//mdsync:kernel
func (k kickFree) Atom(m peratom.Mass, f peratom.Force, v *peratom.Velocity) {
	for a := range 3 {
		if k.free[a] {
			v[a] += k.perMass / m * f[a]
		}
	}
}

type copyVector struct{}

//mdsync:kernel
func (copyVector) Atom(from peratom.PerAtomState, to *peratom.PerAtomState) {
	for a := range 3 {
		to[a] = from[a]
	}
}

type keepComponent struct {
	axis int
	adds bool
}

//mdsync:kernel
func (k keepComponent) Atom(value peratom.Result, kept *peratom.PerAtomState) {
	for a := range 3 {
		if k.axis == a && k.adds {
			kept[a] += value
		} else if k.axis == a {
			kept[a] = value
		}
	}
}

// follow turns the origin about an axis, and shifts it. The atom takes the image of that which is nearest to it.
type follow struct {
	point, axis             md.Vec
	sine, cosine, frequency float64
	shift, velocity         md.Vec
	places, steers, varies  [3]bool // it sets x; it sets v; v is each atom's own
	timestep                float64
	periods                 md.Vec
}

//mdsync:kernel
func (k follow) Atom(origin, own peratom.PerAtomState, x *peratom.Position, v *peratom.Velocity) {
	var arm, turned md.Vec
	along := 0.0
	for a := range 3 {
		along += (origin[a] - k.point[a]) * k.axis[a]
	}
	for a := range 3 {
		arm[a] = origin[a] - k.point[a] - along*k.axis[a]
	}
	for a := range 3 {
		turned[a] = arm[a]*k.cosine + (k.axis[(a+1)%3]*arm[(a+2)%3]-k.axis[(a+2)%3]*arm[(a+1)%3])*k.sine
	}
	for a := range 3 {
		if k.varies[a] {
			v[a] = own[a]
		} else if k.steers[a] {
			v[a] = k.velocity[a] + k.frequency*(k.axis[(a+1)%3]*turned[(a+2)%3]-k.axis[(a+2)%3]*turned[(a+1)%3])
		}
		to := x[a] + k.timestep*v[a]
		if k.places[a] {
			to = k.point[a] + along*k.axis[a] + turned[a] + k.shift[a]
		}
		if k.periods[a] > 0 {
			to -= k.periods[a] * math.Floor((to-x[a])/k.periods[a]+0.5)
		}
		x[a] = to
	}
}
