package comm

import (
	"fmt"
	"time"

	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
)

// Everyone stands for the peer of a collective.
const Everyone = -1

// Pending is a request and the rank that it depends on.
type Pending struct {
	Request
	Peer int
}

// World adds waiting and blocking collectives to a Comm. Failures are raised as faults.
type World struct {
	Comm
	Record *profile.Record
	// Timeout is how long a wait in the step loop may last. Zero is forever.
	Timeout time.Duration
	// TimedBarrier puts a barrier before each collective of the step loop, so
	// that waiting for other ranks is not counted as the collective's own cost.
	TimedBarrier bool

	scalar [1]float64
}

// NewWorld makes a world with a record of its own, no timeout and no timed barrier.
func NewWorld(c Comm) *World {
	return &World{Comm: c, Record: profile.NewRecord(profile.NewHost(profile.Now()), false)}
}

// Alone makes a world of one rank.
func Alone() (w *World) {
	fault.Raise(Goroutines(1).Launch(func(c Comm) error { w = NewWorld(c); return nil }))
	return w
}

// Send counts the message.
func (w *World) Send(peer int, tag Tag, data []byte) Request {
	w.Record.Counts.Messages++
	w.Record.Counts.MessageBytes += int64(len(data))
	return w.Comm.Send(peer, tag, data)
}

// Allreduce counts the reduction.
func (w *World) Allreduce(channel Channel, op Op, values []float64) Request {
	w.Record.Counts.Reductions++
	return w.Comm.Allreduce(channel, op, values)
}

// Wait returns when all requests are done.
func (w *World) Wait(during string, requests ...Pending) {
	start, waiter := w.Record.Now(), profile.Waiter{}
	own, inProcess := w.Comm.(*member)
	for _, request := range requests {
		if blocking, ok := request.Request.(interface{ Wait() }); ok { // it needs no polling
			blocking.Wait()
			continue
		}
		for polls := 1; !request.Done(); polls++ {
			if polls%16 == 0 {
				waited := w.Record.Now() - start
				w.checkPatience(during, request.Peer, waited)
				if inProcess && profile.Crowded() { // else waking would cost more than it saves
					own.sleep(10 * time.Millisecond)
				} else {
					waiter.Idle(waited)
				}
			}
		}
	}
}

func (w *World) checkPatience(during string, peer int, waited time.Duration) {
	fault.Raise(w.Failure())
	if w.Timeout > 0 && waited > w.Timeout {
		awaited := fmt.Sprint("rank ", peer)
		if peer == Everyone {
			awaited = "the other ranks"
		}
		fault.Raisef("step %d: rank %d has waited %v for %s in %s (processors.timeout)",
			w.Record.Step, w.Rank(), w.Timeout, awaited, during)
	}
}

// Reduce replaces values by their reduction over all ranks.
func (w *World) Reduce(op Op, values []float64) {
	if w.Size() > 1 {
		w.Record.Counts.Waits++
		w.Wait("a reduction", Pending{w.Allreduce(StepChannel, op, values), Everyone})
	}
}

// ReduceOne reduces a single value.
func (w *World) ReduceOne(op Op, value float64) float64 {
	w.scalar[0] = value
	w.Reduce(op, w.scalar[:])
	return w.scalar[0]
}

// Barrier returns when every rank has called it.
func (w *World) Barrier() { w.ReduceOne(Max, 0) }

// BeforeCollective runs the timed barrier, if there is one.
func (w *World) BeforeCollective() {
	if w.TimedBarrier {
		defer w.Record.Enter(profile.Barrier).Leave()
		w.Barrier()
	}
}
