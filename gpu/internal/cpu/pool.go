package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// task does one numbered piece of an operation, with one worker's scratch space.
type task func(worker, piece int)

// pool keeps threads ready between operations, which may be microseconds apart.
// The caller is worker 0. Each worker starts on its own share, which keeps atoms
// in one core's cache, and then takes from the others.
type pool struct {
	// gate is locked except while pieces are on offer. The caller thus waits only
	// for helpers that joined, not for one that the system has descheduled.
	gate   sync.RWMutex
	round  atomic.Int64
	work   task
	shares []share
	wake   chan struct{}
}

type share struct {
	next atomic.Int64
	end  int64
	_    [112]byte // a cache line of its own
}

const spinTime = 2 * time.Millisecond

func newPool(threads int, start func()) *pool {
	p := &pool{shares: make([]share, threads), wake: make(chan struct{}, threads-1)}
	p.gate.Lock()
	for worker := 1; worker < threads; worker++ {
		go p.help(worker, start)
	}
	return p
}

func (p *pool) close() { close(p.wake) }

func (p *pool) run(pieces int, work task) {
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
	p.round.Add(1)
	for len(p.wake) < cap(p.wake) {
		p.wake <- struct{}{}
	}
	p.drain(0)
	for polls := 1; !p.gate.TryLock(); polls++ {
		if polls%4096 == 0 {
			runtime.Gosched()
		}
	}
}

func (p *pool) drain(worker int) {
	for k := range p.shares {
		s := &p.shares[(worker+k)%len(p.shares)]
		for piece := s.next.Add(1) - 1; piece < s.end; piece = s.next.Add(1) - 1 {
			p.work(worker, int(piece))
		}
	}
}

func (p *pool) help(worker int, start func()) {
	if start != nil {
		start()
	}
	var seen int64
	for range p.wake {
		for idle, polls := time.Now(), 1; time.Since(idle) < spinTime; polls++ {
			if round := p.round.Load(); round != seen {
				seen = round
				if p.gate.TryRLock() {
					p.drain(worker)
					p.gate.RUnlock()
				}
				idle = time.Now()
			} else if polls%64 == 0 {
				runtime.Gosched()
			}
		}
	}
}
