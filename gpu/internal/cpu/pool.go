package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mdsync/mdsync/internal/engine/profile"
)

// task does one numbered piece of an operation, with one worker's scratch space.
type task func(worker, piece int)

// pool keeps threads ready between operations, which may be microseconds apart.
// The caller is worker 0. Each worker starts on its own share, which keeps atoms
// in one core's cache, and then takes from the others.
type pool struct {
	// gate is locked except while pieces are on offer. The caller thus waits only
	// for helpers that joined, not for one that the system has descheduled.
	gate    sync.RWMutex
	work    task
	shares  []share // of the workers in use
	helpers []helper
	// A helper that loses its core in the middle of a piece holds up all. One fewer is then used until this time.
	restUntil time.Time
}

type share struct {
	next atomic.Int64
	end  int64
	_    [112]byte // a cache line of its own
}

type helper struct {
	called atomic.Bool
	wake   chan struct{}
	_      [112]byte
}

// spinTime is how long a thread polls before it sleeps. Waking takes about as long.
// A longer poll would keep the core from a thread that has lost its own to another process.
const spinTime = 100 * time.Microsecond

func newPool(threads int, start func()) *pool {
	p := &pool{shares: make([]share, threads), helpers: make([]helper, threads-1)}
	p.gate.Lock()
	for k := range p.helpers {
		p.helpers[k].wake = make(chan struct{}, 1)
		go p.help(k+1, start)
	}
	return p
}

func (p *pool) close() {
	for k := range p.helpers {
		close(p.helpers[k].wake)
	}
}

func (p *pool) run(pieces int, work task) {
	if len(p.shares) < cap(p.shares) && profile.Now().After(p.restUntil) {
		p.shares, p.restUntil = p.shares[:len(p.shares)+1], profile.Now().Add(10*time.Millisecond)
	}
	threads := len(p.shares)
	if threads == 1 || pieces < 4 {
		for piece := range pieces {
			work(0, piece)
		}
		return
	}
	p.work = work
	for k := range p.shares {
		p.shares[k].next.Store(int64(pieces * k / threads))
		p.shares[k].end = int64(pieces * (k + 1) / threads)
	}
	p.gate.Unlock()
	for k := range threads - 1 {
		p.helpers[k].called.Store(true)
		if len(p.helpers[k].wake) == 0 {
			p.helpers[k].wake <- struct{}{}
		}
	}
	start := profile.Now()
	done := p.drain(0)
	p.closeGate(profile.Since(start) / time.Duration(max(done, 1)))
}

// closeGate waits for the helpers' last pieces.
func (p *pool) closeGate(usualPiece time.Duration) {
	start := profile.Now()
	for !p.gate.TryLock() {
		if profile.Since(start) > spinTime {
			p.gate.Lock()
			break
		}
	}
	// The rest is long enough that trying again costs a few percent, and short enough that a lone delay does too.
	if waited := profile.Since(start); waited > 4*usualPiece+time.Millisecond {
		p.shares, p.restUntil = p.shares[:len(p.shares)-1], profile.Now().Add(min(40*waited, time.Second/4))
	}
}

func (p *pool) drain(worker int) (done int) {
	for k := range p.shares {
		s := &p.shares[(worker+k)%len(p.shares)]
		for piece := s.next.Add(1) - 1; piece < s.end; piece = s.next.Add(1) - 1 {
			p.work(worker, int(piece))
			done++
		}
	}
	return done
}

func (p *pool) help(worker int, start func()) {
	if start != nil {
		start()
	}
	own := &p.helpers[worker-1]
	for range own.wake {
		for idle, polls := profile.Now(), 1; profile.Since(idle) < spinTime; polls++ {
			if own.called.Load() {
				own.called.Store(false)
				if p.gate.TryRLock() {
					p.drain(worker)
					p.gate.RUnlock()
				}
				idle = profile.Now()
			} else if polls%64 == 0 {
				runtime.Gosched() // output that is written in the background may have no other CPU
			}
		}
	}
}
