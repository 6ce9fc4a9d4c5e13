package gpu

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/md"
)

// OnHost is onDevice for the host. It returns the owned atoms of the fields that op names, valid
// until the next operation. What op writes goes back when the device next reads it.
func (t *Tracker) OnHost(op device.Op) *atom.Arrays {
	fields, stale := t.acquire(Host, op)
	t.grantedOnHost = atom.Arrays{}
	for field := range atom.Each(fields) {
		index, bytes := atom.Index(field), t.owned*t.model.Width(field)
		if stale&field != 0 {
			t.download(field, (*transfer.HostCopy).Fill, profile.Label(profile.ForFix, field.String(), op.Name))
		}
		switch {
		case op.Out&field != 0:
			t.replace(index, bytes)
		case op.InOut&field != 0 && t.latest[index].Held(): // by an output that is still under way
			old := t.latest[index]
			old.Wait()
			copy(t.replace(index, len(old.Data)), old.Data)
		default:
			t.latest[index].Wait()
		}
		if op.Writes()&field != 0 {
			t.writers[index] = op.Name
		}
		t.grantedOnHost.Put(field, t.latest[index].Data[:bytes])
	}
	t.audit.watchHost(op)
	return &t.grantedOnHost
}

// OnDevice declares a use on the device that has no kernel here, as some of LAMMPS's have none.
func (t *Tracker) OnDevice(op device.Op) { t.onDevice(op) }

// replace gives a field a new host copy, with no contents.
func (t *Tracker) replace(index, bytes int) []byte {
	hostCopy := t.hostCopies[index].Spare(t.copier)
	t.latest[index], hostCopy.Data = hostCopy, t.copier.HostBuffer(hostCopy.Data, bytes)
	return hostCopy.Data
}

// filler is HostCopy.Fill or HostCopy.FillLater.
type filler func(*transfer.HostCopy, device.Buffer, profile.Transfer)

// download copies a stale field to the host.
func (t *Tracker) download(field md.Field, fill filler, label profile.Transfer) {
	record, index := t.copier.Record, atom.Index(field)
	defer record.Enter(profile.Sync).Leave()
	if t.forgotten&field != 0 && t.latest[index] != nil {
		t.skipDownload(field, label)
	} else {
		t.latest[index] = t.hostCopies[index].Spare(t.copier)
		fill(t.latest[index], t.buffers.Get(field).First(t.extent()*t.model.Width(field)), label)
	}
	t.audit.synced(field, label.Asker, "host")
}

// extent returns the slots that a copy moves.
func (t *Tracker) extent() int {
	if t.strategy.WholeAllocation {
		return t.slots
	}
	return t.owned
}
