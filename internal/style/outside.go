package style

import (
	"errors"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// outsideFix runs a library user's fix. It has no kernels, so it is always on the host.
type outsideFix struct{ fix md.Fix }

// AddOutside adds a library user's fix. Those act in order, after all of the input's.
func (s *Set) AddOutside(fix md.Fix) {
	s.outside = append(s.outside, unregistered(fix.Name(), &outsideFix{fix}))
}

const (
	beforeForces = md.BeforeDrift | md.AfterDrift
	writable     = md.X | md.V | md.F
)

func (o *outsideFix) Hooks(step int64) md.Hook {
	hooks := o.fix.Access(step).At & (beforeForces | md.AfterForces | md.EndOfStep)
	if hooks&md.AfterForces != 0 {
		hooks |= Setup
	}
	return hooks
}

// Needs returns what a step's force pass must compute: for this step's later hooks, and the next one's earlier.
func (o *outsideFix) Needs(step int64) (needs md.Needs) {
	if access := o.fix.Access(step); access.At&^beforeForces != 0 {
		needs = access.Reads
	}
	if access := o.fix.Access(step + 1); access.At&beforeForces != 0 {
		needs = needs.With(access.Reads)
	}
	return needs
}

func (o *outsideFix) Apply(hook md.Hook, s *Step) {
	access := o.fix.Access(s.Number)
	if access.Writes&^writable != 0 {
		s.Failf("it declares writes to %v, and only %v can be written", access.Writes&^writable, writable)
	}
	if hook == Setup {
		hook = md.AfterForces
	}
	frame := s.Frame(access.Reads.Sums)()
	frame.Declared.Fields = (access.Reads.Fields | access.Writes) & atom.Observable
	frame.Arrays = s.engine.Tracker.OnHost(device.Op{Name: s.asker(), In: frame.Declared.Fields, InOut: access.Writes})
	s.changed()

	var returned error
	raised := fault.Try(func() { returned = o.fix.Apply(hook, state{frame, s}) })
	if err := errors.Join(raised, returned); err != nil {
		s.Failf("%w", err)
	}
}

// state is md.State.
type state struct {
	output.Frame
	step *Step
}

func (s state) Timestep() float64      { return s.step.Timestep }
func (s state) AddUp(values []float64) { s.step.Reduce(comm.Sum, values) }
