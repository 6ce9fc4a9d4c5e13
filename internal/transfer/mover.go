// Package transfer makes every copy between host and device, so that each one
// is recorded and pays the link model.
package transfer

import (
	"runtime"

	"github.com/mdsync/mdsync/internal/device"
	"github.com/mdsync/mdsync/internal/link"
	"github.com/mdsync/mdsync/internal/profile"
	"github.com/mdsync/mdsync/internal/spin"
)

// Mover copies for one rank.
type Mover struct {
	Memory   device.Memory
	Record   *profile.Record
	Link     link.Model
	Pageable bool // host buffers are ordinary memory, not pinned
}

// Download copies to the host and waits. Earlier device work counts as computing, not as copying.
func (m *Mover) Download(to []byte, from device.Buffer, label profile.Transfer) {
	m.blocking(label, len(from), func() { m.Memory.Download(to, from, device.Compute) })
}

// Upload copies to the device and waits.
func (m *Mover) Upload(to device.Buffer, from []byte, label profile.Transfer) {
	label.Upload = true
	m.blocking(label, len(from), func() { m.Memory.Upload(to, from) })
}

// Settle waits for the device's queued work.
func (m *Mover) Settle() {
	defer m.Record.Enter(m.Record.Enter(profile.Comp))
	m.Memory.Wait()
}

func (m *Mover) blocking(t profile.Transfer, bytes int, enqueue func()) {
	if bytes == 0 {
		return
	}
	m.Settle()
	t = m.schedule(t, device.Compute, bytes)
	enqueue()
	m.Memory.Wait()
	runtime.KeepAlive(enqueue) // and with it a pageable buffer
	spin.For(t.End - m.Record.Now())
	t.End = m.Record.Now()
	m.Record.Add(t)
}

func (m *Mover) schedule(t profile.Transfer, stream device.Stream, bytes int) profile.Transfer {
	t.Step, t.Bytes, t.Overlapped = m.Record.Step, int64(bytes), stream == device.Side
	t.Start, t.End = m.Link.Schedule(int(stream), m.Record.Now(), bytes)
	return t
}

// HostBuffer returns buffer resized, or a larger replacement with no contents.
func (m *Mover) HostBuffer(buffer []byte, bytes int) []byte {
	if bytes <= cap(buffer) {
		return buffer[:bytes]
	}
	if m.Pageable {
		return make([]byte, device.WithSpare(bytes))[:bytes]
	}
	m.Memory.FreePinned(buffer)
	return m.Memory.AllocPinned(device.WithSpare(bytes))[:bytes]
}
