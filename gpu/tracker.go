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
	// Watch, if it is set, is told of each operation once its declaration is applied, and before its copies.
	Watch func(Side, device.Op)

	device    device.Device
	copier    *transfer.Copier
	model     *device.Model
	strategy  Strategy
	audit     *audit
	forgotten md.Field // see Forget

	present md.Field // the fields that have a buffer
	valid   Validity[md.Field]
	listed  bool   // the neighbour lists are those of the present ghosts
	tallied md.Sum // by the last force pass

	owned, ghosts, slots int

	buffers atom.Buffers // on the device
	// What the current operation may use.
	granted       device.Atoms
	grantedOnHost atom.Arrays

	hostCopies [atom.Fields]transfer.HostCopies
	latest     [atom.Fields]*transfer.HostCopy // the host's copy
	writers    [atom.Fields]string             // who last wrote it there
	near       atom.Arrays                     // on the host, with the ghosts
	sums       transfer.HostCopies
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
	t.device.Start(model, t.copier)
}

func (t *Tracker) load(atoms *atom.Arrays) {
	owned := len(atoms.ID())
	atoms.Put(md.Payload, t.copier.Record.Make(owned*t.model.Payload))
	t.present |= atom.Observable | atom.PerAtomState | atom.PackedPositions
	t.valid = Validity[md.Field]{}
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
		t.valid.Acquire(Device, 0, field)
	}
}

// acquire is where every operation's declaration is applied. It returns the
// fields that the operation gets, and those of them that must be copied first.
func (t *Tracker) acquire(side Side, op device.Op) (fields, stale md.Field) {
	t.audit.verify()
	absent := (md.Payload | atom.PerAtomState) &^ t.present
	reads, writes := (op.In|op.InOut)&^absent, op.Writes()&^absent
	if missing := reads &^ t.valid.Computed(); missing != 0 {
		fault.Raisef("operation %q reads %v, which is not computed", op.Name, missing)
	}
	for field := range atom.Each(op.Out &^ t.present) {
		t.buffers.Put(field, t.device.Alloc(t.slots*t.model.Width(field)))
		t.present |= field
	}
	if writes&md.X != 0 {
		t.valid.Invalidate(atom.PackedPositions)
	}
	stale = t.valid.Acquire(side, reads, writes)
	t.valid.Invalidate(op.Invalidates)
	if t.Watch != nil {
		t.Watch(side, op)
	}
	return (reads | writes) & t.present, stale
}

// onDevice returns the buffers that an operation declares, valid until the next operation.
func (t *Tracker) onDevice(op device.Op) *device.Atoms {
	fields, stale := t.acquire(Device, op)
	for field := range atom.Each(stale) {
		t.upload(field)
		t.audit.synced(field, op.Name, "device")
	}
	t.audit.watch(op)
	t.granted = device.Atoms{Op: op, Owned: t.owned, Ghosts: t.ghosts, Listed: t.listed}
	for field := range atom.Each(fields) {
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

// Resize sets the counts of owned atoms and ghosts.
func (t *Tracker) Resize(owned, ghosts int) {
	t.audit.verify()
	t.owned, t.ghosts = owned, ghosts
	if limit := t.device.Info().MaxSlots; owned+ghosts > limit {
		fault.Raisef("%d atoms and ghosts on one rank exceed the limit of %d: use more ranks", owned+ghosts, limit)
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
		if t.valid[Device]&field != 0 {
			t.device.Copy(grown, old)
		}
		t.device.Free(old)
		t.buffers.Put(field, grown)
	}
}

// SetBox changes the box. The atoms stay where they are.
func (t *Tracker) SetBox(box md.Box) {
	t.model.Box = box
	t.valid.Invalidate(atom.PackedPositions)
}

// SetPrecision has the pair kernels go on in double or in mixed precision.
func (t *Tracker) SetPrecision(double bool) {
	if t.model.Double != double {
		t.model.Double = double
		t.valid.Invalidate(atom.PackedPositions)
		t.device.ChangePrecision()
	}
}

// Wait returns when the device is idle.
func (t *Tracker) Wait() { t.device.Wait() }

// Owned returns the number of atoms that this rank integrates.
func (t *Tracker) Owned() int { return t.owned }

// Slots returns the length of every field's allocation.
func (t *Tracker) Slots() int { return t.slots }

// Valid returns the fields that the run has, and where each is valid.
func (t *Tracker) Valid() (present md.Field, valid Validity[md.Field]) {
	valid = t.valid
	valid.Invalidate(^atom.Observable)
	return t.present & atom.Observable, valid
}
