package transfer

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
)

// HostCopy is a host copy of device memory. It is not refilled while a batch holds it.
type HostCopy struct {
	Data []byte

	copier   *Copier
	holders  int
	snapshot device.Buffer
	taken    device.Event // the snapshot is complete
	copied   device.Event
	inFlight bool
	label    profile.Transfer
}

// HostCopies is one field's pool. It grows only while earlier outputs are still being written.
type HostCopies []*HostCopy

// Spare returns a host copy that nobody holds.
func (pool *HostCopies) Spare(copier *Copier) *HostCopy {
	for _, hostCopy := range *pool {
		if !hostCopy.Held() {
			return hostCopy
		}
	}
	*pool = append(*pool, &HostCopy{copier: copier})
	return (*pool)[len(*pool)-1]
}

// Held reports whether a batch still refers to the copy.
func (h *HostCopy) Held() bool { return h.holders > 0 }

// Fill copies from the device and waits.
func (h *HostCopy) Fill(from device.Buffer, label profile.Transfer) {
	h.Data = h.copier.HostBuffer(h.Data, from.Len())
	h.copier.Download(h.Data, from, label)
}

// FillBehind is Fill for what a step needs at once. See Copier.DownloadBehind.
func (h *HostCopy) FillBehind(from device.Buffer, label profile.Transfer) {
	h.Data = h.copier.HostBuffer(h.Data, from.Len())
	h.copier.DownloadBehind(h.Data, from, label)
}

// FillLater snapshots the buffer on the device, so that the next step may
// overwrite it, and copies the snapshot on the side stream.
func (h *HostCopy) FillLater(from device.Buffer, label profile.Transfer) {
	// A driver cannot overlap a copy into pageable memory.
	if h.copier.Pageable || from.Len() == 0 {
		h.Fill(from, label)
		return
	}
	memory := h.copier.Memory
	if h.taken == nil {
		h.taken, h.copied = memory.NewEvent(), memory.NewEvent()
	}
	h.Data = h.copier.HostBuffer(h.Data, from.Len())
	h.snapshot = device.Resized(memory, h.snapshot, from.Len())
	h.label, h.inFlight = h.copier.schedule(label, device.Side, from.Len(), h.copier.Record.Now()), true

	memory.Copy(h.snapshot, from)
	h.taken.Record(device.Compute)
	h.taken.Hold(device.Side)
	memory.Download(h.Data, h.snapshot, device.Side)
	h.copied.Record(device.Side)
	h.Complete()
}

// Complete reports whether the copy is filled.
func (h *HostCopy) Complete() bool {
	record := h.copier.Record
	if h.inFlight && record.Now() >= h.label.End && h.copied.Reached() {
		if h.label.End == h.label.Start { // no model set the end
			h.label.End = record.Now()
		}
		record.Add(h.label)
		h.inFlight = false
	}
	return !h.inFlight
}

// Wait returns when the copy is filled.
func (h *HostCopy) Wait() {
	record := h.copier.Record
	for !h.Complete() {
		visit := record.Enter(profile.Comp)
		h.taken.Wait()
		record.Enter(profile.Sync)
		h.copied.Wait()
		record.WaitUntil(h.label.End)
		visit.Leave()
	}
}
