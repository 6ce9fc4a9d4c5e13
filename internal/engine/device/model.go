package device

import (
	"fmt"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/md"
)

// MaxSlots limits one rank's owned atoms plus ghosts: a list entry has 28 bits for the slot.
const MaxSlots = 1<<28 - 64

// Model is what a device is told of a run.
type Model struct {
	potential.Pair
	Space atom.Space
	Lost  atom.Loss // by all ranks, in this run
	// Box may change at any step. The rest of the geometry is that of the last list build, when the box was Listed.
	Box, Listed, Subdomain md.Box
	Regions                []Region
	LocalRegions           int // the leading regions, whose ghosts stay on this rank

	Masses   []float64 // by type, from 1
	Units    md.Units
	Timestep float64
	Skin     float64
	Check    bool // whether Moved will be called
	Double   bool
	Overlap  bool // whether the interior is computed while ghosts travel. The potential is then Fused
	// Bytes an atom, in multiples of 8.
	Payload, StateBytes int
}

// Region selects the owned atoms that another rank, or a periodic image, needs as ghosts.
type Region struct {
	md.Box
	Periods md.Vec // box edges that are added to each ghost's position
}

// Shift returns what a region adds to positions now.
func (m *Model) Shift(region int) md.Vec {
	periods, edges := m.Regions[region].Periods, m.Box.Edges()
	return md.Vec{float64(periods[0] * edges[0]), float64(periods[1] * edges[1]), float64(periods[2] * edges[2])}
}

// Allowance returns how far an atom may move before the lists are out of date: half
// the skin, less what the box's corners have used of it.
func (m *Model) Allowance() float64 {
	moved := func(now, then md.Vec) float64 {
		x, y, z := now[0]-then[0], now[1]-then[1], now[2]-then[2]
		return math.Sqrt(float64(x*x) + float64(y*y) + float64(z*z))
	}
	return max(m.Skin-(moved(m.Box.Lo, m.Listed.Lo)+moved(m.Box.Hi, m.Listed.Hi)), 0) / 2
}

// RecordBytes returns the size of a migrating atom.
func (m *Model) RecordBytes() int { return atom.RecordBytes + m.Payload + m.StateBytes }

// Width returns one atom's bytes in a field.
func (m *Model) Width(field md.Field) int {
	switch field {
	case md.Payload:
		return m.Payload
	case atom.PerAtomState:
		return m.StateBytes
	}
	return atom.Width(field)
}

// Limits says what, besides a real blow-up, makes this potential's forces no numbers.
// It is empty or starts with a semicolon.
func (m *Model) Limits() (text string) {
	for _, part := range m.Parts {
		switch form := part.Form.(type) {
		case *potential.Table:
			if form.Begins > 0 {
				text += fmt.Sprintf("; pair style %s has no value below a distance of %.3g", part.Style, form.Begins)
			}
		case *potential.ManyBody:
			text += fmt.Sprintf("; pair style %s is limited to bond forces of %.3g on an atom",
				part.Style, LargestReverseForce*m.ReverseForceUnit())
		}
	}
	return text
}

// Reach returns the longest distance in a list.
func (m *Model) Reach() float64 { return m.MaxCutoff() + m.Skin }

// PairReach is Reach for two types.
func (m *Model) PairReach(a, b int32) float64 {
	if m.Excludes(a, b) {
		return 0
	}
	return m.Cutoff(a, b) + m.Skin
}

// PairReaches2 returns the square of each, at own type × len(Masses) + other type.
func (m *Model) PairReaches2() []float64 { return m.squares(m.PairReach) }

// PartCutoffs2 does the same for one part's cutoffs.
func (m *Model) PartCutoffs2(part int) []float64 {
	return m.squares(func(a, b int32) float64 { return m.PartCutoff(part, a, b) })
}

// BondReaches2 does the same for the reach of the many-body parts alone.
func (m *Model) BondReaches2() []float64 {
	return m.squares(func(a, b int32) (reach float64) {
		for _, stage := range m.ForceStages {
			if cutoff := m.PartCutoff(stage.Part, a, b); stage.Work == potential.ManyBodyForces && cutoff > 0 {
				reach = max(reach, cutoff+m.Skin)
			}
		}
		return reach
	})
}

func (m *Model) squares(length func(a, b int32) float64) []float64 {
	types := int32(len(m.Masses))
	squares := make([]float64, types*types)
	for own := int32(1); own < types; own++ {
		for other := int32(1); other < types; other++ {
			squares[own*types+other] = length(own, other) * length(own, other)
		}
	}
	return squares
}

// SlotsPerAtom returns how many atoms and ghosts a rank holds for each of its own, at even density.
func (m *Model) SlotsPerAtom() float64 {
	slots := 1.0
	for axis, edge := range m.Subdomain.Edges() {
		ghosts := 2 * m.Reach()
		if !m.Space.HasImages(axis) {
			ghosts = min(ghosts, m.Listed.Edges()[axis]-edge)
		}
		slots *= 1 + ghosts/edge
	}
	return slots
}

// Bounds returns the space outside which a run has blown up.
func (m *Model) Bounds() md.Box {
	edges := m.Box.Edges()
	bounds := atom.Grown(m.Box, max(slices.Max(edges[:]), m.Reach()))
	for axis := range 3 {
		if !m.Space.Periodic(axis) {
			bounds.Lo[axis], bounds.Hi[axis] = -math.MaxFloat64, math.MaxFloat64
		}
	}
	return bounds
}

// HalfKicks returns ½ dt/m for each type, in velocity per unit of force.
func (m *Model) HalfKicks() []float64 {
	kicks := make([]float64, len(m.Masses))
	for t := 1; t < len(kicks); t++ {
		kicks[t] = 0.5 * m.Timestep * (1 / m.Units.ToEnergy) / m.Masses[t]
	}
	return kicks
}

// Quantum returns the unit of length in which pair kernels see positions.
//
// Mixed precision stores them as 32-bit fixed point that wraps around. The
// difference of two is then exact wherever the box is and however large, as
// long as the atoms are within 32 reaches, and only that difference is rounded
// to float32. A power of two keeps the scaling exact.
func (m *Model) Quantum() float64 {
	if m.Double {
		return 1
	}
	_, exponent := math.Frexp(m.Reach())
	return math.Ldexp(1, exponent+5-31)
}

// FixedPointBias, added to a float64, leaves its nearest integer in the low bits.
const FixedPointBias = 3 << 51

// PositionBytes returns the size of a position as pair kernels see it: x, y, z and one more lane.
func (m *Model) PositionBytes() int {
	if m.Double {
		return 32
	}
	return 16
}
