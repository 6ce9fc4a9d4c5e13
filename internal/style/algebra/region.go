package algebra

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// Mark sets the Result to 1 for the atoms in a region, and to 0 for the others. It returns the
// argument for a kernel's peratom.Within, which is false for a nil region.
func Mark(s *style.Step, region *atom.Region) bool {
	if region == nil {
		return false
	}
	p := regionPart(region)
	if p.depth > 0 {
		begin(s)
	}
	p.each(s)
	return true
}

// Confine sets the Result to 0 for the atoms outside a region, unless that is nil.
func Confine(s *style.Step, region *atom.Region) {
	if region == nil {
		return
	}
	slot := Keep(s)
	regionPart(region).each(s)
	combine{operator: times, slot: slot}.run(s, atom.AllGroup)
	s.Stacked = slot
}

// MaxShapes limits a region. With so few, its parts cannot nest deeper than the stack allows.
const MaxShapes = 1<<(maxDepth+1) - 1

func regionPart(r *atom.Region) part {
	if r.Parts == nil {
		return part{each: func(s *style.Step) {
			box := s.Box()
			shape{
				r.Block.Lo, r.Block.Hi, r.Centre, r.Weight, r.Radius, r.Outside, box.Lo, box.Hi, s.Space.Periods(box),
			}.run(s, atom.AllGroup)
		}}
	}
	whole := regionPart(r.Parts[0])
	for _, next := range r.Parts[1:] {
		whole = combined(map[bool]string{true: "||", false: "&&"}[r.Union], whole, regionPart(next))
	}
	if !r.Outside {
		return whole
	}
	return part{depth: whole.depth, each: func(s *style.Step) {
		whole.each(s)
		apply(s, "!")
	}}
}

// shape is an atom.Region without parts.
// As in LAMMPS, an atom that has crossed a periodic face counts where its image is.
type shape struct {
	lo, hi, centre, weight md.Vec
	radius                 float64
	outside                bool
	boxLo, boxHi, periods  md.Vec
}

//mdsync:kernel
func (k shape) Atom(x peratom.Position, out *peratom.Result) {
	inside, square := true, 0.0
	for a := range 3 {
		at := x[a]
		if at < k.boxLo[a] {
			at += k.periods[a]
		}
		if at >= k.boxHi[a] {
			at -= k.periods[a]
		}
		d := k.weight[a] * (at - k.centre[a])
		square += d * d
		inside = inside && at >= k.lo[a] && at <= k.hi[a]
	}
	if (inside && math.Sqrt(square) <= k.radius) != k.outside {
		*out = 1
	}
}
