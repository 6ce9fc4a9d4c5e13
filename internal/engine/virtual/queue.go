package virtual

import (
	"time"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/hardware"
)

// queue is device.Memory: two streams that run behind the host, or for the CPU device with it.
type queue struct {
	*Rank
	Pageable  bool // the host's buffers are
	busyUntil [2]time.Duration
}

func (q *queue) enqueue(stream device.Stream, launches int, cost time.Duration) {
	q.now += time.Duration(launches) * micro(q.machine.Device.LaunchUS)
	q.busyUntil[stream] = max(q.busyUntil[stream], q.now) + cost
	if q.machine.Device.Kind == "cpu" {
		q.now = q.busyUntil[stream]
	}
	span(float64(q.busyUntil[stream]))
}

// stream queues kernels that are bound by the device's memory.
func (q *queue) stream(launches, bytes int) {
	q.enqueue(device.Compute, launches, moving(bytes, q.machine.Device.Bandwidth))
}

func (q *queue) speeds() hardware.Speeds {
	if q.Pageable {
		return q.machine.Link.Pageable
	}
	return q.machine.Link.Pinned
}

func (q *queue) cross(stream device.Stream, bytes int, speed float64) {
	if bytes > 0 {
		q.enqueue(stream, 0, micro(q.machine.Link.LatencyUS)+moving(bytes, speed))
	}
}

func (q *queue) Upload(_ device.Buffer, from []byte) {
	q.cross(device.Compute, len(from), q.speeds().Up)
}

func (q *queue) Download(_ []byte, from device.Buffer, on device.Stream) {
	q.cross(on, from.Len(), q.speeds().Down)
}

func (q *queue) Copy(_, from device.Buffer)     { q.stream(1, 2*from.Len()) }
func (q *queue) Alloc(bytes int) device.Buffer  { return atom.InHostMemory(q.Make(bytes)) }
func (q *queue) Address(b device.Buffer) []byte { return atom.HostMemory(b) }
func (q *queue) AllocPinned(bytes int) []byte   { return q.Make(bytes) }
func (q *queue) Free(device.Buffer)             {}
func (q *queue) FreePinned([]byte)              {}
func (q *queue) Wait()                          { q.WaitUntil(q.busyUntil[device.Compute]) }
func (q *queue) NewEvent() device.Event         { return &event{queue: q} }

type event struct {
	*queue
	at time.Duration
}

func (e *event) Record(on device.Stream) { e.at = e.busyUntil[on] }
func (e *event) Hold(on device.Stream)   { e.busyUntil[on] = max(e.busyUntil[on], e.at) }
func (e *event) Reached() bool           { return e.now >= e.at }
func (e *event) Wait()                   { e.WaitUntil(e.at) }
