package cpu

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestEveryPieceIsDoneOnceWhileHelpersRestAndReturn(t *testing.T) {
	const threads, pieces = 3, 40
	p := newPool(threads, nil)
	defer p.close()
	round := func() {
		var done [pieces]atomic.Int32
		p.run(pieces, func(_, piece int) { done[piece].Add(1) })
		for piece := range done {
			if times := done[piece].Load(); times != 1 {
				t.Fatalf("with %d threads, piece %d was done %d times", len(p.shares), piece, times)
			}
		}
	}
	for used := threads - 1; used >= 1; used-- {
		p.shares = p.shares[:used+1]
		p.gate.Unlock()
		p.gate.RLock() // as a helper that has lost its core
		time.AfterFunc(20*time.Millisecond, p.gate.RUnlock)
		p.closeGate(0)
		if len(p.shares) != used {
			t.Fatalf("%d threads are in use after a delay, and not %d", len(p.shares), used)
		}
		p.restUntil = time.Now().Add(time.Hour)
		round()
	}
	p.restUntil = time.Time{}
	p.run(1, func(int, int) {})
	if len(p.shares) != 2 {
		t.Errorf("%d threads are in use after a rest, and not 2", len(p.shares))
	}
	round()
}
