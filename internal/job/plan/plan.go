package plan

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/thermo"
)

// Plan is one run, with every name in it looked up.
type Plan struct {
	config.Stage
	First, Last int64
	Model       *device.Model
	Peers       []int // the ranks that this one exchanges ghosts with
	Scene       *output.Scene
	Table       *thermo.Table
	Dumps       []*Dump
	Sinks       []output.Sink // thermo's, the dumps' and then the caller's observers'
	// Fresh means that no run has come before, and Resumed that the last one's lists and forces still serve.
	Fresh, Resumed bool
	// Under --precision auto, only the steps of dynamics are in mixed precision. All that an input
	// can read outside them is in double, since it may take differences of nearly equal values.
	Double, EndsInDouble bool

	values *style.Resolver
	edits  int // of the system, or −1 once the steps are renumbered
}

// Resolve plans a run from the state as Prepare has left it.
func (s *State) Resolve(stage config.Stage) *Plan {
	p := &Plan{Stage: stage, First: s.Step, Last: s.Step + stage.Run.Steps, Fresh: s.Last == nil, edits: s.system.Edits}
	moves := s.styles.Integrates() || len(s.Fixes) > 0
	// A line search compares energies that differ in their last digits.
	p.Double = s.Precision == "double" || p.Minimize != nil || s.Precision == "auto" && (p.Run.Steps == 0 || !moves)
	p.EndsInDouble = s.Precision == "auto" && s.ReadsResults
	if p.Minimize != nil { // a line search also moves atoms far at a time
		p.Neighbor.Every, p.Neighbor.Delay, p.Neighbor.Check, p.Run.Warmup = 1, 0, true, 0
		p.Minimize = new(*p.Minimize)
		p.Minimize.PerAtom = p.Thermo.PerAtom(s.system.Units)
	}
	s.resolveModel(p)
	s.resolveTable(p)

	p.Scene = s.scene()
	p.Scene.Timestep, p.Scene.TotalMass, p.Scene.LastStep = p.Model.Timestep, s.system.TotalMass(), p.Last
	p.Scene.Tail = p.Model.Tail(s.system.Census().Types)
	p.values = s.styles.Start(style.Run{
		Scene: p.Scene, Model: p.Model, Ramp: [2]int64{*cmp.Or(p.Start, &p.First), *cmp.Or(p.Stop, &p.Last)},
		Resumed: p.Resumed, Members: s.system.Census().Groups, Minimizing: p.Minimize != nil, Thermo: p.Table,
		GivenBox: s.givenBox,
		Context:  style.Context{Names: p.Names, Scope: p.Scope, Algebra: algebra.Formulas{}, Late: s.LateNeeds},
	})

	if p.Minimize != nil {
		p.Minimize.Check(p.values.Step)
	}

	table := p.values.Sink(p.Table)
	table.Ends, table.PerFrame = p.Table.Needs(0), len(p.Thermo.Columns)
	p.Sinks = []output.Sink{table}
	for _, settings := range p.Dump {
		s.resolveDump(p, settings)
	}
	for _, observer := range s.Observers {
		p.Sinks = append(p.Sinks, p.values.Sink(observer))
	}
	return p
}

func (s *State) resolveModel(p *Plan) {
	system := &s.system
	p.Model = &device.Model{
		Pair: p.Pair, Box: system.Grid.Box, Space: system.Grid.Space, Masses: slices.Clone(system.Masses),
		Units: system.Units, Timestep: *p.Run.Timestep, Skin: *p.Neighbor.Skin, Check: p.Neighbor.Check,
		Payload: p.Payload.Width(), StateBytes: system.StateBytes(), Double: p.Double,
		Overlap: s.Overlap && p.Pair.Fused() && system.World.Size() > 1,
	}
	if p.Model.Reach() < 1e-12 {
		fault.Raisef("every cutoff is 0, and so is the skin")
	}
	p.Peers = system.Grid.Fit(p.Model, system.World.Rank())
	if !p.Resumes || !s.deviceIsCurrent() || s.Last.Minimize != nil || p.Restart != s.Last.Restart {
		return
	}
	if last, now := s.Last.Model, p.Model; last.Timestep == now.Timestep && last.Skin == now.Skin &&
		last.Check == now.Check && reflect.DeepEqual(last.Pair, now.Pair) {
		p.Model, p.Resumed = last, true
	}
}

// deviceIsCurrent reports whether nothing has changed since the last run left its atoms there.
func (s *State) deviceIsCurrent() bool {
	return s.Last != nil && s.system.OnDevice() && s.Last.edits == s.system.Edits && !s.styles.Changed()
}

func (s *State) resolveTable(p *Plan) {
	settings := thermo.Settings{
		Every: p.Thermo.Every, Format: p.Thermo.Format, Temp: p.Thermo.Temp, PerAtom: p.Thermo.PerAtom(s.system.Units),
	}
	fault.Within("thermo.columns", func() { settings.Columns = s.styles.Expand(p.Thermo.Columns, false) })
	fault.Within("thermo.temp", func() { s.styles.ThermoSettings(&settings) })
	p.Table = thermo.New(settings, p.Scope, s.output)
}

// Advance moves the state to the step at which a plan's run has stopped.
func (s *State) Advance(p *Plan, step int64) {
	s.Last, s.Step, s.Time, s.StepsDone = p, step, p.Scene.TimeAt(step), s.StepsDone+step-p.First
	if p.Minimize == nil {
		s.KeepTime()
	}
}

// Shorten gives the next run fewer steps. Its ramps keep their slope.
func (s *State) Shorten(stage *config.Stage, steps int64) {
	stage.Stop = cmp.Or(stage.Stop, new(s.Step+stage.Run.Steps))
	stage.Run.Steps, stage.Run.Warmup = steps, int64(float64(stage.Run.Warmup)/float64(stage.Run.Steps)*float64(steps))
}
