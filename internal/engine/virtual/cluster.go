// Package virtual is a machine that is only described: a clock that is added to, a device with counts and
// no atoms, and a network with sizes and no contents. The real loop, tracker and exchange run on it.
package virtual

import (
	"cmp"
	"errors"
	"iter"
	"time"

	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
)

// Cluster is the ranks of one prediction.
// Ranks that are alike do the same at the same time, so one is simulated for them all.
type Cluster struct {
	machine     *hardware.Machine
	Simulated   []*Rank
	SimulatedAs []*Rank // for each rank
	reductions  [2][]*reduction
}

// Rank is a simulated rank: its host's clock, and its connection to the others.
type Rank struct {
	*Cluster
	rank   int
	weight float64 // the ranks that it stands for
	Index  int     // in Simulated

	now    time.Duration
	yield  func(struct{}) bool
	resume func() (struct{}, bool) // nil once it has ended
	awaits func() bool
	// pairing is a host core's time for one atom's forces.
	pairing float64
	// busyUntil is when the work in the background ends.
	busyUntil time.Duration
	traffic
}

// NewCluster simulates the first rank of each kind.
func NewCluster[Kind comparable](machine *hardware.Machine, ranks int, kindOf func(rank int) Kind) *Cluster {
	c, simulated := &Cluster{machine: machine}, map[Kind]*Rank{}
	for rank := range ranks {
		kind := kindOf(rank)
		if simulated[kind] == nil {
			simulated[kind] = &Rank{Cluster: c, rank: rank, Index: len(c.Simulated)}
			c.Simulated = append(c.Simulated, simulated[kind])
		}
		simulated[kind].weight++
		c.SimulatedAs = append(c.SimulatedAs, simulated[kind])
	}
	return c
}

var errAbandoned = errors.New("another rank has failed")

// Run runs body on each simulated rank.
// They take turns, the earliest clock first, so that nothing outside decides the order.
func (c *Cluster) Run(body func(*Rank)) (err error) {
	for _, r := range c.Simulated {
		var stop func()
		r.resume, stop = iter.Pull(func(yield func(struct{}) bool) {
			r.yield = yield
			failed := fault.Try(func() { body(r) })
			err = cmp.Or(err, failed)
		})
		defer stop()
	}
	for running := len(c.Simulated); running > 0 && err == nil; {
		var next *Rank
		for _, r := range c.Simulated {
			if r.resume != nil && (next == nil || r.now < next.now) && (r.awaits == nil || r.awaits()) {
				next = r
			}
		}
		if next == nil {
			return errors.New("the predicted ranks are in a deadlock: each waits for another")
		}
		if _, more := next.resume(); !more {
			next.resume, running = nil, running-1
		}
	}
	return err
}

// pause lets every rank with an earlier clock go first, and then returns once until holds, if it is given.
func (r *Rank) pause(until func() bool) {
	r.awaits = until
	if !r.yield(struct{}{}) {
		fault.Raise(errAbandoned)
	}
}

func (r *Rank) Now() time.Duration { return r.now }

func (r *Rank) WaitUntil(end time.Duration) {
	r.now = max(r.now, end)
	span(float64(r.now))
}

func (r *Rank) Do(kind profile.Work, amount int, _ func()) { r.WaitUntil(r.now + r.cost(kind, amount)) }

func (r *Rank) Start(kind profile.Work, amount int, _ func()) profile.Task {
	end := max(r.now, r.busyUntil) + r.cost(kind, amount)
	r.busyUntil = end
	return func(wait bool) bool {
		if wait {
			r.WaitUntil(end)
		}
		return r.now >= end
	}
}

func (r *Rank) cost(kind profile.Work, amount int) time.Duration {
	switch kind {
	case profile.Formatting:
		return each(amount, r.machine.Host.FormatNS)
	case profile.Pairing:
		return each(amount, r.pairing)
	}
	return moving(amount, r.machine.Host.Bandwidth)
}

// Each cost is rounded to nanoseconds by itself, so that no compiler's fused arithmetic changes a sum.

func micro(us float64) time.Duration { return span(1e3 * us) }

func each(amount int, ns float64) time.Duration { return span(float64(amount) * ns) }

func moving(bytes int, gbPerS float64) time.Duration { return span(float64(bytes) / gbPerS) }

// span refuses a time whose sum with a few others would overflow.
func span(ns float64) time.Duration {
	const years = 30
	if !(ns < years*365*24*float64(time.Hour)) {
		fault.Raisef("the predicted run would take over %d years", years)
	}
	return time.Duration(ns)
}
