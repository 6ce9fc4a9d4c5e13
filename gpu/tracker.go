package gpu

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Tracker owns the fields' buffers and knows where each field is valid: on the
// host, on the device, on both, or nowhere because this step has not computed it.
//
// Nothing can mark a field dirty or sync it by hand. An operation, on either side,
// gets a buffer by declaring how it will use it, and the declaration is the marking.
type Tracker struct {
	device    device.Device
	copier    *transfer.Copier
	model     *device.Model
	strategy  Strategy
	audit     *audit
	forgotten md.Field // see Forget

	present  md.Field // the fields that have a buffer
	onHost   md.Field
	onDevice md.Field
	tallied  md.Sum // by the last force pass

	owned, ghosts, slots int

	buffers atom.Buffers // on the device
	// What the current operation may use.
	granted       atom.Buffers
	grantedOnHost atom.Arrays

	hostCopies [atom.Fields]transfer.HostCopies
	latest     [atom.Fields]*transfer.HostCopy // the host's copy
	writers    [atom.Fields]string             // who last wrote it there
	near       atom.Arrays                     // on the host, with the ghosts
	sums       transfer.HostCopies
	counters   []byte
	deviceView []byte // of the device, for the audit
}

// NewTracker makes a tracker with no atoms. It lasts from run to run, as its device does.
func NewTracker(dev device.Device, copier *transfer.Copier, strategy Strategy, audited bool) *Tracker {
	t := &Tracker{device: dev, copier: copier, strategy: strategy}
	if audited {
		t.audit = &audit{Tracker: t}
	}
	return t
}

// Start begins a run: on the given atoms, or with nil on those that the last run left.
func (t *Tracker) Start(model *device.Model, atoms *atom.Arrays) {
	t.audit.verify()
	t.model = model
	if atoms != nil {
		t.load(atoms)
	}
	t.device.Start(model, deviceAccess{t})
}

func (t *Tracker) load(atoms *atom.Arrays) {
	owned := len(atoms.ID())
	atoms.Put(md.Payload, t.copier.Record.Make(owned*t.model.Payload))
	t.present, t.onHost, t.onDevice = t.present|atom.Observable|atom.PerAtomState|atom.PackedPositions, 0, 0
	for field := range atom.Each(md.Payload | atom.PerAtomState) {
		if t.model.Width(field) == 0 {
			t.present &^= field
		}
	}
	// Room for the ghosts now saves copying every field when they come.
	t.allocate(int(min(float64(owned)*min(t.model.SlotsPerAtom(), 2), device.MaxSlots)))
	t.Resize(owned, 0)
	for field := range atom.Each(atom.Carried & t.present) {
		t.copier.Upload(t.buffers.Get(field), atoms.Get(field), profile.Label(profile.ForSetup, field.String(), "run"))
		t.onDevice |= field
	}
}

// admit checks that an operation's inputs exist, and makes room for its outputs. It returns the inputs.
func (t *Tracker) admit(op device.Op) (reads md.Field) {
	t.audit.verify()
	reads = op.In | op.InOut
	reads &^= (md.Payload | atom.PerAtomState) &^ t.present
	if missing := reads &^ (t.onHost | t.onDevice); missing != 0 {
		fault.Raisef("operation %q reads %v, which is not computed", op.Name, missing)
	}
	if op.Totals&^t.tallied != 0 {
		fault.Raisef("operation %q reads an energy or a virial that is not computed", op.Name)
	}
	for field := range atom.Each(op.Out &^ t.present) {
		t.buffers.Put(field, t.device.Alloc(t.slots*t.model.Width(field)))
		t.present |= field
	}
	if op.Writes()&md.X != 0 {
		t.onDevice &^= atom.PackedPositions
	}
	return reads
}

// deviceAccess is the side of the tracker that only the device is given.
type deviceAccess struct{ *Tracker }

func (t deviceAccess) Declare(op device.Op) *atom.Buffers {
	reads := t.admit(op)
	for field := range atom.Each(reads & t.onHost &^ t.onDevice) {
		t.upload(field)
		t.audit.synced(field, op.Name, "device")
	}
	t.onHost &^= op.Writes()
	t.onDevice = (t.onDevice | reads | op.Out) &^ op.Invalidates
	if op.Invalidates&atom.Result != 0 { // a force pass, or a sort
		t.tallied = op.Tallies
	}
	t.audit.watch(op)

	t.granted = atom.Buffers{}
	for field := range atom.Each(reads | op.Writes()&t.present) {
		t.granted.Put(field, t.buffers.Get(field))
	}
	return &t.granted
}

func (t *Tracker) upload(field md.Field) {
	record, index := t.copier.Record, atom.Index(field)
	defer record.Enter(profile.Sync).Leave()
	label := profile.Label(profile.ForFix, field.String(), t.writers[index])
	if t.forgotten&field != 0 {
		label.Upload = true
		t.noteStaleRead(field, label)
		return
	}
	t.copier.Upload(t.buffers.Get(field), t.latest[index].Data, label)
}

func (t deviceAccess) Current(field md.Field) bool { return t.onDevice&field != 0 }

func (t deviceAccess) Counts() (owned, ghosts int) { return t.owned, t.ghosts }

// Resize sets the counts of owned atoms and ghosts.
func (t *Tracker) Resize(owned, ghosts int) {
	t.audit.verify()
	t.owned, t.ghosts = owned, ghosts
	if owned+ghosts > device.MaxSlots && t.copier.Record.Virtual == nil {
		fault.Raisef("%d atoms and ghosts on one rank exceed the limit of %d: use more ranks",
			owned+ghosts, device.MaxSlots)
	}
	// Kernels work on whole vectors, and may touch a few slots past the last atom.
	const overrun = 16
	if owned+ghosts+overrun > t.slots {
		t.allocate(owned + ghosts)
	}
}

func (t *Tracker) allocate(slots int) {
	t.slots = device.WithSpare(slots)
	for field := range atom.Each(t.present) {
		old, grown := t.buffers.Get(field), t.device.Alloc(t.slots*t.model.Width(field))
		if t.onDevice&field != 0 {
			t.device.Copy(grown, old)
		}
		t.device.Free(old)
		t.buffers.Put(field, grown)
	}
}

func (t deviceAccess) ReadCounters(from device.Buffer) []byte {
	t.counters = t.copier.HostBuffer(t.counters, from.Len())
	t.copier.DownloadBehind(t.counters, from, profile.Label(profile.ForControl, "counters", "device"))
	return t.counters
}

func (t deviceAccess) WriteConstants(to device.Buffer, from []byte) {
	t.copier.Upload(to, from, profile.Label(profile.ForControl, "constants", "device"))
}

// SetBox changes the box. The atoms stay where they are.
func (t *Tracker) SetBox(box md.Box) {
	t.model.Box = box
	t.onDevice &^= atom.PackedPositions
}

// SetPrecision has the pair kernels go on in double or in mixed precision.
func (t *Tracker) SetPrecision(double bool) {
	if t.model.Double != double {
		t.model.Double = double
		t.onDevice &^= atom.PackedPositions
		t.device.ChangePrecision()
	}
}

// Owned returns the number of atoms that this rank integrates.
func (t *Tracker) Owned() int { return t.owned }

// Slots returns the length of every field's allocation.
func (t *Tracker) Slots() int { return t.slots }

// Valid returns the fields that the run has, and those valid on each side.
func (t *Tracker) Valid() (present, onHost, onDevice md.Field) {
	return t.present & atom.Observable, t.onHost & atom.Observable, t.onDevice & atom.Observable
}
