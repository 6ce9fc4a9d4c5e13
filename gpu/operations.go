package gpu

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// This file declares each operation of a time step, once for all devices. Package device says what each one does.

func (t *Tracker) KickDrift(k device.KickDrift) {
	op := device.Op{Name: "kick", In: md.Type | md.Mask | md.F, InOut: md.V}
	if k.Drift {
		op.Name, op.InOut, op.Out = "kick-drift", md.X|md.V, atom.PackedPositions
	}
	t.device.KickDrift(t.onDevice(op), k)
}

// packPositions brings the pair kernels' copy of x up to date, if x or the box has changed.
func (t *Tracker) packPositions() {
	if t.valid[Device]&atom.PackedPositions == 0 {
		t.device.PackPositions(t.onDevice(device.Op{Name: "pack x", In: md.Type | md.X, Out: atom.PackedPositions}))
	}
}

func (t *Tracker) ForceStage(stage potential.ForceStage, pass device.Pass) {
	op := device.Op{Name: "pairs", In: pairInputs(t.model.Parts[stage.Part])}
	switch stage.Work {
	case potential.Densities:
		op = inZone(pass.Zone, device.Op{Name: "embed", In: md.Type | atom.PackedPositions, Out: atom.Embedding})
	case potential.ManyBodyForces:
		op = device.Op{Name: "many-body", In: md.ID | md.Type | md.X}
		if stage.First {
			t.UpdateGhostX()
		}
	}
	t.device.ForceStage(t.onDevice(op), stage, pass)
}

func (t *Tracker) Forces(pass device.Pass) {
	op := device.Op{Name: "forces", In: md.Type | md.X | atom.PackedPositions}
	if t.model.Fused() {
		op.In |= pairInputs(t.model.Parts[0])
	}
	if pass.Kicks > 0 {
		op.In, op.InOut = op.In|md.Mask|md.V, md.V
	}
	if pass.Drift {
		op.InOut |= md.X | atom.PackedPositions
	} else {
		op.Out = md.F | pass.Needs.Fields&(md.Energy|atom.Virial)
	}
	op.Invalidates = atom.Derived &^ op.Out
	t.device.Forces(t.onDevice(inZone(pass.Zone, op)), pass)
	t.tallied = talliedBy[pass.Tally()]
	if !pass.OffDiagonal() {
		t.tallied &^= md.VirialTensor
	}
}

var talliedBy = [...]md.Sum{device.ScalarTally: md.Potential | md.Virial, device.TensorTally: atom.Tallied}

func pairInputs(part potential.Part) md.Field {
	if _, embeds := part.Form.(*potential.EAM); embeds {
		return md.Type | atom.PackedPositions | atom.Embedding
	}
	return md.Type | atom.PackedPositions
}

// inZone declares one zone's call. The interior's leaves all that the border's needs, which adds to its output.
func inZone(zone device.Zone, op device.Op) device.Op {
	switch zone {
	case device.Interior:
		op.Invalidates = 0
	case device.Border:
		op.InOut, op.Out = op.InOut|op.Out, 0
	}
	return op
}

// deviceSums adds up thermo's sums, and leaves them on the device.
func (t *Tracker) deviceSums(wanted md.Sum) device.Buffer {
	op := device.Op{Name: "sums"}
	if wanted&atom.Tallied&^t.tallied != 0 {
		fault.Raisef("operation %q reads an energy or a virial that is not computed", op.Name)
	}
	if wanted&^atom.Tallied != 0 {
		op.In = md.Type | md.V | md.F
	}
	if wanted&atom.NonFiniteID != 0 {
		op.In |= md.ID
	}
	return t.device.Sums(t.onDevice(op), wanted)
}

func (t *Tracker) Moved() bool {
	t.packPositions()
	return t.device.Moved()
}

func (t *Tracker) Wrap(homes []md.Box) (leavers device.Buffer, counts []int64) {
	op := device.Op{Name: "wrap", In: atom.Carried, InOut: md.X | md.Image, Invalidates: atom.Derived}
	t.tallied = 0
	return t.device.Wrap(t.onDevice(op), homes)
}

func (t *Tracker) Sort(arrivals device.Buffer) {
	op := device.Op{Name: "sort", InOut: atom.Carried, Invalidates: atom.Derived}
	t.Resize(t.owned+arrivals.Len()/t.model.RecordBytes(), 0)
	t.Resize(t.device.Sort(t.onDevice(op), arrivals), 0)
}

func (t *Tracker) SelectGhosts() (counts []int, lost int32) {
	t.listed = false
	return t.device.SelectGhosts(t.onDevice(device.Op{Name: "select ghosts", In: md.X}))
}

func (t *Tracker) BuildLists() {
	op := device.Op{Name: "build lists", In: md.Type | md.X, Out: atom.PackedPositions, Invalidates: md.F}
	t.listed = true
	t.device.BuildLists(t.onDevice(op))
}

func (t *Tracker) PackHalo(field md.Field) device.Buffer {
	return t.device.PackHalo(t.halo(field), field)
}

func (t *Tracker) UnpackHalo(field md.Field, received device.Buffer) {
	t.device.UnpackHalo(t.halo(field), field, received)
}

// halo declares a change to one field's ghosts. Between list builds, their packed positions follow.
func (t *Tracker) halo(field md.Field) *device.Atoms {
	if t.listed {
		t.packPositions()
		field |= atom.PackedPositions
	}
	return t.onDevice(device.Op{Name: "halo", In: md.Type, InOut: field})
}

func (t *Tracker) UpdateGhostX() {
	t.device.UpdateGhostX(t.onDevice(device.Op{Name: "ghosts' x", InOut: md.X | atom.PackedPositions}))
}
