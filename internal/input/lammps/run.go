package lammps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) neighbor(args *words.List) {
	s.settings.Neighbor.Skin = new(args.NonNegative("the skin"))
	args.OneOf("bin", "nsq", "multi") // the same pairs, found in different ways
}

func (s *script) neighModify(args *words.List) {
	neighbor := &s.settings.Neighbor
	args.Options(map[string]func(){
		"every": func() { neighbor.Every = args.Int("a count", 1, config.MaxStep) },
		"delay": func() { neighbor.Delay = args.Int("a count", 0, config.MaxStep) },
		"check": func() { neighbor.Check = args.Yes() },
		"exclude": func() {
			if args.OneOf("type", "none") == "none" {
				s.excluded = nil
				return
			}
			s.needBox()
			if types := [2]int{int(s.atomType(args)), int(s.atomType(args))}; !slices.Contains(s.excluded, types) {
				s.excluded = append(s.excluded, types)
			}
		},
		"once": args.No,
		"one":  args.Skip(1), "page": args.Skip(1), "binsize": args.Skip(1),
	})
}

func (s *script) setTimestep(args *words.List) {
	if dt, err := textfile.Float(strings.Join(args.Left, " ")); err == nil && dt == 0 {
		fault.Raisef("a timestep of 0 is not supported")
	}
	s.settings.Run.Timestep = new(args.Positive("a timestep"))
	s.machine.KeepTime()
}

func (s *script) resetTimestep(args *words.List) {
	step := args.Int("a step", 0, config.MaxStep)
	time := s.timeAt(step)
	args.Options(map[string]func(){"time": func() { time = args.Float("a time") }})
	s.renumber(step, time)
}

// timeAt returns the time that a new number for the present step gives. As in LAMMPS, an earlier step starts it anew.
func (s *script) timeAt(step int64) float64 {
	if step < s.step {
		return 0
	}
	return s.queries.Thermo("time") + float64(float64(step-s.step)*s.timestep())
}

func (s *script) renumber(step int64, time float64) {
	s.machine.ResetStep(step, time, s.settings.Dump)
	s.step = step
}

func (s *script) runStyle(args *words.List) { s.style(args, "verlet") }

// commModify takes the keywords that change no result.
func (s *script) commModify(args *words.List) {
	args.Options(map[string]func(){
		"mode":   func() { args.OneOf("single", "multi") },
		"vel":    func() { args.Yes() },
		"cutoff": func() { args.NonNegative("a distance") },
	})
}

func (s *script) run(args *words.List) {
	steps, at := args.Int("the number of steps", 0, config.MaxStep), s.line
	var part config.Part
	var interval int64
	var commands []string
	args.Options(map[string]func(){
		"upto":  func() { steps -= s.step },
		"start": func() { part.Start = new(args.Int("a step", 0, config.MaxStep)) },
		"stop":  func() { part.Stop = new(args.Int("a step", 0, config.MaxStep)) },
		"pre":   func() { part.Resumes = !args.Yes() },
		"post":  func() { args.Yes() },
		"every": func() {
			interval = args.Int("an interval", 1, config.MaxStep)
			if !args.Take("NULL") {
				commands = append([]string{args.Word("a command or NULL")}, args.Rest()...)
			}
		},
	})
	s.needBox()
	switch unsure := s.guessedWay || s.queries.Unforeseen(); {
	case unsure: // of the step
		steps = max(steps, 0)
	case part.Start != nil && *part.Start > s.step:
		fault.Raisef("start %d is after the present step, %d", *part.Start, s.step)
	case part.Stop != nil && *part.Stop < s.step+steps:
		fault.Raisef("stop %d is before the run's last step, %d", *part.Stop, s.step+steps)
	}
	if interval == 0 || steps <= 0 {
		s.runPart(steps, part)
		return
	}
	// As in LAMMPS, the first part is always set up.
	for resumes, first := part.Resumes, true; steps > 0; steps, first = steps-interval, false {
		s.commands++
		if s.commands > MaxCommands {
			fault.Raise(errTooLong)
		}
		part.Resumes = resumes && !first
		s.runPart(min(steps, interval), part)
		s.executeWithin(at, commands)
	}
}

func (s *script) runPart(steps int64, part config.Part) {
	s.settings.Run.Steps = steps
	columns := s.settings.Thermo.Columns
	if s.presetThermo && (s.machine.Styles().Resizes() || s.system.Space.Shrinks()) {
		s.settings.Thermo.Columns = append(slices.Clip(columns), "vol")
		defer func() { s.settings.Thermo.Columns = columns }()
	}
	stage := config.Stage{
		Settings: s.overridden(), Scope: s.scope(), Names: s.names(), Part: part, TimerEvery: s.timerEvery,
	}
	if stage.Restart.File != "" {
		stage.Setup = s.saved()
	}
	for k := range stage.Dump {
		stage.Dump[k] = s.withOwnColumns(stage.Dump[k], true)
		if stage.Dump[k].Elements == nil {
			stage.Dump[k].Elements = slices.Repeat([]string{"C"}, s.types())
		}
	}
	stage.Complete(config.UnitStyles[s.system.Units.Name])
	if neighbor := stage.Neighbor; neighbor.Delay%neighbor.Every != 0 && part.Minimize == nil {
		fault.Raisef("neigh_modify delay must be a multiple of every")
	}
	stage.Pair = s.interaction()
	if s.system.CountOnly {
		s.needs(s.system.Complete)
	}
	s.rampStart = *cmp.Or(part.Start, &s.step)
	s.step += stage.Run.Steps
	s.machine.Run(stage)
	s.step = int64(s.queries.Thermo("step")) // a fix may have halted it
}
