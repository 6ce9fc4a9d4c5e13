package transfer

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
)

// HostCopy is a host copy of device memory. It is not refilled while a parcel holds it.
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

// Spare returns a mirror that nobody holds.
func (pool *HostCopies) Spare(copier *Copier) *HostCopy {
	for _, hostCopy := range *pool {
		if !hostCopy.Held() {
			return hostCopy
		}
	}
	*pool = append(*pool, &HostCopy{copier: copier})
	return (*pool)[len(*pool)-1]
}

// Held reports whether a parcel still refers to the mirror.
func (m *HostCopy) Held() bool { return m.holders > 0 }

// Fill copies from the device and waits.
func (m *HostCopy) Fill(from device.Buffer, label profile.Transfer) {
	m.Data = m.copier.HostBuffer(m.Data, from.Len())
	m.copier.Download(m.Data, from, label)
}

// FillBehind is Fill for what a step needs at once. See Copier.DownloadBehind.
func (m *HostCopy) FillBehind(from device.Buffer, label profile.Transfer) {
	m.Data = m.copier.HostBuffer(m.Data, from.Len())
	m.copier.DownloadBehind(m.Data, from, label)
}

// FillLater snapshots the buffer on the device, so that the next step may
// overwrite it, and copies the snapshot on the side stream.
func (m *HostCopy) FillLater(from device.Buffer, label profile.Transfer) {
	// A driver cannot overlap a copy into pageable memory.
	if m.copier.Pageable || from.Len() == 0 {
		m.Fill(from, label)
		return
	}
	memory := m.copier.Memory
	if m.taken == nil {
		m.taken, m.copied = memory.NewEvent(), memory.NewEvent()
	}
	m.Data = m.copier.HostBuffer(m.Data, from.Len())
	m.snapshot = device.Resized(memory, m.snapshot, from.Len())
	m.label, m.inFlight = m.copier.schedule(label, device.Side, from.Len(), m.copier.Record.Now()), true

	memory.Copy(m.snapshot, from)
	m.taken.Record(device.Compute)
	m.taken.Hold(device.Side)
	memory.Download(m.Data, m.snapshot, device.Side)
	m.copied.Record(device.Side)
	m.Complete()
}

// Complete reports whether the mirror is filled.
func (m *HostCopy) Complete() bool {
	record := m.copier.Record
	if m.inFlight && record.Now() >= m.label.End && m.copied.Reached() {
		if m.label.End == m.label.Start { // no model set the end
			m.label.End = record.Now()
		}
		record.Add(m.label)
		m.inFlight = false
	}
	return !m.inFlight
}

// Wait returns when the mirror is filled.
func (m *HostCopy) Wait() {
	record := m.copier.Record
	for !m.Complete() {
		visit := record.Enter(profile.Comp)
		m.taken.Wait()
		record.Enter(profile.Sync)
		m.copied.Wait()
		record.WaitUntil(m.label.End)
		visit.Leave()
	}
}
