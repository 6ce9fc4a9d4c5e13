package profile

import (
	"runtime"
	"sync/atomic"
	"time"
)

var (
	ranks   atomic.Int64
	crowded atomic.Bool
)

// AddRanks counts the ranks that this process starts, or with a negative n those that end.
func AddRanks(n int) { crowded.Store(ranks.Add(int64(n)) > int64(runtime.GOMAXPROCS(0))) }

// Crowded reports whether this process has more ranks than CPUs.
func Crowded() bool { return crowded.Load() }

// Waiter paces one wait, and does not sleep in a short one: a sleep can overrun by more
// than a millisecond, which would be counted as the time being measured. The zero value is ready.
type Waiter struct{ yielded time.Duration }

// Idle is called between polls, with the time waited so far.
func (w *Waiter) Idle(waited time.Duration) {
	switch {
	case waited > 200*time.Millisecond:
		time.Sleep(time.Millisecond)
	// With a CPU for every rank, constant yielding only herds their threads onto one.
	case crowded.Load() || waited > w.yielded+500*time.Microsecond:
		w.yielded = waited
		runtime.Gosched()
	}
}
