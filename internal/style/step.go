package style

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Step is what a style acts through. It has no way to copy a field: a kernel's
// parameters say what it uses, and the strategy on which side it runs.
type Step struct {
	Run
	Number int64
	Group  uint32 // the acting style's
	Masses *peratom.Table

	Stacked int // the places of the peratom.Stack that are in use

	set      *Set
	between  *atom.Arrays // nil during a run
	actor    *entry
	deferred bool
	// leapsAhead counts the calls of KickDrift whose work is done already. opensEarly lets a closing one do the next one's.
	leapsAhead int
	opensEarly bool
	samples    map[sample]any // until anything changes, or the next force pass
}

// sample names something that has been measured.
type sample struct {
	of       any
	deferred bool
}

// once measures something, unless it already has been in this state.
func once[T any](s *Step, of any, measure func() T) T {
	key := sample{of, s.deferred}
	if s.samples[key] == nil {
		s.samples[key] = measure()
	}
	return s.samples[key].(T)
}

// enter makes a style the actor, and returns the one before: defer s.enter(s.enter(e)).
func (s *Step) enter(e *entry) (before *entry) {
	before, s.actor = s.actor, e
	if e != nil {
		s.Group = e.group
	}
	return before
}

func (s *Step) onHost() bool { return s.Strategy.HostStyles && !s.actor.onGPU }

// asker names the actor in the record. Between runs, that is the input.
func (s *Step) asker() string {
	if s.actor == nil {
		return "formula"
	}
	return s.actor.name
}

// Failf ends the run, and names the step and the style.
func (s *Step) Failf(format string, args ...any) {
	if !s.Predicted() {
		fault.Raisef("step %d: %s: %w", s.Number, s.asker(), fmt.Errorf(format, args...))
	}
}

// Predicted means that every sum is 0, so that nothing may follow from one.
func (s *Step) Predicted() bool { return s.World != nil && s.World.Record.Virtual != nil }

func (s *Step) Timestep() float64 { return s.Model.Timestep }
func (s *Step) Units() md.Units   { return s.Model.Units }
func (s *Step) Box() md.Box       { return s.Model.Box }

func (s *Step) Space() *atom.Space { return &s.Model.Space }

// Volume returns the box's, or its area in two dimensions.
func (s *Step) Volume() float64 { return s.Space().Volume(s.Box()) }

// Freedom returns the degrees of it in the actor's group. As in LAMMPS, atoms that are lost during a run still count.
func (s *Step) Freedom() float64 {
	return float64(s.Space().Dimensions()) * (s.Members[bits.TrailingZeros32(s.Group)] - 1)
}

// Ramped returns the steps since the ramps started.
func (s *Step) Ramped() int64 { return s.Number - s.Ramp[0] }

// Progress returns how far the ramps have come, from 0 to 1.
func (s *Step) Progress() float64 { return float64(s.Ramped()) / float64(max(s.Ramp[1]-s.Ramp[0], 1)) }

// SetBox changes the box, and leaves the atoms where they are.
func (s *Step) SetBox(box md.Box) {
	if s.Predicted() {
		box = s.Box()
	}
	for axis, edge := range box.Edges() {
		if !(edge > 0 && edge < math.MaxFloat64) {
			s.Failf("the box's length along %c would be %g", 'x'+axis, edge)
		}
	}
	s.changed()
	s.Tracker.SetBox(box)
}

// changed forgets all that was measured, but for the force pass's own tallies.
func (s *Step) changed() {
	maps.DeleteFunc(s.samples, func(key sample, _ any) bool {
		sums, isSums := key.of.(md.Sum)
		return !isSums || sums&^atom.Tallied != 0
	})
}

// KickDrift gives the group half a kick, and then perhaps a whole drift.
func (s *Step) KickDrift(drift bool) {
	if s.leapsAhead > 0 {
		s.leapsAhead--
		return
	}
	leap := device.KickDrift{Group: s.Group, Kicks: 1, Drift: true}
	if !drift {
		leap = s.closing(s.Group)
	}
	s.changed()
	s.Device.KickDrift(leap)
	s.leapsAhead = leap.Kicks - 1
}

func (s *Step) closing(group uint32) device.KickDrift {
	if s.opensEarly {
		return device.KickDrift{Group: group, Kicks: 2, Drift: true}
	}
	return device.KickDrift{Group: group, Kicks: 1}
}

// Launch runs a kernel for its generated launcher. The totals hold until the same style runs it again.
func (s *Step) Launch(call *peratom.Call) *peratom.Totals {
	if call.InOut&(writable|atom.PerAtomState) != 0 {
		s.changed()
	}
	if s.between != nil {
		return s.launchBetween(call)
	}
	if call.UsesNeighbors {
		once(s, "ghosts", s.updateGhosts)
	}
	e := s.actor
	if e.totals == nil {
		e.totals = map[*peratom.Kernel]*peratom.Totals{}
	}
	if e.totals[call.Kernel] == nil {
		e.totals[call.Kernel] = &peratom.Totals{}
	}
	s.Tracker.Run(call, e.totals[call.Kernel], s.onHost(), e.name)
	return e.totals[call.Kernel]
}

func (s *Step) updateGhosts() bool {
	s.Exchange.UpdateGhosts(md.Mask)
	s.Exchange.UpdateGhosts(md.X)
	s.Device.UpdateGhostX()
	return true
}

// Total adds up a kernel's sums over all ranks. Its maxima follow them.
func (s *Step) Total(totals *peratom.Totals) Later {
	if s.between != nil {
		return s.reduce(&transfer.PartialSums{Values: totals.Kernel.Fold(totals.Partials, nil), Additive: totals.Additive})
	}
	return s.reduce(s.Tracker.Total(totals, !s.deferred, s.asker()))
}

// Recall is Total for a kernel with n totals that may not have run yet.
func (s *Step) Recall(totals *peratom.Totals, n int) Later {
	if totals == nil {
		return Known(make([]float64, n)...)
	}
	return s.Total(totals)
}

func (s *Step) reduce(share *transfer.PartialSums) Later {
	if s.deferred {
		s.Output.Next().OutputBatch.AddStyleSums(share)
	} else {
		share.Collect()
		s.Reduce(comm.Sum, share.Values[:share.Additive])
		s.Reduce(comm.Max, share.Values[share.Additive:])
	}
	return func() []float64 { return share.Values }
}

// Reduce waits for all ranks.
func (s *Step) Reduce(op comm.Op, values []float64) {
	record := s.World.Record
	if len(values) > 0 && s.World.Size() > 1 {
		s.World.BeforeCollective()
		defer record.Enter(profile.Allreduce).Leave()
		s.World.Reduce(op, values)
	}
}

// Frame returns the box and some of thermo's sums, as they are now.
func (s *Step) Frame(wanted md.Sum) func() output.Frame {
	frame := output.Frame{
		Scene: s.Scene, At: s.Number, Seconds: s.Output.Elapsed(), Bounds: s.Box(), Lost: s.Model.Lost,
		Declared: md.Needs{Sums: wanted},
	}
	if wanted == 0 {
		return func() output.Frame { return frame }
	}
	sums := once(s, wanted, func() Later { return s.reduce(s.Tracker.Sums(wanted, !s.deferred, s.asker())) })
	return func() output.Frame {
		whole := frame
		whole.Sums = &atom.View[atom.Sums](atom.Bytes(sums()))[0]
		return whole
	}
}

// Defer is for values that do not feed back. sample runs now and waits for no sum. Its task runs on
// every rank once they have arrived, in order with output: under an asynchronous strategy, in the background.
func (s *Step) Defer(sample func() (task func() error)) {
	var task func() error
	s.Sampling(true, func() { task = sample() })
	step, name := s.Number, s.asker()
	load := s.Output.Next()
	load.Tasks = append(load.Tasks, func() (err error) {
		if raised := fault.Try(func() { err = task() }); cmp.Or(raised, err) != nil {
			return fmt.Errorf("step %d: %s: %w", step, name, cmp.Or(raised, err))
		}
		return nil
	})
}

// Sampling runs work with its sums deferred, or not. A deferred sample serves one output only.
func (s *Step) Sampling(deferred bool, work func()) {
	defer func(before bool) { s.deferred = before }(s.deferred)
	s.deferred = deferred
	if deferred {
		maps.DeleteFunc(s.samples, func(key sample, _ any) bool { return key.deferred })
	}
	work()
}

// FlushOutput lets every deferred task run first, if the values that are being sampled are needed at once.
func (s *Step) FlushOutput() {
	if !s.deferred {
		s.Output.Flush()
	}
}

// Print writes a line to the log. It is for a deferred task.
func (s *Step) Print(text string) error { return s.set.owner.Print(text) }

// Halt ends the run after this step.
func (s *Step) Halt(how Halt) {
	if !s.Predicted() {
		s.set.halt = max(s.set.halt, how)
	}
}
