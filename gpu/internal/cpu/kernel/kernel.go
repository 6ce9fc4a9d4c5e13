// Package kernel holds the CPU device's inner loops. Each has a plain Go form,
// which documents it and tests the assembly that ./gen writes.
//
// Four consecutive atoms form a cluster, and share one list. An entry is one
// neighbour, with a bit for each of the four that it pairs with. A vector holds
// up to four entries, each against the whole cluster, so it fills with plain
// loads. A neighbour that pairs only with the first two atoms shares its place
// with one that pairs only with the last two. Lists are full: no kernel writes
// to a neighbour, and no sum depends on how the work is shared among threads.
package kernel

//go:generate go run -tags purego ./gen -out kernels_amd64.s
//go:generate go run -tags purego ./gen/neon

import (
	"fmt"
	"unsafe"

	"github.com/mdsync/mdsync/md"
)

const (
	Cluster    = 4   // atoms that share a list
	Group      = 4   // entries that share a mask
	MinGroups  = 4   // in a segment, so that it fills the assembly's pipeline
	MaxGroups  = 64  // in a segment, shared ones included, so that scratch space has a fixed size
	BlockAtoms = 256 // atoms in one call; their results stay in the first-level cache
	Overrun    = 16  // elements that a list kernel may touch past the end of its arrays
)

// Quad holds a value for each atom of a cluster.
type Quad = [Cluster]float64

// Segment is the part of a cluster's list whose neighbours have one type.
type Segment struct {
	Atom   int32 // the cluster's first atom, within the block
	Groups int32
	Shared int32 // further groups, in which each place is shared
	Terms  int32
}

// List is a block's list. Each segment takes the next masks, one for each group, and the next
// entries: its plain groups', then the shared ones' for the first two atoms, then those for the last two.
type List struct {
	Segments []Segment
	Entries  []uint32 // where the neighbour's position is, in 8-byte words
	Masks    []uint16 // bit 4e+a: entry e of the group pairs with atom a
}

// Terms is the interaction of a cluster's atoms with one type. Lengths are in quanta.
type Terms struct {
	Cutoff2, Sigma2, Offset              Quad
	ForceScale, EnergyScale, VirialScale Quad
	ForceScales                          [Cluster]md.Vec // ForceScale for each axis, as AVX-512 stores the forces
	// EAM's first rows: the density that the neighbour gives, the one it gets, and r·φ.
	Incoming, Outgoing, RPhi [Cluster]int32
	Symmetric                bool // Incoming equals Outgoing
	// A table's potential.Curve. Offset is above.
	Scale, Lowest Quad
	Base          [Cluster]int32
}

// Pairs is the argument of the pair kernels, which add to its Results.
type Pairs struct {
	List
	Terms []Terms
	// Positions are x, y, z and EAM's F′: int32 and a float32 in mixed precision, else float64.
	Positions unsafe.Pointer
	Own       unsafe.Pointer // the block's first position
	// Prefetch is where the block's x, v and next positions start, and the next block's short list.
	// They are only brought into the cache.
	Prefetch [4]unsafe.Pointer

	Tables
	PerQuantum float64
	Kept       Kept

	Results
	batch [Group * MaxGroups]pair[float64] // the plain kernels' scratch space
}

// Kept is where EAM's density kernel leaves its look-ups for the force kernel. A kernel moves the pointers on.
type Kept struct {
	// Each has a value for every pair in the cutoff, and room for Overrun more. A pair's force is
	// (first + F′ᵢ·second + F′ⱼ·third) times its vector. The third is nil if it equals the second.
	Columns [3]unsafe.Pointer
	Masks   unsafe.Pointer // 16 bits for each vector, which say where those pairs are
}

// Tables are a part's rows, in the kernel's precision.
type Tables struct {
	Rows           unsafe.Pointer
	PerDr, LastRow float64 // EAM's
	// A potential.Table's Rows are its forces.
	EnergyRows     unsafe.Pointer
	Bits           int64
	Half, KeptBits uint64
}

// Run is a range of candidates.
type Run struct{ Start, End int32 }

// Search is the argument of the list kernel. It works in float32, and says when that may not be enough.
type Search struct {
	X, Y, Z []float32 // the candidates
	Slots   []int32
	Runs    []Run // at least one, with room for one more
	Cluster [3][Cluster]float32
	First   int32 // the cluster's first slot
	Reach2  float32
	Doubt   float32

	Found    []uint32 // receives slot<<4 | pair bits
	Doubtful bool     // true at least when a pair that was found is within Doubt of Reach2
}

// Sift is the argument of the kernel that sorts entries by the half of the cluster that they pair with.
type Sift struct {
	Found []uint32 // a multiple of Overrun. Those that pair with nothing are dropped
	// Heaps receives those for the first half, the last half and both. Each needs room for all.
	Heaps [3][]uint32
}

// KickDrift is the argument of the integration kernel, for atoms of one mass.
type KickDrift struct {
	X, V, F  []md.Vec
	HalfKick float64
	Timestep float64
	Kicks    int
	Drift    bool
}

// PackPositions is the argument of the kernel that converts positions for the pair kernels.
// It may read one value past X, and leaves the fourth lane undefined.
type PackPositions struct {
	X          []md.Vec
	Positions  unsafe.Pointer
	Origin     Quad
	PerQuantum float64
}

// Set is the kernels of one instruction set and precision. Arrays are indexed by device.Tally.
type Set struct {
	LJ, EAM, Table [3]func(*Pairs)
	Density        func(*Pairs)
	// LJDiagonal, if set, is LJ's TensorTally without xy, xz and yz.
	LJDiagonal func(*Pairs)
	// These two are nil in a set that does not keep. KeptForces has one for two columns and one for three.
	DensityKeeping func(*Pairs)
	KeptForces     [2]func(*Pairs)
	Search         func(*Search) int
	Sift           func(*Sift)
	// Pack writes whole groups of found entries to a list's Entries, and adds their bits to its Masks.
	Pack func(found, entries []uint32, masks []uint16)
	// Narrow reports whether the entries fit a short list. Widen undoes it, and may touch Overrun more on both sides.
	Narrow        func(n *Narrower, entries []uint32, short *Short) bool
	Widen         func(short *Short, entries []uint32)
	KickDrift     func(*KickDrift)
	PackPositions func(*PackPositions)
	Shift         func(*Shift)
}

// Family is the kernels of one instruction set.
type Family struct {
	Name          string
	Mixed, Double Set
	SNAP          SNAP
	Moved         func(*Displacements) bool
	Products      func(*Products)
	Screen        func(*Screen)
	Triplets      map[string]func(*Centres) // by manybody.Terms.Kernel
}

// Available returns the families that this processor runs, fastest first.
func Available() []Family { return append(vectorFamilies(), plainFamily()) }

func plainFamily() Family {
	return Family{
		Name: "go", Mixed: plainSet[int32, float32](packFixed, shiftFixed),
		Double: plainSet[float64, float64](packDouble, shiftDouble),
		SNAP:   plainSNAP, Moved: AnyMoved, Products: products, Screen: screen,
	}
}

// Choose returns the named family, or the fastest for "auto".
func Choose(name string) (Family, error) {
	for _, family := range Available() {
		if name == "auto" || name == family.Name {
			return family, nil
		}
	}
	return Family{}, fmt.Errorf("--simd %s: this processor cannot run that kernel", name)
}
