// Package output carries each output step from the tracker to the observers:
//
//	copy to the host → reduce sums, gather fields → observe
//
// A blocking strategy takes a step through all three at once. An asynchronous
// one moves it along between later steps, and observes in the background.
package output

import (
	"time"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// depth is how many output steps may be on their way. It bounds the buffers.
const depth = 3

// Source is the tracker, as the pipeline sees it.
type Source interface {
	Fetch([]transfer.Request, *transfer.OutputBatch)
}

// Sink is an observer and how it is served.
type Sink struct {
	md.Observer
	// EveryRank calls it on each rank, with that rank's atoms, in place of on rank 0 with all.
	EveryRank bool
	// Ends is what it needs at a run's first and last step, whatever Needs says.
	Ends md.Needs
	// Converged is what it needs at the step where a minimization stops early.
	Converged md.Needs
	// Sample, if set, asks fixes and computes for the rest of a frame. That takes the energies and virials in Sampling.
	Sample   func()
	Sampling md.Needs
	// PerFrame and PerAtom count the values that it formats.
	PerFrame, PerAtom int
}

// Samples is what fixes and computes have put aside for the next output.
type Samples struct {
	Batch  *transfer.OutputBatch
	Values map[string]func() float64
	// Tasks run on every rank, in order and before the observers, once the batch's sums are reduced.
	Tasks []func()
}

// Pipeline belongs to its rank's goroutine, which makes all device and MPI calls.
type Pipeline struct {
	World  *comm.World
	Source Source
	Scene  *Scene
	Model  *device.Model // for the box and the losses, as they are now
	Sinks  []Sink
	Async  bool
	Audit  bool // verify that observers leave their frames unchanged
	// Converged is set once a minimization has stopped early.
	Converged bool
	// Fetching, if set, brackets the tracker's work at every step.
	Fetching func(requests []transfer.Request, fetch func())

	step     int64
	planned  []md.Needs // for each sink, at this step
	next     Samples
	started  time.Duration
	queue    []*job // oldest first
	spare    []*job
	failed   bool // an observer has, so none is called again
	poisoned bool // another rank is about to report a non-finite result
}

// Plan asks the observers what they need at a step, and returns it all.
func (p *Pipeline) Plan(step int64, last bool) md.Needs {
	p.step, p.planned = step, p.planned[:0]
	var all md.Needs
	for _, sink := range p.Sinks {
		needs := sink.Needs(step)
		if last || step == p.Scene.FirstStep {
			needs = needs.With(sink.Ends)
		}
		if p.Converged {
			needs = needs.With(sink.Converged)
		}
		p.planned = append(p.planned, needs)
		if needs != (md.Needs{}) {
			all = all.With(needs).With(sink.Sampling)
		}
	}
	return all
}

// Next returns the load of the next output.
func (p *Pipeline) Next() *Samples {
	if p.next.Batch == nil {
		p.next = Samples{Batch: &transfer.OutputBatch{}, Values: map[string]func() float64{}}
	}
	return &p.next
}

// Elapsed returns the seconds since the run's first output.
func (p *Pipeline) Elapsed() float64 {
	if p.step == p.Scene.FirstStep {
		return 0
	}
	return (p.World.Record.Now() - p.started).Seconds()
}

// Write starts the planned output, if there is any, and moves earlier ones along.
func (p *Pipeline) Write() {
	var requests []transfer.Request
	for k, needs := range p.planned {
		sink := &p.Sinks[k]
		if needs != (md.Needs{}) {
			requests = append(requests, transfer.Request{Asker: sink.Name(), Needs: needs})
			if sink.Sample != nil {
				sink.Sample()
			}
		}
	}
	if p.Fetching != nil {
		p.Fetching(requests, func() { p.enqueue(requests) })
	} else {
		p.enqueue(requests)
	}
	if !p.Async {
		p.Drain()
	} else if len(p.queue) > 0 {
		p.advance(len(p.queue))
	}
}

func (p *Pipeline) enqueue(requests []transfer.Request) {
	if len(requests) == 0 && p.next.Batch == nil {
		return
	}
	p.advance(depth - 1)
	j := p.newJob(len(requests) > 0)
	if len(requests) > 0 {
		p.Source.Fetch(requests, j.Batch)
	}
	if p.step == p.Scene.FirstStep {
		p.started = p.World.Record.Now()
	}
	j.seconds = p.Elapsed()
	p.queue = append(p.queue, j)
	if j.reduces() {
		p.World.BeforeCollective()
	}
	if !p.Async && p.World.Size() > 1 && (j.reduces() || j.gathered != 0) {
		p.World.Record.Counts.Waits++
	}
}

// Flush returns when every task so far has run, for a fix that needs its result now.
func (p *Pipeline) Flush() {
	if p.Async {
		p.World.Record.Counts.Waits++
	}
	p.enqueue(nil)
	p.Drain()
}

// Drain returns when every output so far has been observed.
func (p *Pipeline) Drain() { p.advance(0) }

// advance moves the queue along, and blocks until at most keep jobs remain.
// Only the oldest unfinished job communicates, which keeps messages in order.
func (p *Pipeline) advance(keep int) {
	if len(p.queue) == 0 {
		return
	}
	record := p.World.Record
	defer record.Enter(profile.Output).Leave()
	mustFinish := len(p.queue) - keep
	for k, j := range p.queue {
		if !j.communicate(p, k < mustFinish) {
			break
		}
	}
	for len(p.queue) > 0 && p.queue[0].phase == handedOver && p.queue[0].observed(len(p.queue) > keep) {
		j := p.queue[0]
		p.queue = append(p.queue[:0], p.queue[1:]...)
		j.Batch.Release()
		p.spare = append(p.spare, j)
		fault.Raise(j.err)
	}
}

// Close waits for the background. After a failure it first finishes the
// outputs that the other ranks still take part in.
func (p *Pipeline) Close() {
	const patience = time.Second
	host := p.World.Record
	_ = fault.Try(func() { // the run already has its error
		for _, j := range p.queue {
			j.Batch.Wait()
			for start := host.Now(); !j.communicate(p, false); host.WaitUntil(host.Now() + 100*time.Microsecond) {
				if host.Now()-start > patience {
					return
				}
			}
		}
	})
	for _, j := range p.queue {
		j.observed(true)
	}
}
