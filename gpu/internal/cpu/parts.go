package cpu

import (
	"slices"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/potential"
)

// part is one of the potential's, as this device runs it.
type part struct {
	form potential.Form

	kernels  [3]func(*kernel.Pairs)
	diagonal func(*kernel.Pairs) // if set, a cheaper TensorTally for a pass that wants only the diagonal
	tables   kernel.Tables
	// lane sets one atom's coefficients. The signs suit distances taken
	// towards the neighbour, and the halves suit lists that hold each pair twice.
	lane func(t *kernel.Terms, lane int, own, other int32)

	// A many-body part has these in their place.
	triplets      func(*kernel.Centres) // nil if its style has no vector form
	cutoffs2      []float64             // at own type × len(Masses) + other type
	longest2      float64
	everyPairActs bool
}

// loadParts keeps the tables of the last run if it can.
func (d *Device) loadParts(samePrecision bool) {
	before, quantum := d.parts, d.model.Quantum()
	rows := func(exact []potential.Row) unsafe.Pointer {
		return unsafe.Pointer(&potential.RowBytes(exact, d.model.Double)[0])
	}
	d.parts, d.keeping = make([]part, len(d.model.Parts)), 0
	for k := range d.parts {
		p := &d.parts[k]
		p.form = d.model.Parts[k].Form
		old := slices.IndexFunc(before, func(old part) bool { return old.form == p.form })
		if old >= 0 && samePrecision {
			p.tables = before[old].tables
		}
		switch form := p.form.(type) {
		case *potential.LJ:
			p.diagonal = d.kernels.LJDiagonal
			p.kernels, p.lane = d.kernels.LJ, func(t *kernel.Terms, lane int, own, other int32) {
				lj := form.Terms[own][other]
				t.Sigma2[lane], t.Offset[lane] = d.squared(lj.Sigma), lj.Offset
				t.ForceScale[lane], t.EnergyScale[lane] = -lj.ForceScale()*quantum, 2*lj.Epsilon
			}
		case *potential.EAM:
			if p.tables.Rows == nil {
				p.tables.Rows = rows(form.Rows)
			}
			d.keeping = d.keptColumns(form)
			p.tables.PerDr, p.tables.LastRow = quantum/form.Dr, float64(form.RRows-1)
			p.kernels, p.lane = d.kernels.EAM, func(t *kernel.Terms, lane int, own, other int32) {
				t.Incoming[lane], t.Outgoing[lane], t.RPhi[lane] =
					form.Density[other][own], form.Density[own][other], form.RPhi[own][other]
				t.ForceScale[lane], t.EnergyScale[lane] = -1/quantum, 0.5
			}
		case *potential.Table:
			if p.tables.Rows == nil {
				p.tables = kernel.Tables{Rows: rows(form.Force), EnergyRows: rows(form.Energy), Bits: int64(form.Bits)}
				p.tables.Half, p.tables.KeptBits = form.Rounding(d.model.Double)
			}
			p.kernels, p.lane = d.kernels.Table, func(t *kernel.Terms, lane int, own, other int32) {
				curve := form.Curves[own][other]
				t.Scale[lane], t.Offset[lane], t.Lowest[lane] = curve.Scale*quantum*quantum, curve.Offset, curve.Lowest
				t.Base[lane], t.ForceScale[lane], t.EnergyScale[lane] = form.Base(curve, d.model.Double), -quantum, 0.5
			}
		case *potential.ManyBody:
			p.cutoffs2 = d.model.PartCutoffs2(k)
			p.longest2, p.everyPairActs = slices.Max(p.cutoffs2), true
			for row := range slices.Chunk(p.cutoffs2[len(d.model.Masses):], len(d.model.Masses)) {
				p.everyPairActs = p.everyPairActs && !slices.Contains(row[1:], 0)
			}
			if form.Triplets != nil {
				p.triplets = d.family.Triplets[form.Triplets.Kernel()]
			}
		}
	}
}
