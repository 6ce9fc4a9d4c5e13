package style

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
	"github.com/mdsync/mdsync/thermo"
)

// Run is what the styles are told of one run.
type Run struct {
	Scene   *output.Scene
	Model   *device.Model
	Ramp    [2]int64    // the steps at which ramps start and end
	Resumed bool        // it goes on from the last run, with no set-up
	Members [32]float64 // of each group, at the start
	// Minimizing leaves out the fixes that only move atoms.
	Minimizing bool
	// GivenBox is the box as the input has left it, before any face has followed the atoms.
	GivenBox md.Box
	Thermo   *thermo.Table
	Context
}

// Start lets each style look up what it refers to. It touches no device.
func (s *Set) Start(run Run) *Resolver {
	s.changed, s.fixes = false, nil
	if !run.Resumed {
		s.step = Step{set: s, engine: &s.engine}
	}
	s.resolver = s.step.begin(run)
	s.SetReferenceBox(run.Model.Box)
	all := slices.Concat(s.entries, s.outside)
	for _, e := range all {
		e.current, e.starting = false, false
	}
	for _, kind := range []Kind{ComputeKind, FixKind} {
		for _, e := range all {
			if e.Kind == kind {
				s.start(e)
			}
		}
	}
	return s.resolver
}

// begin takes in a run. A step that has had one keeps its samples, for a run that resumes it.
func (s *Step) begin(run Run) *Resolver {
	s.run, s.Run, s.Ramp, s.Resumed = run, run.Scene.Run, run.Ramp, run.Resumed
	s.Units, s.Space, s.Cutoff, s.Number = run.Model.Units, &run.Model.Space, run.Model.MaxCutoff(), run.Scene.FirstStep
	if s.samples == nil {
		s.Masses, s.samples = &peratom.Table{}, map[sample]any{}
		copy(s.Masses[:], run.Model.Masses)
	}
	return &Resolver{Step: s, Context: run.Context, Limits: run.Model.Limits(), StateWidth: run.Model.StateBytes / 8}
}

func (s *Set) start(e *entry) {
	if e.starting {
		fault.Raisef("%s refers to itself", e.Name)
	}
	if e.current {
		return
	}
	e.current, e.starting = true, true
	defer func() { e.starting = false }()
	e.started, e.needs, e.draws = true, md.Needs{}, 0
	defer s.step.actAs(e).restore()
	fault.Within(e.Name, func() {
		for _, lookUp := range e.lookUps {
			lookUp(s.resolver.Names)
		}
		for _, n := range e.numbers {
			n.start(s.resolver)
		}
		if e.computes != nil && e.computes.Temp != "" {
			s.thermometer(e.computes.Temp)
		}
		if starter, ok := e.Value.(Starter); ok {
			starter.Start(s.resolver)
		}
	})
	if e.Kind != FixKind || s.step.run.Minimizing && !e.minimizes {
		return
	}
	for axis, resizes := range e.resizes {
		if resizes && s.step.Space.ShrinksAlong(axis) {
			fault.Raisef("%s changes the box along %c, where it is shrink-wrapped", e.Name, 'x'+axis)
		}
	}
	for _, other := range s.fixes {
		for axis, resizes := range e.resizes {
			if resizes && other.resizes[axis] {
				fault.Raisef("%s and %s both change the box along %c", other.Name, e.Name, 'x'+axis)
			}
		}
	}
	s.fixes = append(s.fixes, e)
}
