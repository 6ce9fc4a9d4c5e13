package integrator

import (
	"context"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/style"
)

// Rank is one rank's share of one run.
type Rank struct {
	Context  context.Context // cancelling it ends the run after the current step
	World    *comm.World
	Model    *device.Model
	Device   device.Device
	Exchange *domain.Exchange
	Fixes    *style.Set
	Output   *output.Pipeline

	First, Last  int64
	Warmup       int64 // steps left off the clock
	Every, Delay int64 // when lists may be rebuilt
	Resumed      bool  // the lists and forces are still the last run's
	Progress     func(step int64)
	// Double is the precision of the steps. EndsInDouble makes the last one an exception.
	Double, EndsInDouble bool
	Tracker              *gpu.Tracker

	Rebuilds int
	ListAge  int64 // steps since the last build
}

// begin does a step's book-keeping.
func (r *Rank) begin(step int64) {
	record := r.World.Record
	record.Step = step
	r.Fixes.Begin(step)
	if step > r.First {
		r.Tracker.SetPrecision(r.Double || r.EndsInDouble && step == r.Last)
	}
	if step == r.First+r.Warmup+1 {
		r.Output.Drain()
		r.Device.Wait()
		r.World.Barrier()
		record.SetTiming(true)
	}
	if r.Progress != nil {
		r.Progress(step)
	}
}
