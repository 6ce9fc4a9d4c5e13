package integrator

import (
	"context"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// Rank is one rank's share of one run.
type Rank struct {
	Context  context.Context // cancelling it ends the run after the current step
	World    *comm.World     // the other ranks
	Model    *device.Model   // the potential, the box and the masses
	Tracker  *gpu.Tracker    // the atoms, and the way to the device
	Exchange *domain.Exchange
	Fixes    *style.Set
	Output   *output.Pipeline

	First, Last  int64
	Warmup       int64    // steps left off the clock
	Every, Delay int64    // when lists may be rebuilt
	Resumed      bool     // the lists and forces are still the last run's
	Late         md.Needs // what the input reads once the run has stopped
	Progress     func(step int64)
	// Double is the precision of the steps. EndsInDouble makes the last one an exception.
	Double, EndsInDouble bool

	Halted   style.Halt // 0 until a fix ends the run
	Rebuilds int
	ListAge  int64 // steps since the last build

	step        int64
	always      md.Needs
	integrators []style.Integrator
	halfKicks   peratom.Table
	fused       fusion
	votes       [2]float64
}

// setUp computes and writes the first step.
func (r *Rank) setUp() {
	r.integrators = r.Fixes.Integrators()
	copy(r.halfKicks[:], r.Model.HalfKicks())
	r.begin(r.First)
	if r.Resumed {
		r.Output.Plan(r.First, r.First == r.Last)
	} else {
		r.rebuild()
		r.forces(device.Pass{Needs: r.needs()})
		r.Fixes.Apply(style.Setup)
	}
	r.Output.Write()
	r.Output.Drain()
}

// next begins a step, unless the run is over.
func (r *Rank) next() bool {
	if r.step >= r.Last || r.Halted != 0 {
		return false
	}
	r.begin(r.step + 1)
	return true
}

func (r *Rank) begin(step int64) {
	r.step, r.World.Record.Step = step, step
	r.Fixes.Begin(step)
	if step > r.First {
		r.Tracker.SetPrecision(r.Double || r.EndsInDouble && step == r.Last)
	}
	if step == r.First+r.Warmup+1 {
		r.Output.Drain()
		r.Tracker.Wait()
		r.World.Barrier()
		r.World.Record.SetTiming(true)
	}
	r.Progress(step)
}

func (r *Rank) write() {
	r.Output.Write()
	r.Fixes.Apply(style.AfterOutput)
}

// repeatInDouble computes the forces again, at a step that was not planned to be the last.
func (r *Rank) repeatInDouble() {
	r.Tracker.SetPrecision(true)
	r.Exchange.SendGhosts(md.X)
	r.forces(device.Pass{Needs: r.Fixes.Needs(true).With(r.Late)})
	r.Fixes.Apply(md.AfterForces)
}
