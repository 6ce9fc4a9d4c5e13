//go:build opencl

package opencl

import (
	"bytes"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// The compute queue is kept busy, so that a side queue which did not wait for it would read the buffer too soon.
func TestSideQueueWaitsForAnEvent(t *testing.T) {
	const ballast, size = 32 << 20, 4096
	q := fault.Must(Open(device.Options{}))
	defer q.Close()
	busy, buffer, pinned := q.Alloc(ballast), q.Alloc(size), q.AllocPinned(size)
	cleared, copied := q.NewEvent(), q.NewEvent()
	for round := range 3 { // an event is recorded again and again
		q.Upload(buffer, bytes.Repeat([]byte{7}, size))
		for range 20 {
			q.Zero(busy)
		}
		q.Zero(buffer.From(size / 2))
		cleared.Record(device.Compute)
		cleared.Hold(device.Side)
		q.Download(pinned, buffer, device.Side)
		copied.Record(device.Side)
		copied.Wait()
		if !copied.Reached() || bytes.Count(pinned[:size/2], []byte{7}) != size/2 ||
			bytes.Count(pinned[size/2:], []byte{0}) != size/2 {
			t.Fatalf("round %d read %v and then %v", round, pinned[0], pinned[size-1])
		}
	}
}
