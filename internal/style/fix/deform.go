package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name: "deform",
	Arguments: "`x`, `y` and `z` with `final`, `delta`, `scale`, `vel`, `erate` or `trate`; " +
		"`remap x` or `none`, `units`",
}.RegisterFix(func(d *style.Definition) style.Fix {
	f := &deform{every: every{d.Interval(), md.EndOfStep}, unit: d.Spacing, remaps: true, initial: d.Box()}
	options := map[string]func(){
		"remap": func() { f.remaps = d.OneOf("x", "none") == "x" },
		"units": func() { f.unit = d.Unit() },
		"flip":  func() { d.Yes() }, // only a tilted box flips
	}
	for axis, name := range []string{"x", "y", "z"} {
		options[name] = func() {
			d.Resizes(axis)
			f.axes[axis] = deformation{
				kind: d.OneOf("final", "delta", "scale", "vel", "erate", "trate"), first: d.Float("a value"),
			}
			if kind := f.axes[axis].kind; kind == "final" || kind == "delta" {
				f.axes[axis].second = d.Float("a second value")
			}
		}
	}
	d.Options(options)
	if f.axes == [3]deformation{} {
		fault.Raisef("expected x, y or z")
	}
	d.Saves(corners(&f.initial)...)
	return f
})

// deform takes the box along a path.
type deform struct {
	every
	axes    [3]deformation
	unit    md.Vec // of the lengths
	remaps  bool
	initial md.Box // when the fix was defined
	start   md.Box // of the path
}

type deformation struct {
	kind          string
	first, second float64
}

// Start begins a new path, unless the run goes on with ramps that began earlier.
func (f *deform) Start(s *style.Resolver) {
	switch {
	case s.Resumed:
	case s.Ramp[0] == s.FirstStep:
		f.start = s.Box()
	default:
		f.start = f.initial
	}
}

func (f *deform) Apply(_ md.Hook, s *style.Step) {
	box, elapsed := s.Box(), float64(s.Number-s.Ramp[0])*s.Timestep
	for axis, d := range f.axes {
		lo, hi := f.start.Lo[axis], f.start.Hi[axis]
		growth := 0.0
		switch d.kind {
		case "":
			continue
		case "final":
			lo, hi = between(lo, d.first*f.unit[axis], s), between(hi, d.second*f.unit[axis], s)
		case "delta":
			lo, hi = lo+between(0, d.first*f.unit[axis], s), hi+between(0, d.second*f.unit[axis], s)
		case "scale":
			growth = between(0, d.first-1, s) * (hi - lo)
		case "vel":
			growth = d.first * f.unit[axis] * elapsed
		case "erate":
			growth = d.first * elapsed * (hi - lo)
		case "trate":
			growth = math.Expm1(d.first*elapsed) * (hi - lo)
		}
		box.Lo[axis], box.Hi[axis] = lo-growth/2, hi+growth/2
	}
	if f.remaps {
		resize(s, box, s.Group)
	} else {
		s.SetBox(box)
	}
}
