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
	counters []byte
}

// Download copies to the host and waits. Earlier device work counts as computing, not as copying.
func (c *Copier) Download(to []byte, from device.Buffer, label profile.Transfer) {
	c.blocking(label, from.Len(), func() { c.Memory.Download(to, from, device.Compute) })
}

// Upload copies to the device and waits.
func (c *Copier) Upload(to device.Buffer, from []byte, label profile.Transfer) {
	label.Upload = true
	c.blocking(label, len(from), func() { c.Memory.Upload(to, from) })
}

// DownloadBehind copies to the host with one wait for both the earlier work and the copy, for
// what a step needs at once. A GPU's time for the copy itself then counts as computing.
func (c *Copier) DownloadBehind(to []byte, from device.Buffer, label profile.Transfer) {
	start := c.Record.Now()
	c.Memory.Download(to, from, device.Compute)
	c.finish(label, from.Len(), start+c.WaitForDevice())
}

// UploadAhead copies a HostBuffer to the device without a wait. The buffer must not change before the next one.
func (c *Copier) UploadAhead(to device.Buffer, from []byte, label profile.Transfer) {
	label.Upload = true
	start := c.Record.Now()
	c.Memory.Upload(to, from)
	c.finish(label, len(from), start)
}

// ReadCounters and WriteConstants implement device.Link.
func (c *Copier) ReadCounters(from device.Buffer) []byte {
	c.counters = c.HostBuffer(c.counters, from.Len())
	c.DownloadBehind(c.counters, from, profile.Label(profile.ForControl, "counters", "device"))
	return c.counters
}

func (c *Copier) WriteConstants(to device.Buffer, from []byte) {
	c.Upload(to, from, profile.Label(profile.ForControl, "constants", "device"))
}

// WaitForDevice waits for the device's queued work, and returns how long that took.
func (c *Copier) WaitForDevice() time.Duration {
	defer c.Record.Enter(profile.Comp).Leave()
	start := c.Record.Now()
	c.Record.Counts.Waits++
	c.Memory.Wait()
	return c.Record.Now() - start
}

func (c *Copier) blocking(t profile.Transfer, bytes int, enqueue func()) {
	if bytes == 0 {
		return
	}
	c.WaitForDevice()
	start := c.Record.Now()
	enqueue()
	c.Memory.Wait()
	runtime.KeepAlive(enqueue) // and with it a pageable buffer
	c.finish(t, bytes, start)
}

// finish records a copy on the compute stream, once the link model lets it end.
func (c *Copier) finish(t profile.Transfer, bytes int, start time.Duration) {
	if bytes == 0 {
		return
	}
	t = c.schedule(t, device.Compute, bytes, start)
	c.Record.WaitUntil(t.End)
	t.End = c.Record.Now()
	c.Record.Add(t)
}

func (c *Copier) schedule(t profile.Transfer, stream device.Stream, bytes int, start time.Duration) profile.Transfer {
	t.Step, t.Bytes, t.Overlapped = c.Record.Step, int64(bytes), stream == device.Side
	t.Start, t.End = start, start
	if t.Purpose != profile.ForHalo || !c.Link.SparesHalos {
		t.Start, t.End = c.Link.Schedule(int(stream), start, bytes)
	}
	return t
}

// HostBuffer returns buffer resized, or a larger replacement with no contents.
func (c *Copier) HostBuffer(buffer []byte, bytes int) []byte {
	if bytes <= cap(buffer) {
		return buffer[:bytes]
	}
	if c.Pageable {
		return c.Record.Make(device.WithSpare(bytes))[:bytes]
	}
	c.Memory.FreePinned(buffer)
	return c.Memory.AllocPinned(device.WithSpare(bytes))[:bytes]
}
