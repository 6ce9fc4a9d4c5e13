package peratom

import (
	"iter"
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// NeighborFields are the fields that a kernel with Neighbors reads of the ghosts too.
const NeighborFields = md.X | md.Type | md.Mask

// Neighbors yields, in no fixed order, the atoms and ghosts that are closer than a radius and that the pair lists
// would hold. The radius is an argument of run, and must not exceed the longest cutoff.
type Neighbors = iter.Seq[Neighbor]

// Neighbor is one of those.
type Neighbor struct {
	Slot, Type int32
	Mask       uint64
	R2         float64
}

// Slots is the positions of all atoms and ghosts, for a kernel with Neighbors. Its first index need not be constant.
type Slots = []md.Vec

// Near finds neighbours for the host and the CPU device.
type Near struct {
	X       []md.Vec
	types   []int32
	masks   []uint32
	bins    *atom.Bins
	radius2 float64
	reach2  []float64
	stride  int32
}

// NewNear bins so many slots. reach2 is a square table, by type.
func NewNear(atoms *atom.Arrays, slots int, radius float64, reach2 []float64) *Near {
	x := atoms.X()[:slots]
	return &Near{
		x, atoms.Type(), atoms.Mask(), atom.BinsOf(x, radius), radius * radius, reach2,
		int32(math.Sqrt(float64(len(reach2)))),
	}
}

// Around returns an atom's neighbours.
func (n *Near) Around(i int) Neighbors {
	return func(yield func(Neighbor) bool) {
		own, reach2 := &n.X[i], n.reach2[n.types[i]*n.stride:]
		for j := range n.bins.Around(own) {
			r2 := atom.Distance2(own, &n.X[j])
			if r2 < n.radius2 && r2 <= reach2[n.types[j]] && int(j) != i &&
				!yield(Neighbor{j, n.types[j], uint64(n.masks[j]), r2}) {
				return
			}
		}
	}
}
