package transfer

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
)

// Mirror is a host copy of device memory. It is not refilled while a parcel holds it.
type Mirror struct {
	Data []byte

	mover    *Mover
	holders  int
	snapshot device.Buffer
	taken    device.Event // the snapshot is complete
	copied   device.Event
	flying   bool
	flight   profile.Transfer
}

// Mirrors is one field's pool. It grows only while earlier outputs are still being written.
type Mirrors []*Mirror

// Spare returns a mirror that nobody holds.
func (pool *Mirrors) Spare(mover *Mover) *Mirror {
	for _, mirror := range *pool {
		if !mirror.Held() {
			return mirror
		}
	}
	*pool = append(*pool, &Mirror{mover: mover})
	return (*pool)[len(*pool)-1]
}

// Held reports whether a parcel still refers to the mirror.
func (m *Mirror) Held() bool { return m.holders > 0 }

// Fill copies from the device and waits.
func (m *Mirror) Fill(from device.Buffer, label profile.Transfer) {
	m.Data = m.mover.HostBuffer(m.Data, from.Len())
	m.mover.Download(m.Data, from, label)
}

// FillBehind is Fill for what a step needs at once. See Mover.DownloadBehind.
func (m *Mirror) FillBehind(from device.Buffer, label profile.Transfer) {
	m.Data = m.mover.HostBuffer(m.Data, from.Len())
	m.mover.DownloadBehind(m.Data, from, label)
}

// FillLater snapshots the buffer on the device, so that the next step may
// overwrite it, and copies the snapshot on the side stream.
func (m *Mirror) FillLater(from device.Buffer, label profile.Transfer) {
	// A driver cannot overlap a copy into pageable memory.
	if m.mover.Pageable || from.Len() == 0 {
		m.Fill(from, label)
		return
	}
	memory := m.mover.Memory
	if m.taken == nil {
		m.taken, m.copied = memory.NewEvent(), memory.NewEvent()
	}
	m.Data = m.mover.HostBuffer(m.Data, from.Len())
	m.snapshot = device.Resized(memory, m.snapshot, from.Len())
	m.flight, m.flying = m.mover.schedule(label, device.Side, from.Len(), m.mover.Record.Now()), true

	memory.Copy(m.snapshot, from)
	m.taken.Record(device.Compute)
	m.taken.Hold(device.Side)
	memory.Download(m.Data, m.snapshot, device.Side)
	m.copied.Record(device.Side)
	m.Landed()
}

// Landed reports whether the mirror is filled.
func (m *Mirror) Landed() bool {
	record := m.mover.Record
	if m.flying && record.Now() >= m.flight.End && m.copied.Reached() {
		if m.flight.End == m.flight.Start { // no model set the end
			m.flight.End = record.Now()
		}
		record.Add(m.flight)
		m.flying = false
	}
	return !m.flying
}

// Wait returns when the mirror is filled.
func (m *Mirror) Wait() {
	record := m.mover.Record
	for !m.Landed() {
		previous := record.Enter(profile.Comp)
		m.taken.Wait()
		record.Enter(profile.Sync)
		m.copied.Wait()
		record.WaitUntil(m.flight.End)
		record.Enter(previous)
	}
}
