package lammps

import (
	"math"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style/minimize"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) minStyle(args *words.List) {
	s.descent = minimize.Defaults() // as in LAMMPS, a new style forgets min_modify
	s.descent.Method = s.style(args, minimize.Methods()...)
}

func (s *script) minModify(args *words.List) {
	fire := &s.descent.Fire
	within := func(value *float64, lo, hi float64) func() {
		return func() {
			*value = args.Float("a number")
			if *value < lo || *value > hi {
				fault.Raisef("it must be from %v to %v", lo, hi)
			}
		}
	}
	args.Options(map[string]func(){
		"dmax":         func() { s.descent.Farthest = args.Positive("a distance") },
		"line":         func() { args.OneOf("quadratic") },
		"norm":         func() { args.OneOf("two") },
		"integrator":   func() { args.OneOf("eulerimplicit") },
		"delaystep":    func() { fire.Delay = args.Int("a count", 0, config.MaxStep) },
		"vdfmax":       func() { fire.MostUphill = args.Int("a count", 0, config.MaxStep) },
		"dtgrow":       within(&fire.Growth, 1, 1e6),
		"dtshrink":     within(&fire.Shrinkage, 0, 1),
		"tmax":         within(&fire.Longest, 0, 1e6),
		"tmin":         within(&fire.Shortest, 0, 1e6),
		"alpha0":       within(&fire.Mixing, 0, 1),
		"alphashrink":  within(&fire.MixingDecay, 0, 1),
		"halfstepback": func() { fire.StepBack = args.Yes() },
		"initialdelay": func() { fire.InitialDelay = args.Yes() },
	})
}

func (s *script) minimize(args *words.List) {
	settings := s.descent
	settings.EnergyTolerance = args.NonNegative("an energy tolerance")
	settings.ForceTolerance = args.NonNegative("a force tolerance")
	iterations := args.Int("the most iterations", 0, math.MaxInt32)
	settings.Evaluations = args.Int("the most evaluations", 0, math.MaxInt32)
	args.End()
	s.needBox()
	s.runPart(iterations, config.Part{Minimize: &settings})
}
