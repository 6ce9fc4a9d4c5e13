package kernel

import (
	"math"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/md"
)

// CentreLanes is how many atoms the kernels of package manybody's styles take at once.
const CentreLanes = 16

// ByCentre has a value for each of them.
type ByCentre = [CentreLanes]float64

// Centres is the argument of the kernels that ./gen/triplets makes of those styles. A kernel calls Place and the style,
// and leaves what Pulled and Total return. It then rounds the bonds' forces to whole numbers of reverse forces' units.
type Centres struct {
	Pulled [3]ByCentre
	Total  [7]ByCentre // as a manybody.Tally
	// The sum of those whole numbers, and of their sizes.
	Pushed [3][CentreLanes]int64
	Size   ByCentre

	Centre   manybody.Centre
	Terms    unsafe.Pointer
	PerUnit  float64
	Tallying bool // Total is wanted
	Rounds   []Round
}

// Round is one bond of each atom: a manybody.Bond with each word once for each lane.
type Round struct {
	Kinds      [CentreLanes]BondKind // all the same
	Slots      [CentreLanes]int64
	Unit       [3]ByCentre
	R, Inverse ByCentre
	Force      [3][CentreLanes]int64 // once it is rounded
	Pull       ByCentre
	Share      [7]ByCentre
	_          [(unsafe.Sizeof(manybody.Bond{})-unsafe.Offsetof(manybody.Bond{}.Share))/8 - 7]ByCentre
}

// BondKind is what decides a bond's terms.
type BondKind struct{ Element, Reversed int32 }

// Neighbors has some neighbours of each atom of a block.
type Neighbors struct {
	Starts []int32 // for each atom, and one more
	Slots  []int32
}

// Of returns one atom's, by its place in the block.
func (n *Neighbors) Of(atom int) []int32 { return n.Slots[n.Starts[atom]:n.Starts[atom+1]] }

// Screen is the argument of the kernel that keeps the listed neighbours that are within a cutoff.
type Screen struct {
	X       []md.Vec // a kernel may read one value past them
	First   int      // the block's first slot
	Cutoff2 float64
	// A kernel may touch ScreenOverrun more slots of each, and those that it reads must be valid.
	// Kept comes with the lengths of Listed.
	Listed, Kept Neighbors
}

// ScreenOverrun is a vector less one.
const ScreenOverrun = 3

// screen counts in place of branching, since whether a neighbour is kept cannot be predicted.
func screen(s *Screen) {
	count, x, kept := int32(0), s.X, s.Kept.Slots
	s.Kept.Starts[0] = 0
	for atom := range len(s.Listed.Starts) - 1 {
		own := x[s.First+atom]
		for _, j := range s.Listed.Of(atom) {
			dx, dy, dz := x[j][0]-own[0], x[j][1]-own[1], x[j][2]-own[2]
			kept[count] = j
			count += int32(math.Float64bits(float64(dx*dx)+float64(dy*dy)+float64(dz*dz)-s.Cutoff2) >> 63)
		}
		s.Kept.Starts[atom+1] = count
	}
}
