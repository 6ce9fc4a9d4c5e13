package gpudevice

import (
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
)

// part is one of the potential's on the device, with the kernels that suit it.
type part struct {
	form potential.Form
	// terms changes with the run. The tables last as long as the form and the precision.
	terms  device.Buffer
	tables []device.Buffer

	plain, tallying forcesKernel
}

// Indexes into a part's tables.
const (
	rowTable = iota
	shapeTable
	exactRowTable
	embeddingTable
)

const (
	elementTable = iota
	termTable
	sumTable
	factorTable
	weightTable
)

func (d *Device) loadParts(samePrecision bool) {
	before, m := d.parts, d.model
	d.parts = make([]part, len(m.Parts))
	for k := range d.parts {
		p := &d.parts[k]
		p.form = m.Parts[k].Form
		old := slices.IndexFunc(before, func(old part) bool { return old.form == p.form })
		if old >= 0 && samePrecision {
			*p, before[old] = before[old], part{}
		} else {
			d.loadTables(p)
		}
		switch _, bonded := p.form.(*potential.ManyBody); {
		case bonded:
			d.store(&p.terms, atom.Bytes(m.PartCutoffs2(k)))
		case m.Double:
			d.store(&p.terms, terms[float64](m, k))
		default:
			d.store(&p.terms, terms[float32](m, k))
		}
	}
	for _, old := range before {
		for _, buffer := range append(old.tables, old.terms) {
			d.Free(buffer)
		}
	}
}

func (d *Device) loadTables(p *part) {
	var tables [][]byte
	switch form := p.form.(type) {
	case *potential.LJ:
		p.plain, p.tallying = forcesLJPlain, forcesLJTally
		if len(d.model.Masses) == 2 {
			p.plain, p.tallying = forcesOneTypeLJPlain, forcesOneTypeLJTally
		}
	case *potential.EAM:
		p.plain, p.tallying = forcesEAMPlain, forcesEAMTally
		grid := layout.Shape{
			PerDr: 1 / form.Dr, LastRow: float64(form.RRows - 1), Drho: form.Drho, RhoMax: form.RhoMax,
			LastRhoRow: float64(form.RhoRows - 1),
		}
		tables = [][]byte{
			potential.RowBytes(form.Rows, d.model.Double), atom.Bytes([]layout.Shape{grid}),
			atom.Bytes(form.Rows), atom.Bytes(form.Embedding),
		}
	case *potential.Table:
		p.plain, p.tallying = forcesTablePlain, forcesTableTally
		grid := layout.Shape{Bits: int64(form.Bits), EnergyRows: int64(len(form.Force))}
		if form.Narrow {
			grid.Narrow = 1
		}
		tables = [][]byte{
			potential.RowBytes(slices.Concat(form.Force, form.Energy), d.model.Double),
			atom.Bytes([]layout.Shape{grid}),
		}
	case *potential.ManyBody:
		tables = [][]byte{atom.Bytes(form.Element)}
		if s := form.SNAP; s != nil {
			tables = append(tables,
				atom.Bytes(s.Terms), atom.Bytes(s.Sums), atom.Bytes(s.Factors), atom.Bytes(s.Weights))
		} else {
			tables = append(tables, form.Triplets.Bytes())
		}
	}
	p.tables = make([]device.Buffer, weightTable+1)
	for k, table := range tables {
		d.store(&p.tables[k], table)
	}
}

// terms lays out a part's coefficients at own type × len(Masses) + other type, with lengths in quanta.
func terms[Real float32 | float64](m *device.Model, part int) (table []byte) {
	quantum := m.Quantum()
	squared := func(length float64) Real { return Real(length / quantum * (length / quantum)) }
	for _, t := range slices.Concat(potential.ByTypes(len(m.Masses)-1, func(own, other int) (t layout.Term[Real]) {
		t.Cutoff2 = squared(m.PartCutoff(part, int32(own), int32(other)))
		switch form := m.Parts[part].Form.(type) {
		case *potential.LJ:
			lj := form.Terms[own][other]
			t.Sigma2OrScale = squared(lj.Sigma)
			t.ForceScale = Real(lj.ForceScale() * quantum)
			t.Offset = Real(lj.Offset)
			t.EnergyScaleOrLowest = Real(2 * lj.Epsilon)
		case *potential.EAM:
			t.IncomingOrBase = form.Density[other][own]
			t.Outgoing = form.Density[own][other]
			t.RPhi = form.RPhi[own][other]
		case *potential.Table:
			curve := form.Curves[own][other]
			t.Sigma2OrScale = Real(curve.Scale * quantum * quantum)
			t.Offset = Real(curve.Offset)
			t.EnergyScaleOrLowest = Real(curve.Lowest)
			t.ForceScale, t.IncomingOrBase = Real(quantum), form.Base(curve, m.Double)
		}
		return t
	})...) {
		table = append(table, atom.Bytes([]layout.Term[Real]{t})...)
		table = append(table, make([]byte, -len(table)&15)...) // the kernels align each to 16 bytes
	}
	return table
}
