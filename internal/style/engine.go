package style

import (
	"slices"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/md"
)

// Engine is what carries out the styles' work during a run. No style sees it.
type Engine struct {
	World    *comm.World
	Tracker  *gpu.Tracker
	Exchange *domain.Exchange
	Output   *output.Pipeline
	Wrapper  Wrapper
	Services []Service

	// These carry out what a style decides from the run's results. See the methods of Step.
	Fail   func(error)
	Halt   func(Halt)
	SetBox func(md.Box)
	Recut  func(choose func(*domain.Grid) domain.Cuts, done func())
}

// A Wrapper decides on which side each style's kernels run, and may put work of its own around a fix.
type Wrapper interface {
	OnHost(Info) bool
	Wrap(Info, Fix) Fix
}

// Service is a fix that the input has not defined as one. It acts after those that it has, and in minimizations too.
type Service struct {
	Name string
	Fix
	RebuildEvery int64 // the steps between the list builds that it asks for, or 0
}

// Attach comes between Start and the run's first step.
func (s *Set) Attach(engine Engine) {
	s.engine = engine
	for _, service := range engine.Services {
		e := s.actorNamed(ServiceKind, service.Name)
		e.Value, e.rebuildEvery = service.Fix, service.RebuildEvery
		s.fixes = append(s.fixes, e)
	}
	for _, e := range s.fixes {
		e.Measures = nil
		if e.computes != nil && e.computes.Temp != "" {
			e.Measures = &s.need(ComputeKind, e.computes.Temp).Info
		}
		e.wrapped = engine.Wrapper.Wrap(e.Info, e.Value.(Fix))
	}
}

// Begin comes first in each step.
func (s *Set) Begin(step int64) {
	s.step.Number = step
	for _, e := range s.fixes {
		e.hooks = e.wrapped.Hooks(step)
		if step == s.step.FirstStep {
			e.hooks &= Setup | PreNeighbor
		} else {
			e.hooks &^= Setup
		}
	}
}

// Hooks returns those at which any fix acts in this step, and in the next.
func (s *Set) Hooks() (now, next md.Hook) {
	for _, e := range s.fixes {
		now, next = now|e.hooks, next|e.wrapped.Hooks(s.step.Number+1)
	}
	return now, next
}

// Needs comes before each force pass. It returns the energies and virials
// that the fixes will read: those that act in this step, or all of them.
func (s *Set) Needs(all bool) (needs md.Needs) {
	clear(s.step.samples)
	for _, e := range s.fixes {
		if all || e.hooks&e.Value.(Fix).Hooks(s.step.Number) != 0 {
			needs = needs.With(e.needs)
		}
		if reader, reads := e.Value.(Reader); reads && !all {
			needs = needs.With(reader.Needs(s.step.Number))
		}
	}
	return needs
}

// NeedsRebuild reports whether a fix needs new lists at this step.
func (s *Set) NeedsRebuild() bool {
	return slices.ContainsFunc(s.fixes, func(e *entry) bool {
		return e.rebuildEvery > 0 && s.step.Number%e.rebuildEvery == 0
	})
}

// Apply calls the fixes that are due at a hook.
func (s *Set) Apply(hook md.Hook) {
	if hook == Setup {
		s.setUpComputes()
	}
	for _, e := range s.fixes {
		s.apply(e, hook)
	}
}

func (s *Set) setUpComputes() {
	for _, e := range s.entries {
		if compute, is := e.Value.(SetUpper); is {
			earlier := s.step.actAs(e)
			compute.SetUp(&s.step)
			earlier.restore()
		}
	}
}

func (s *Set) apply(e *entry, hook md.Hook) {
	if e.hooks&hook != 0 {
		defer s.step.actAs(e).restore()
		e.wrapped.Apply(hook, &s.step)
	}
}

// AtomsMoved forgets what has been measured of them.
func (s *Set) AtomsMoved() { s.step.changed() }

// Integrator is a fix whose group the loop kicks and drifts.
type Integrator struct {
	Group uint32 // 0 if the fix does all that itself
	set   *Set
	entry *entry
}

// Integrators lists those of the present run.
func (s *Set) Integrators() (list []Integrator) {
	for _, e := range s.fixes {
		if e.integrates {
			list = append(list, Integrator{e.kicked, s, e})
		}
	}
	return list
}

// Has reports whether the fix is due at a hook in this step, and Apply calls it if so.
func (i Integrator) Has(hook md.Hook) bool { return i.entry.hooks&hook != 0 }
func (i Integrator) Apply(hook md.Hook)    { i.set.apply(i.entry, hook) }
