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
	// Voids become "not computed". The operation may use them as scratch.
	Voids md.Field
	// Tallies are the sums that a force pass leaves on the device, and Totals those that an operation reads.
	Tallies, Totals md.Sum
}

// Writes returns the fields whose copy may change on the side where the operation runs.
func (op Op) Writes() md.Field { return op.Out | op.InOut | op.Voids }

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
	PlaceOp  = Op{Name: "place", In: md.Type | md.X, Out: atom.Placed}
	WrapOp   = Op{Name: "wrap", In: atom.Carried, InOut: md.X | md.Image, Voids: atom.Derived}
	SortOp   = Op{Name: "sort", InOut: atom.Carried, Voids: atom.Derived}
	SelectOp = Op{Name: "select ghosts", In: md.X}
	SettleOp = Op{Name: "settle ghosts", InOut: md.X | atom.Placed}
	ListsOp  = Op{Name: "build lists", In: md.Type | md.X, Out: atom.Placed, Voids: md.F}
)

// SweepOp declares a sweep. The forces that it finds are the device's own until the pass has added them up.
func SweepOp(sweep potential.Sweep, zone Zone, model *Model) Op {
	switch sweep.Work {
	case potential.Densities:
		return Op{Name: "embed", In: md.Type | atom.Placed, Out: atom.Embedding}.within(zone)
	case potential.Bonds:
		return Op{Name: "bonds", In: md.ID | md.Type | md.X}
	}
	return Op{Name: "pairs", In: pairInputs(model.Parts[sweep.Part])}
}

func pairInputs(part potential.Part) md.Field {
	if _, embeds := part.Form.(*potential.EAM); embeds {
		return md.Type | atom.Placed | atom.Embedding
	}
	return md.Type | atom.Placed
}

// HaloOp declares the packing or unpacking of one field's ghosts. Between list builds it places them too.
func HaloOp(field md.Field, listed bool) Op {
	if listed {
		field |= atom.Placed
	}
	return Op{Name: "halo", In: md.Type, InOut: field}
}

// SumsOp declares a reduction.
func SumsOp(wanted md.Sum) Op {
	op := Op{Name: "sums", Totals: wanted & atom.Tallied}
	if wanted&^atom.Tallied != 0 {
		op.In = md.Type | md.V | md.F
	}
	if wanted&atom.Culprit != 0 {
		op.In |= md.ID
	}
	return op
}

// CallOp declares a per-atom kernel.
func CallOp(call *peratom.Call) Op {
	op := Op{Name: call.Name, In: call.Reads(), Out: call.Out, InOut: call.InOut}
	if call.Social {
		op.In |= peratom.Surroundings
	}
	return op
}

// Op declares a leap from the stored forces.
func (l Leap) Op() Op {
	op := Op{Name: "kick", In: md.Type | md.Mask | md.F, InOut: md.V}
	if l.Drift {
		op.Name, op.InOut, op.Out = "kick-drift", md.X|md.V, atom.Placed
	}
	return op
}

// Op declares a force pass.
func (p Pass) Op(model *Model) Op {
	op := Op{Name: "forces", In: md.Type | md.Mask | md.X | md.V | atom.Placed}
	if model.Fused() {
		op.In |= pairInputs(model.Parts[0])
	}
	op.Tallies = [...]md.Sum{ScalarTally: md.Potential | md.Virial, TensorTally: atom.Tallied}[p.Tally()]
	if p.Kicks > 0 {
		op.InOut = md.V
	}
	if p.Drift {
		op.InOut |= md.X | atom.Placed
	} else {
		op.Out = md.F | p.Needs.Fields&(md.Energy|atom.Virial)
	}
	op.Voids = atom.Derived &^ op.Out
	return op.within(p.Zone)
}

// within declares one zone's call. The interior's leaves all that the border's needs, which adds to its output.
func (op Op) within(zone Zone) Op {
	switch zone {
	case Interior:
		op.Voids = 0
	case Border:
		op.InOut, op.Out = op.InOut|op.Out, 0
	}
	return op
}
