// Package transfer makes every copy between host and device, so that each one
// is recorded and pays the link model.
package transfer

import (
	"runtime"
	"time"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
)

// Copier copies for one rank.
type Copier struct {
	Memory   device.Memory
	Record   *profile.Record
	Link     Link
	Pageable bool // host buffers are ordinary memory, not pinned
}

// Download copies to the host and waits. Earlier device work counts as computing, not as copying.
func (m *Copier) Download(to []byte, from device.Buffer, label profile.Transfer) {
	m.blocking(label, from.Len(), func() { m.Memory.Download(to, from, device.Compute) })
}

// Upload copies to the device and waits.
func (m *Copier) Upload(to device.Buffer, from []byte, label profile.Transfer) {
	label.Upload = true
	m.blocking(label, len(from), func() { m.Memory.Upload(to, from) })
}

// DownloadBehind copies to the host with one wait for both the earlier work and the copy, for
// what a step needs at once. A GPU's time for the copy itself then counts as computing.
func (m *Copier) DownloadBehind(to []byte, from device.Buffer, label profile.Transfer) {
	start := m.Record.Now()
	m.Memory.Download(to, from, device.Compute)
	m.finish(label, from.Len(), start+m.WaitForDevice())
}

// UploadAhead copies a HostBuffer to the device without a wait. The buffer must not change before the next one.
func (m *Copier) UploadAhead(to device.Buffer, from []byte, label profile.Transfer) {
	label.Upload = true
	start := m.Record.Now()
	m.Memory.Upload(to, from)
	m.finish(label, len(from), start)
}

// WaitForDevice waits for the device's queued work, and returns how long that took.
func (m *Copier) WaitForDevice() time.Duration {
	defer m.Record.Enter(profile.Comp).Leave()
	start := m.Record.Now()
	m.Record.Counts.Waits++
	m.Memory.Wait()
	return m.Record.Now() - start
}

func (m *Copier) blocking(t profile.Transfer, bytes int, enqueue func()) {
	if bytes == 0 {
		return
	}
	m.WaitForDevice()
	start := m.Record.Now()
	enqueue()
	m.Memory.Wait()
	runtime.KeepAlive(enqueue) // and with it a pageable buffer
	m.finish(t, bytes, start)
}

// finish records a copy on the compute stream, once the link model lets it end.
func (m *Copier) finish(t profile.Transfer, bytes int, start time.Duration) {
	if bytes == 0 {
		return
	}
	t = m.schedule(t, device.Compute, bytes, start)
	m.Record.WaitUntil(t.End)
	t.End = m.Record.Now()
	m.Record.Add(t)
}

func (m *Copier) schedule(t profile.Transfer, stream device.Stream, bytes int, start time.Duration) profile.Transfer {
	t.Step, t.Bytes, t.Overlapped = m.Record.Step, int64(bytes), stream == device.Side
	t.Start, t.End = start, start
	if t.Purpose != profile.ForHalo || !m.Link.SparesHalos {
		t.Start, t.End = m.Link.Schedule(int(stream), start, bytes)
	}
	return t
}

// HostBuffer returns buffer resized, or a larger replacement with no contents.
func (m *Copier) HostBuffer(buffer []byte, bytes int) []byte {
	if bytes <= cap(buffer) {
		return buffer[:bytes]
	}
	if m.Pageable {
		return m.Record.Make(device.WithSpare(bytes))[:bytes]
	}
	m.Memory.FreePinned(buffer)
	return m.Memory.AllocPinned(device.WithSpare(bytes))[:bytes]
}
