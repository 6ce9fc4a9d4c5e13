package style

import (
	"fmt"
	"maps"
	"math"
	"math/bits"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/domain"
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
	md.Run
	Units   md.Units
	Space   *atom.Space
	Masses  *peratom.Table
	Cutoff  float64  // the pair style's longest
	Ramp    [2]int64 // the steps at which ramps start and end
	Resumed bool     // the run goes on from the last, with no set-up

	Number  int64
	Group   uint32 // the acting style's
	Stacked int    // the places of the peratom.Stack that are in use

	run      Run
	engine   *Engine
	set      *Set
	between  *atom.Arrays // nil during a run
	actor    *entry
	deferred bool
	samples  map[sample]any // until anything changes, or the next force pass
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

// actAs makes a style the one that acts, until the result is restored.
func (s *Step) actAs(e *entry) earlierActor {
	earlier := earlierActor{s, s.actor}
	s.actor = e
	if e != nil {
		s.Group = e.group
	}
	return earlier
}

type earlierActor struct {
	step  *Step
	actor *entry
}

func (e earlierActor) restore() { e.step.actAs(e.actor) }

// asker names the actor in the record. Between runs, that is the input.
func (s *Step) asker() string {
	if s.actor == nil {
		return "formula"
	}
	return s.actor.Name
}

// Failf ends the run, and names the step and the style.
func (s *Step) Failf(format string, args ...any) {
	s.engine.Fail(fmt.Errorf("step %d: %s: %w", s.Number, s.asker(), fmt.Errorf(format, args...)))
}

func (s *Step) Box() md.Box { return s.run.Model.Box }

// Freedom returns the degrees of it in the actor's group. As in LAMMPS, atoms that are lost during a run still count.
func (s *Step) Freedom() float64 {
	return float64(s.Dimensions) * (s.run.Members[bits.TrailingZeros32(s.Group)] - 1)
}

// Progress returns how far the ramps have come, from 0 to 1.
func (s *Step) Progress() float64 {
	return float64(s.Number-s.Ramp[0]) / float64(max(s.Ramp[1]-s.Ramp[0], 1))
}

// Minimizing reports whether the run is a minimization.
func (s *Step) Minimizing() bool { return s.run.Minimizing }

// GivenBox is as in Run.
func (s *Step) GivenBox() md.Box { return s.run.GivenBox }

// BoxChanges reports whether a fix or a face may change the box's size in this run.
func (s *Step) BoxChanges() bool { return s.set.Resizes() || s.Space.Shrinks() }

// SetBox changes the box, and leaves the atoms where they are.
func (s *Step) SetBox(box md.Box) {
	for axis, edge := range box.Edges() {
		if !(edge > 0 && edge < math.MaxFloat64) {
			s.Failf("the box's length along %c would be %g", 'x'+axis, edge)
		}
	}
	s.changed()
	s.engine.SetBox(box)
}

// Load returns the number of atoms on this rank, and the number of ranks.
func (s *Step) Load() (owned, ranks int) { return s.engine.Tracker.Owned(), s.engine.World.Size() }

// Recut has this step's list build move the cuts between the ranks, and call done when the atoms have followed them.
func (s *Step) Recut(choose func(*domain.Grid) domain.Cuts, done func()) {
	s.engine.Recut(choose, done)
}

// changed forgets all that was measured, but for the force pass's own tallies.
func (s *Step) changed() {
	maps.DeleteFunc(s.samples, func(key sample, _ any) bool {
		sums, isSums := key.of.(md.Sum)
		return !isSums || sums&^atom.Tallied != 0
	})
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
	s.engine.Tracker.Run(call, e.totals[call.Kernel], s.engine.Wrapper.OnHost(e.Info), e.Name)
	return e.totals[call.Kernel]
}

func (s *Step) updateGhosts() bool {
	s.engine.Exchange.UpdateGhosts(md.Mask)
	s.engine.Exchange.UpdateGhosts(md.X)
	s.engine.Tracker.UpdateGhostX()
	return true
}

// Total adds up a kernel's sums over all ranks. Its maxima follow them.
func (s *Step) Total(totals *peratom.Totals) Later {
	if s.between != nil {
		return s.reduce(&transfer.PartialSums{
			Values: totals.Kernel.Fold(totals.Partials, nil), Additive: totals.Additive,
		})
	}
	return s.reduce(s.engine.Tracker.Total(totals, !s.deferred, s.asker()))
}

func (s *Step) reduce(share *transfer.PartialSums) Later {
	if s.deferred {
		s.engine.Output.Next().Batch.AddStyleSums(share)
	} else {
		share.Collect()
		s.Reduce(comm.Sum, share.Values[:share.Additive])
		s.Reduce(comm.Max, share.Values[share.Additive:])
	}
	return func() []float64 { return share.Values }
}

// Reduce waits for all ranks.
func (s *Step) Reduce(op comm.Op, values []float64) {
	record := s.engine.World.Record
	if len(values) > 0 && s.engine.World.Size() > 1 {
		s.engine.World.BeforeCollective()
		defer record.Enter(profile.Allreduce).Leave()
		s.engine.World.Reduce(op, values)
	}
}

// Frame returns the box and some of thermo's sums, as they are now.
func (s *Step) Frame(wanted md.Sum) func() output.Frame {
	frame := output.Frame{
		Scene: s.run.Scene, At: s.Number, Seconds: s.engine.Output.Elapsed(), Bounds: s.Box(), Lost: s.run.Model.Lost,
		Declared: md.Needs{Sums: wanted},
	}
	if wanted == 0 {
		return func() output.Frame { return frame }
	}
	sums := once(s, wanted, func() Later { return s.reduce(s.engine.Tracker.Sums(wanted, !s.deferred, s.asker())) })
	return func() output.Frame {
		whole := frame
		whole.Sums = &atom.View[atom.Sums](atom.Bytes(sums()))[0]
		return whole
	}
}

// Defer is for values that do not feed back. sample runs now and waits for no sum. Its task runs on
// every rank once they have arrived, in order with output: under an asynchronous strategy, in the background.
func (s *Step) Defer(sample func() (task func())) {
	var task func()
	s.sampling(true, func() { task = sample() })
	place, samples := fmt.Sprintf("step %d: %s", s.Number, s.asker()), s.engine.Output.Next()
	samples.Tasks = append(samples.Tasks, func() { fault.Within(place, task) })
}

// AtOnce runs work whose sums are needed now, even within a deferred sample.
func (s *Step) AtOnce(work func()) { s.sampling(false, work) }

// sampling runs work with its sums deferred, or not. A deferred sample serves one output only.
func (s *Step) sampling(deferred bool, work func()) {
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
		s.engine.Output.Flush()
	}
}

// Print writes a line to the log. It is for a deferred task.
func (s *Step) Print(text string) { s.set.owner.Print(text) }

// Halt is how a fix ends a run.
type Halt int

const (
	HaltRun      Halt = iota + 1 // later runs go ahead
	HaltEveryRun                 // they are skipped
)

// Halt ends the run after this step.
func (s *Step) Halt(how Halt) { s.engine.Halt(how) }
