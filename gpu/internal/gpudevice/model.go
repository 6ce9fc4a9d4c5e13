package gpudevice

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
)

// constants is the model on the device.
type constants struct {
	modelBuffer, species, reach2, regions device.Buffer
	parts                                 []part
}

func (d *Device) Start(m *device.Model, link device.Link) {
	before := d.model
	d.model, d.link = m, link
	if before == nil {
		d.zero(d.resize(&d.movedAt, 4))
	}
	for _, table := range d.tables {
		d.Free(table)
	}
	d.tables = map[*peratom.Table]device.Buffer{}

	d.loadParts(before != nil && before.Double == m.Double)
	d.store(&d.reach2, atom.Bytes(m.PairReaches2()))
	d.Reshape()
}

func (d *Device) ChangePrecision() {
	d.loadParts(false)
	d.store(&d.modelBuffer, atom.Bytes([]layout.Model{d.layOut()}))
	d.resizePositions()
}

func (d *Device) resizePositions() {
	d.resize(&d.positions, (d.owned+d.ghosts)*d.model.PositionBytes())
	d.resize(&d.next, d.positions.Len())
}

func (d *Device) layOut() layout.Model {
	m := d.model
	fixed := layout.Model{
		Box: m.Box, Subdomain: m.Subdomain, Bounds: m.Bounds(), Quantum: m.Quantum(), PerQuantum: 1 / m.Quantum(),
		Timestep: m.Timestep, Types: int64(len(m.Masses)),
	}
	for axis := range 3 {
		if !m.Space.Periodic(axis) {
			fixed.OpenAxes |= 1 << axis
		}
	}
	return fixed
}

func (d *Device) Reshape() {
	m := d.model
	kinds := make([]layout.Species, len(m.Masses))
	for t, halfKicks := 1, m.HalfKicks(); t < len(kinds); t++ {
		kinds[t] = layout.Species{Mass: m.Masses[t], HalfKick: halfKicks[t]}
		kinds[t].SurelyListed2, kinds[t].SurelyUnlisted2 = screens(m, int32(t))
	}
	d.store(&d.modelBuffer, atom.Bytes([]layout.Model{d.layOut()}))
	d.store(&d.species, atom.Bytes(kinds))
	d.store(&d.regions, atom.Bytes(m.Regions))
	d.resize(&d.counters, 4*(layout.GhostCounters+len(m.Regions)))
}

// screens returns the squared distances from an atom below and above which float32 settles whether a pair is listed.
//
// A rough coordinate is off by at most 2⁻²⁴ of its size, a difference by twice that, and a distance by
// 2√3 times that. The arithmetic adds under 4 × 2⁻²⁴ of the distance, so a margin of 8 × 2⁻²⁴ covers both.
func screens(m *device.Model, own int32) (listed2, unlisted2 float32) {
	shortest, longest := math.Inf(1), 0.0
	for other := int32(1); int(other) < len(m.Masses); other++ {
		reach := m.PairReach(own, other)
		shortest, longest = min(shortest, reach), max(longest, reach)
	}
	edges := m.Subdomain.Edges()
	margin := 0x1p-21 * (slices.Max(edges[:]) + 2*m.Reach())
	shortest, longest = max(shortest-margin, 0), longest+margin
	return float32(shortest * shortest), float32(longest * longest)
}

func (d *Device) store(buffer *device.Buffer, data []byte) {
	d.link.WriteConstants(d.resize(buffer, len(data)), data)
}
