package profile

import "time"

// Work is a kind of thing that the host does to atoms.
type Work int

const (
	Streaming  Work = iota // so many bytes
	Formatting             // so many values
	Pairing                // the forces of so many atoms
)

// Host is a rank's clock, memory and processor. Host code touches atoms only through it,
// so that a prediction can pass in one that has no memory, and only counts the time that work would take.
type Host interface {
	Now() time.Duration
	// WaitUntil returns no sooner than a time.
	WaitUntil(time.Duration)
	// Make allocates ordinary memory.
	Make(bytes int) []byte
	Do(kind Work, amount int, work func())
	// Start does work in the background, after all that was started earlier.
	Start(kind Work, amount int, work func()) Task
}

// A Task reports whether its work is done, after waiting for that if it is told to.
type Task func(wait bool) (done bool)

// NewHost returns the real one, whose clock counts from an instant.
func NewHost(epoch time.Time) Host { return &host{epoch, func(bool) bool { return true }} }

type host struct {
	epoch time.Time
	last  Task
}

func (h *host) Now() time.Duration          { return Since(h.epoch) }
func (*host) Make(bytes int) []byte         { return make([]byte, bytes) }
func (*host) Do(_ Work, _ int, work func()) { work() }

func (h *host) WaitUntil(end time.Duration) {
	var w Waiter
	for start := h.Now(); h.Now() < end; {
		w.Idle(h.Now() - start)
	}
}

func (h *host) Start(_ Work, _ int, work func()) Task {
	earlier, done := h.last, make(chan struct{})
	go func() {
		defer close(done)
		earlier(true)
		work()
	}()
	h.last = func(wait bool) bool {
		if wait {
			<-done
		}
		select {
		case <-done:
			return true
		default:
			return false
		}
	}
	return h.last
}
