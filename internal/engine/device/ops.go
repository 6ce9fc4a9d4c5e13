package device

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/md"
)

// Op declares what an operation does to the fields. The declaration is the
// only way to get their buffers, and it is all that the tracker goes by.
type Op struct {
	Name           string
	In, Out, InOut md.Field
	// Invalidates become "not computed". The operation may use them as scratch.
	Invalidates md.Field
	// Tallies are the sums that a force pass leaves on the device, and Totals those that an operation reads.
	Tallies, Totals md.Sum
}

// Writes returns the fields whose copy may change on the side where the operation runs.
func (op Op) Writes() md.Field { return op.Out | op.InOut | op.Invalidates }

// Bytes returns what the operation reads and writes of each atom.
func (op Op) Bytes(model *Model) (bytes int) {
	for _, fields := range [...]md.Field{op.In | op.InOut, op.Out | op.InOut} {
		for field := range atom.Each(fields) {
			bytes += model.Width(field)
		}
	}
	return bytes
}

// The declarations that both devices share.
var (
	PlaceOp  = Op{Name: "place", In: md.Type | md.X, Out: atom.PackedPositions}
	WrapOp   = Op{Name: "wrap", In: atom.Carried, InOut: md.X | md.Image, Invalidates: atom.Derived}
	SortOp   = Op{Name: "sort", InOut: atom.Carried, Invalidates: atom.Derived}
	SelectOp = Op{Name: "select ghosts", In: md.X}
	SettleOp = Op{Name: "settle ghosts", InOut: md.X | atom.PackedPositions}
	ListsOp  = Op{Name: "build lists", In: md.Type | md.X, Out: atom.PackedPositions, Invalidates: md.F}
)

// SweepOp declares a sweep. The forces that it finds are the device's own until the pass has added them up.
func SweepOp(stage potential.ForceStage, zone Zone, model *Model) Op {
	switch stage.Work {
	case potential.Densities:
		return Op{Name: "embed", In: md.Type | atom.PackedPositions, Out: atom.Embedding}.within(zone)
	case potential.ManyBodyForces:
		return Op{Name: "bonds", In: md.ID | md.Type | md.X}
	}
	return Op{Name: "pairs", In: pairInputs(model.Parts[stage.Part])}
}

func pairInputs(part potential.Part) md.Field {
	if _, embeds := part.Form.(*potential.EAM); embeds {
		return md.Type | atom.PackedPositions | atom.Embedding
	}
	return md.Type | atom.PackedPositions
}

// HaloOp declares the packing or unpacking of one field's ghosts. Between list builds it places them too.
func HaloOp(field md.Field, listed bool) Op {
	if listed {
		field |= atom.PackedPositions
	}
	return Op{Name: "halo", In: md.Type, InOut: field}
}

// SumsOp declares a reduction.
func SumsOp(wanted md.Sum) Op {
	op := Op{Name: "sums", Totals: wanted & atom.Tallied}
	if wanted&^atom.Tallied != 0 {
		op.In = md.Type | md.V | md.F
	}
	if wanted&atom.NonFiniteID != 0 {
		op.In |= md.ID
	}
	return op
}

// CallOp declares a per-atom kernel.
func CallOp(call *peratom.Call) Op {
	op := Op{Name: call.Name, In: call.Reads(), Out: call.Out, InOut: call.InOut}
	if call.UsesNeighbors {
		op.In |= peratom.NeighborFields
	}
	return op
}

// Op declares a leap from the stored forces.
func (l KickDrift) Op() Op {
	op := Op{Name: "kick", In: md.Type | md.Mask | md.F, InOut: md.V}
	if l.Drift {
		op.Name, op.InOut, op.Out = "kick-drift", md.X|md.V, atom.PackedPositions
	}
	return op
}

// Op declares a force pass.
func (p Pass) Op(model *Model) Op {
	op := Op{Name: "forces", In: md.Type | md.Mask | md.X | md.V | atom.PackedPositions}
	if model.Fused() {
		op.In |= pairInputs(model.Parts[0])
	}
	op.Tallies = [...]md.Sum{ScalarTally: md.Potential | md.Virial, TensorTally: atom.Tallied}[p.Tally()]
	if p.Kicks > 0 {
		op.InOut = md.V
	}
	if p.Drift {
		op.InOut |= md.X | atom.PackedPositions
	} else {
		op.Out = md.F | p.Needs.Fields&(md.Energy|atom.Virial)
	}
	op.Invalidates = atom.Derived &^ op.Out
	return op.within(p.Zone)
}

// within declares one zone's call. The interior's leaves all that the border's needs, which adds to its output.
func (op Op) within(zone Zone) Op {
	switch zone {
	case Interior:
		op.Invalidates = 0
	case Border:
		op.InOut, op.Out = op.InOut|op.Out, 0
	}
	return op
}
