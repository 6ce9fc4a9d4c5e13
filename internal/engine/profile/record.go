// Package profile keeps one rank's record: where its time went and what it copied.
// The summary, explain, the trace and the report are all views of it.
package profile

import "time"

// Phase is what a rank is doing. It is always in exactly one, so they add up to its wall time.
type Phase uint8

const (
	Comp      Phase = iota // computing, or waiting for the device to
	Exchange               // staging and awaiting halos and migrating atoms
	Send                   // starting sends
	Vote                   // agreeing to rebuild or to stop
	Allreduce              // the reductions of thermo, fixes and computes
	Barrier                // the optional barrier before a collective
	Sync                   // blocked on copies for output, fixes and computes
	Output                 // gathering, formatting and writing
	Phases
)

func (p Phase) String() string {
	return [Phases]string{"comp", "p2p", "send", "vote", "allreduce", "barrier", "sync", "output"}[p]
}

// Span is one stay in a phase, timed on the host's clock.
type Span struct {
	Phase      Phase
	Step       int64
	Start, End time.Duration
}

// Purpose says why bytes crossed the link.
type Purpose string

const (
	ForOutput  Purpose = "output"
	ForFix     Purpose = "fix" // and computes
	ForHalo    Purpose = "halo"
	ForControl Purpose = "control" // counters and constants
	ForSetup   Purpose = "setup"   // atoms before and between runs
)

// Route is what the totals are grouped by.
type Route struct {
	Purpose Purpose
	What    string // a field's name, "sums", or another label
	Upload  bool
	Asker   string
}

// Way returns "up" or "down".
func (r Route) Way() string {
	if r.Upload {
		return "up"
	}
	return "down"
}

// Transfer is one copy between host and device.
type Transfer struct {
	Route
	Step       int64
	Bytes      int64
	Unread     int64 // the part that no observer asked for
	Overlapped bool  // it ran on the side stream
	Start, End time.Duration
}

// Label starts a transfer.
func Label(purpose Purpose, what, asker string) Transfer {
	return Transfer{Route: Route{Purpose: purpose, What: what, Asker: asker}}
}

// Total adds up a route's transfers.
type Total struct {
	Bytes, Unread int64
	Time          time.Duration
}

// Counts are what a rank has asked of the device and of other ranks. Unlike its times, they are the same in every run.
type Counts struct {
	Messages, MessageBytes, Reductions int64
	// Waits are the places where the host may not go on until the device or another rank is done, however soon that is.
	Waits int64
}

// StaleRead is a sync that was skipped on purpose, with the first slot in which the two sides then differed.
type StaleRead struct {
	Route
	Step        int64
	Slot        int
	Stale, True string
}

// DetailLimit bounds the spans and the transfers that a record lists one by one.
const DetailLimit = 200_000

// Record belongs to its rank's goroutine.
type Record struct {
	Host
	Step         int64
	Times        [Phases]time.Duration
	Totals       map[Route]Total
	HaloMessages int64
	HaloBytes    int64
	Counts       Counts
	StaleReads   []StaleRead
	Spans        []Span
	Transfers    []Transfer

	detailed bool
	timing   bool
	phase    Phase
	since    time.Duration
}

// NewRecord starts a record. Only a detailed one lists spans and transfers.
func NewRecord(host Host, detailed bool) *Record {
	return &Record{Totals: map[Route]Total{}, detailed: detailed, Host: host}
}

// Wall returns the time on the clock.
func (r *Record) Wall() (wall time.Duration) {
	for _, spent := range r.Times {
		wall += spent
	}
	return wall
}

// SetTiming starts or stops the clock. Transfers are recorded either way.
func (r *Record) SetTiming(on bool) {
	r.Enter(Comp)
	r.timing = on
}

// Untimed does some work with the clock stopped.
func (r *Record) Untimed(work func()) {
	phase, timing := r.phase, r.timing
	r.SetTiming(false)
	work()
	r.Enter(phase)
	r.timing = timing
}

// Visit is a stay in a phase. Leave returns to the phase before it.
type Visit struct {
	record   *Record
	previous Phase
}

func (v Visit) Leave() { v.record.Enter(v.previous) }

// Enter switches to a phase. To time a whole function, write: defer r.Enter(phase).Leave().
func (r *Record) Enter(phase Phase) Visit {
	previous, now := r.phase, r.Now()
	if r.timing {
		r.Times[previous] += now - r.since
		if r.detailed && len(r.Spans) < DetailLimit {
			r.Spans = append(r.Spans, Span{previous, r.Step, r.since, now})
		}
	}
	r.phase, r.since = phase, now
	return Visit{r, previous}
}

// WantsStaleRead reports whether one more would be kept. Without detail, only the first is.
func (r *Record) WantsStaleRead() bool {
	return r.StaleReads == nil || r.detailed && len(r.StaleReads) < DetailLimit
}

// Add records a finished transfer.
func (r *Record) Add(t Transfer) {
	total := r.Totals[t.Route]
	total.Bytes += t.Bytes
	total.Unread += t.Unread
	if r.timing {
		total.Time += t.End - t.Start
	}
	r.Totals[t.Route] = total
	if r.detailed && len(r.Transfers) < DetailLimit {
		r.Transfers = append(r.Transfers, t)
	}
}
