package style

import (
	"slices"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
)

// Run is what the styles are given for one run.
type Run struct {
	Scene   *output.Scene
	Model   *device.Model
	Ramp    [2]int64 // the steps at which ramps start and end
	Resumed bool     // it goes on from the last run, with no set-up
	Late    md.Needs // what the input reads once the run has stopped
	Scope   formula.Scope
	Names
	Algebra  Algebra
	Members  [32]float64 // of each group, at the start
	Services []Service
	// Minimizing leaves out the fixes that only move atoms.
	Minimizing bool
	// Keyword looks up one of thermo's.
	Keyword func(s *Step, name string) Value

	// Cured names the styles that a prediction takes to be on the GPU, whatever LAMMPS does.
	Cured []string

	// A run that is only being checked has none of the rest.
	Strategy gpu.Strategy
	World    *comm.World
	Device   device.Device
	Tracker  *gpu.Tracker
	Exchange *domain.Exchange
	Output   *output.Pipeline
}

// Start lets each style look up what it refers to. It returns the step that they all share.
func (s *Set) Start(run Run) (_ *Step, err error) {
	defer fault.Catch(&err)
	s.halt, s.changed = 0, false
	if run.Resumed {
		s.step.Run = run
	} else {
		s.step = Step{Run: run, Number: run.Scene.First, Masses: &peratom.Table{}, set: s, samples: map[sample]any{}}
		copy(s.step.Masses[:], run.Model.Masses)
	}
	s.SetReferenceBox(run.Model.Box)
	s.fixes, s.leaper = nil, nil
	all := slices.Concat(s.entries, s.outside)
	for _, service := range run.Services {
		e := s.actorNamed(service.Name, true)
		e.kind, e.value, e.minimizes, e.rebuildEvery = FixKind, service.Fix, true, service.RebuildEvery
		if service.habit != nil {
			e.habit = *service.habit
		}
		all = append(all, e)
	}
	for _, e := range all {
		e.current, e.starting = false, false
	}
	for _, kind := range []Kind{ComputeKind, FixKind} {
		for _, e := range all {
			if e.kind == kind {
				s.start(e)
			}
		}
	}
	integrators := slices.DeleteFunc(slices.Clone(s.fixes), func(e *entry) bool { return !e.integrates() })
	if len(integrators) == 1 {
		if _, leaps := integrators[0].value.(Leaper); leaps {
			s.leaper = integrators[0]
		}
	}
	return &s.step, nil
}

func (s *Set) start(e *entry) {
	if e.starting {
		fault.Raisef("%s refers to itself", e.name)
	}
	if e.current {
		return
	}
	e.current, e.starting = true, true
	defer func() { e.starting = false }()
	e.started, e.needs = true, (md.Needs{})
	if slices.Contains(s.step.Cured, e.name) {
		e.habit = habit{onGPU: true}
	}
	defer s.step.enter(s.step.enter(e))
	err := fault.Try(func() {
		for _, lookUp := range e.lookUps {
			lookUp(s.step.Names)
		}
		for _, n := range e.numbers {
			n.start(&s.step)
		}
		if e.computes != nil && e.computes.Temp != "" {
			s.thermometer(e.computes.Temp)
		}
		if starter, ok := e.value.(Starter); ok {
			starter.Start(&s.step)
		}
	})
	if err != nil {
		fault.Raisef("%s: %w", e.name, err)
	}
	if e.kind != FixKind || s.step.Minimizing && !e.minimizes {
		return
	}
	for axis, resizes := range e.resizes {
		if resizes && s.step.Space().ShrinksAlong(axis) {
			fault.Raisef("%s changes the box along %c, where it is shrink-wrapped", e.name, 'x'+axis)
		}
	}
	for _, other := range s.fixes {
		for axis, resizes := range e.resizes {
			if resizes && other.resizes[axis] {
				fault.Raisef("%s and %s both change the box along %c", other.name, e.name, 'x'+axis)
			}
		}
	}
	s.fixes = append(s.fixes, e)
}

// Begin comes first in each step.
func (s *Set) Begin(step int64) {
	s.step.Number = step
	for _, e := range s.fixes {
		e.hooks = e.value.(Fix).Hooks(step)
		if step == s.step.Scene.First {
			e.hooks &= Setup | Listing
		} else {
			e.hooks &^= Setup
		}
		e.copies = 0
		if s.step.Strategy.Undeclared && s.step.Strategy.HostStyles && !e.onGPU {
			e.copies = e.hooks
			if e.idleInterval > 0 && step%e.idleInterval == 0 {
				e.copies |= e.idleHook
			}
		}
	}
}

// Plan returns the step's force pass. Where no hook lies between, that pass also does
// the closing kick. If nothing then looks at this step, the same kick opens the next.
func (s *Set) Plan(output md.Needs, last bool) device.Pass {
	clear(s.step.samples)
	pass := device.Pass{Needs: output}
	if last {
		pass.Needs = output.With(s.step.Late)
	}
	if s.step.Minimizing {
		pass.Needs.Sums |= md.Potential
	}
	var now, next md.Hook
	for _, e := range s.fixes {
		if e.hooks != 0 {
			pass.Needs = pass.Needs.With(e.needs)
		}
		if outside, ok := e.value.(*outsideFix); ok {
			pass.Needs = pass.Needs.With(outside.needs(s.step.Number))
		}
		if e != s.leaper {
			now, next = now|e.hooks|e.copies, next|e.value.(Fix).Hooks(s.step.Number+1)
		}
	}
	if s.leaper == nil || s.step.Number == s.step.Scene.First {
		return pass
	}
	s.step.opensEarly = s.leaper.value.(Leaper).OnlyLeaps() && !last &&
		pass.Needs == (md.Needs{}) && now&md.EndOfStep == 0 && next&beforeForces == 0
	if now&md.AfterForces == 0 {
		pass.KickDrift = s.step.closing(s.leaper.group)
		s.step.leapsAhead = pass.Kicks
	}
	return pass
}

// PlanAgain returns a second pass for a run's last step, which moves no atom.
func (s *Set) PlanAgain() device.Pass {
	clear(s.step.samples)
	pass := device.Pass{Needs: s.step.Late}
	for _, e := range s.fixes {
		pass.Needs = pass.Needs.With(e.needs)
	}
	return pass
}

// Apply calls the fixes that are due at each hook in turn.
func (s *Set) Apply(hooks ...md.Hook) {
	for _, hook := range hooks {
		for _, e := range s.fixes {
			if (e.hooks|e.copies)&hook != 0 {
				s.apply(e, hook)
			}
		}
	}
}

func (s *Set) apply(e *entry, hook md.Hook) {
	step := &s.step
	defer step.enter(step.enter(e))
	// LAMMPS marks the fields before the fix and after it, so a GPU compute within it uploads them too.
	if e.copies&hook != 0 {
		step.copyUndeclared(e.reads, e.writes)
	}
	if e.hooks&hook != 0 {
		e.value.(Fix).Apply(hook, step)
	}
	if e.copies&hook != 0 {
		step.copyUndeclared(0, e.writes)
	}
}

// AfterOutput calls the followers that are due.
func (s *Set) AfterOutput() {
	for _, e := range s.fixes {
		if follower, follows := e.value.(Follower); follows && e.hooks != 0 {
			outer := s.step.enter(e)
			follower.AfterOutput(&s.step)
			s.step.enter(outer)
		}
	}
}

func (s *Step) copyUndeclared(reads, writes md.Field) {
	computed := s.Tracker.Computed()
	s.Tracker.OnHost(device.Op{Name: s.actor.name, In: reads & computed, InOut: writes & computed})
}

// RebuildEvery reports whether a fix needs new lists at this step.
func (s *Set) RebuildEvery() bool {
	return slices.ContainsFunc(s.fixes, func(e *entry) bool { return e.rebuildEvery > 0 && s.step.Number%e.rebuildEvery == 0 })
}

// BeforeRebuild calls the fixes that act then, and copies what LAMMPS does when a
// style's per-atom state takes migration to the host.
func (s *Set) BeforeRebuild() {
	step := &s.step
	s.Apply(Listing)
	if !step.Strategy.Undeclared || !step.Strategy.HostStyles || step.Number == step.Scene.First {
		return
	}
	if at := slices.IndexFunc(s.entries, func(e *entry) bool { return e.migratesOnHost }); at >= 0 {
		defer step.enter(step.enter(s.entries[at]))
		step.copyUndeclared(0, everyField)
	}
}

// Halt is how a fix has ended a run.
type Halt int

const (
	HaltRun      Halt = iota + 1 // later runs go ahead
	HaltEveryRun                 // they are skipped
)

// Halted returns 0 unless a fix has ended the run.
func (s *Set) Halted() Halt { return s.halt }
