package comm

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mdsync/mdsync/internal/engine/profile"
)

// MaxGoroutines limits the ranks inside one process.
const MaxGoroutines = 1024

// Goroutines launches that many ranks inside this process.
type Goroutines int

// InProcess reports whether all of a launcher's ranks are in this process.
func InProcess(launcher Launcher) bool {
	_, ok := launcher.(Goroutines)
	return ok
}

func (g Goroutines) Leads() bool { return true }
func (g Goroutines) Size() int   { return int(g) }

// Launch gives every rank a new goroutine, so that binding one never affects the caller.
func (g Goroutines) Launch(body func(Comm) error) error {
	shared := &hub{inboxes: make([]inbox, g), reductions: map[reductionKey]*reduction{}}
	profile.AddRanks(int(g))
	defer profile.AddRanks(-int(g))
	for rank := range shared.inboxes {
		shared.inboxes[rank].news = make(chan struct{}, 1)
	}
	var ranks sync.WaitGroup
	for rank := range int(g) {
		ranks.Go(func() {
			if err := body(&member{hub: shared, rank: rank}); err != nil {
				shared.failure.CompareAndSwap(nil, &err)
				shared.wakeAll()
			}
		})
	}
	ranks.Wait()
	return shared.Failure()
}

type hub struct {
	inboxes    []inbox
	failure    atomic.Pointer[error]
	lock       sync.Mutex
	reductions map[reductionKey]*reduction
}

func (h *hub) Size() int { return len(h.inboxes) }
func (h *hub) Library() Library {
	return Library{Name: "goroutines", InUse: "copies inside this process"}
}

func (h *hub) Failure() error {
	if err := h.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (h *hub) wakeAll() {
	for rank := range h.inboxes {
		h.inboxes[rank].wake()
	}
}

type member struct {
	*hub
	rank    int
	started [channels]int
}

func (m *member) Rank() int               { return m.rank }
func (m *member) Local() (rank, size int) { return m.rank, m.Size() }

// sleep returns once any of this rank's requests may have moved on, or after a time at most.
func (m *member) sleep(longest time.Duration) {
	select {
	case <-m.inboxes[m.rank].news:
	case <-time.After(longest):
	}
}

// inbox holds, for each sender and tag, the sends or the receives that have no partner yet.
type inbox struct {
	lock    sync.Mutex
	waiting map[route][]*message
	news    chan struct{} // holds a token if anything has happened since its rank last slept
}

func (b *inbox) wake() {
	select {
	case b.news <- struct{}{}:
	default:
	}
}

type route struct {
	from int
	tag  Tag
}

type message struct {
	data   []byte
	sender *inbox                  // nil in a receive
	source atomic.Pointer[message] // a receive's matching send
	done   atomic.Bool
}

// Done makes the copy on the receiver's goroutine, so that ranks share the work.
func (m *message) Done() bool {
	if source := m.source.Load(); source != nil && !m.done.Load() {
		if len(source.data) != len(m.data) {
			panic(fmt.Sprintf("comm: sent %d bytes to a receive of %d", len(source.data), len(m.data)))
		}
		copy(m.data, source.data)
		source.done.Store(true)
		source.sender.wake()
		m.done.Store(true)
	}
	return m.done.Load()
}

func (m *member) Send(peer int, tag Tag, data []byte) Request {
	defer m.inboxes[peer].wake()
	return m.inboxes[peer].post(route{m.rank, tag}, &message{data: data, sender: &m.inboxes[m.rank]})
}

func (m *member) Recv(peer int, tag Tag, data []byte) Request {
	return m.inboxes[m.rank].post(route{peer, tag}, &message{data: data})
}

func (b *inbox) post(r route, posted *message) Request {
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.waiting == nil {
		b.waiting = map[route][]*message{}
	}
	queue := b.waiting[r]
	switch {
	case len(queue) == 0 || (queue[0].sender == nil) == (posted.sender == nil):
		b.waiting[r] = append(queue, posted)
		return posted
	case posted.sender != nil:
		queue[0].source.Store(posted)
	default:
		posted.source.Store(queue[0])
	}
	b.waiting[r] = queue[1:]
	return posted
}

type reductionKey struct {
	channel Channel
	number  int
}

type reduction struct {
	parts  [][]float64
	joined int
	done   atomic.Bool
}

func (r *reduction) Done() bool { return r.done.Load() }

// Allreduce lets the last rank to join combine the parts, in rank order.
func (m *member) Allreduce(channel Channel, op Op, values []float64) Request {
	key := reductionKey{channel, m.started[channel]}
	m.started[channel]++
	m.lock.Lock()
	defer m.lock.Unlock()
	r := m.reductions[key]
	if r == nil {
		r = &reduction{parts: make([][]float64, m.Size())}
		m.reductions[key] = r
	}
	r.parts[m.rank] = values
	r.joined++
	if r.joined < m.Size() {
		return r
	}
	total := r.parts[0]
	for _, part := range r.parts[1:] {
		for k, value := range part {
			if op == Sum {
				total[k] += value
			} else {
				total[k] = max(total[k], value)
			}
		}
	}
	for _, part := range r.parts[1:] {
		copy(part, total)
	}
	delete(m.reductions, key)
	r.done.Store(true)
	m.wakeAll()
	return r
}
