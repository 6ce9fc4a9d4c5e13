package lammps

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style/fix"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

func (s *script) velocity(args *words.List) {
	heat := system.Heat{Group: s.namedGroup(args), Loop: "all"}
	still := func(linear, angular bool) { fix.Still(s.machine.Between(s.names()).Step, heat.Group, linear, angular) }
	var act func(unit md.Vec)
	switch args.OneOf("create", "set", "scale", "ramp", "zero") {
	case "create":
		heat.Temperature, heat.Seed = args.NonNegative("a temperature"), readSeed(args)
		act = func(md.Vec) {
			if heat.Loop == "local" {
				s.noteOrder()
			}
			s.needs(func() { s.system.CreateVelocities(heat) })
		}
	case "scale":
		heat.Temperature = args.NonNegative("a temperature")
		act = func(md.Vec) { s.needs(func() { s.system.ScaleVelocities(heat) }) }
	case "set":
		given := readVec("three components", func(what string) float64 {
			if args.Take("NULL") {
				return math.NaN()
			}
			return args.Float(what)
		})
		if s.system.Space.Flat && math.Abs(given[2]) > 0 {
			fault.Raisef("two dimensions have no velocity along z")
		}
		act = func(unit md.Vec) { s.system.SetVelocities(heat.Group, times(given, unit), heat.Add) }
	case "ramp":
		act = s.readRamp(args, &heat)
	default:
		linear := args.OneOf("linear", "angular") == "linear"
		act = func(md.Vec) {
			s.needs(s.system.Complete)
			s.system.Change(system.InGroup(0), nil)
			if !s.system.CountOnly {
				still(linear, !linear)
			}
		}
	}
	unit := s.withUnits(args, map[string]func(){
		"dist": func() { heat.Gaussian = args.OneOf("uniform", "gaussian") == "gaussian" },
		"loop": func() { heat.Loop = args.OneOf("all", "local", "geom") },
		"mom":  func() { heat.KeepDrift = !args.Yes() },
		"sum":  func() { heat.Add = args.Yes() },
		"bias": args.No,
		"rot": func() {
			heat.StopRotation = nil
			if args.Yes() {
				heat.StopRotation = func() { still(false, true) }
			}
		},
		"temp": func() {
			id := args.Word("a temperature compute")
			s.machine.Styles().CheckThermometer(id)
			heat.Measure = func() float64 { return s.machine.Between(s.names()).Heat(id)().Temperature(s.system.Units) }
		},
	})
	s.needBox()
	act(unit)
}

// readRamp returns how to give one component a value that goes from one to another along an axis.
func (s *script) readRamp(args *words.List, heat *system.Heat) func(unit md.Vec) {
	component := int(args.OneOf("vx", "vy", "vz")[1] - 'x')
	slow, fast, axis := args.Float("a velocity"), args.Float("a second velocity"), readAxis(args)
	from, to := args.Float("a position"), args.Float("a second position")
	if from == to || component >= s.system.Space.Dimensions() {
		fault.Raisef("a ramp needs two positions that differ, and a component that the system has")
	}
	return func(unit md.Vec) {
		slow *= unit[component]
		fast *= unit[component]
		from *= unit[axis]
		to *= unit[axis]
		s.system.Change(system.InGroup(heat.Group), func(r *atom.Record) {
			if !heat.Add {
				r.V[component] = 0
			}
			r.V[component] += slow + float64(min(max((r.X[axis]-from)/(to-from), 0), 1)*(fast-slow))
		})
	}
}
