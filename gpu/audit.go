package gpu

import (
	"bytes"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// audit checks operations against their declarations. A nil audit checks nothing.
// Its own copies bypass the record: they are not part of the run being shown.
type audit struct {
	*Tracker
	op       device.Op
	watching md.Field
	before   atom.Arrays
	contents func(md.Field) []byte // on the side where op runs; good until the next call
	poisoned []byte
}

// watch poisons the copies that a device operation leaves stale, and remembers the fields that it must not change.
func (a *audit) watch(op device.Op) {
	if a == nil {
		return
	}
	for field := range atom.Each(a.present &^ a.valid[Host]) {
		for _, hostCopy := range a.hostCopies[atom.Index(field)] {
			if !hostCopy.Held() {
				copy(hostCopy.Data, a.poison(len(hostCopy.Data)))
			}
		}
	}
	a.poisonDevice((op.Out|op.Invalidates)&^op.In, a.slots)
	a.remember(op, a.present, a.deviceContents)
}

// watchHost does the same for an operation on the host.
func (a *audit) watchHost(op device.Op) {
	if a == nil {
		return
	}
	a.poisonDevice(op.Writes(), a.extent())
	a.remember(op, op.In&a.present, func(field md.Field) []byte { return a.latest[atom.Index(field)].Data })
}

// poison returns bytes that read as NaN in a float and as -1 in an integer.
func (a *audit) poison(length int) []byte {
	if len(a.poisoned) < length {
		a.poisoned = bytes.Repeat([]byte{0xff}, length)
	}
	return a.poisoned[:length]
}

func (a *audit) poisonDevice(fields md.Field, slots int) {
	for field := range atom.Each(a.present & fields) {
		a.device.Upload(a.buffers.Get(field), a.poison(slots*a.model.Width(field)))
		a.device.Wait()
	}
}

func (a *audit) remember(op device.Op, fields md.Field, contents func(md.Field) []byte) {
	a.op, a.watching, a.contents = op, fields&^op.Writes(), contents
	for field := range atom.Each(a.watching) {
		a.before.Put(field, append(a.before.Get(field)[:0], contents(field)...))
	}
}

// verify fails if the last operation changed a field that it did not declare.
func (a *audit) verify() {
	if a == nil {
		return
	}
	for field := range atom.Each(a.watching) {
		if !bytes.Equal(a.before.Get(field), a.contents(field)) {
			fault.Raisef("audit: step %d: operation %q wrote %v without declaring it",
				a.copier.Record.Step, a.op.Name, field)
		}
	}
	a.watching = 0
}

// synced fails if the two sides differ just after a sync. It does not wait for one that is still under way.
func (a *audit) synced(field md.Field, reader, side string) {
	if a == nil || !a.latest[atom.Index(field)].Complete() {
		return
	}
	owned := a.owned * a.model.Width(field)
	if !bytes.Equal(a.latest[atom.Index(field)].Data[:owned], a.deviceContents(field)[:owned]) {
		fault.Raisef("audit: step %d: %q reads a stale %v on the %s", a.copier.Record.Step, reader, field, side)
	}
}

// deviceContents looks at the device's copy, and leaves no record of that. It is good until the next call.
func (t *Tracker) deviceContents(field md.Field) []byte {
	buffer := t.buffers.Get(field)
	t.deviceView = slices.Grow(t.deviceView[:0], buffer.Len())[:buffer.Len()]
	t.device.Download(t.deviceView, buffer, device.Compute)
	t.device.Wait()
	return t.deviceView
}
