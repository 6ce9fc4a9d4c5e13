package atom

import (
	"iter"
	"math"
	"slices"

	"github.com/mdsync/mdsync/md"
)

// Bins finds the points near a place.
// Its cells wrap around, so that a sparse cloud takes no more room than a dense one.
type Bins struct {
	perUnit float64
	counts  [3]int
	// Each cell has a chain of points. Both hold an index plus one, and 0 ends the chain.
	latest, earlier []int32
}

// NewBins makes room for about so many points in a block.
func NewBins(extent md.Box, radius float64, points int) *Bins {
	b := &Bins{perUnit: 1 / max(radius*(1+1e-6), 1e-100), earlier: make([]int32, 0, points)}
	for axis, edge := range extent.Edges() {
		b.counts[axis] = 3 // so that the cells around one are distinct
		if cells := edge * b.perUnit; cells > 2 {
			b.counts[axis] = int(min(cells, 1<<20)) + 1
		}
	}
	for b.counts[0]*b.counts[1]*b.counts[2] > 4*points+1000 {
		longest := slices.Index(b.counts[:], slices.Max(b.counts[:]))
		b.counts[longest] = b.counts[longest] * 3 / 4
	}
	b.latest = make([]int32, b.counts[0]*b.counts[1]*b.counts[2])
	return b
}

// BinsOf holds the given points.
func BinsOf(points []md.Vec, radius float64) *Bins {
	b := NewBins(Extent(points), radius, len(points))
	for k := range points {
		b.Add(&points[k])
	}
	return b
}

func (b *Bins) cell(x *md.Vec) (cell [3]int) {
	for axis, n := range b.counts {
		cell[axis] = (int(math.Floor(x[axis]*b.perUnit))%n + n) % n
	}
	return cell
}

func (b *Bins) chain(x, y, z int) *int32 {
	n := &b.counts
	return &b.latest[((z+n[2])%n[2]*n[1]+(y+n[1])%n[1])*n[0]+(x+n[0])%n[0]]
}

// Add takes the next point.
func (b *Bins) Add(x *md.Vec) {
	cell := b.cell(x)
	latest := b.chain(cell[0], cell[1], cell[2])
	b.earlier = append(b.earlier, *latest)
	*latest = int32(len(b.earlier))
}

// Around yields the index of each point within the radius, and of some farther ones.
func (b *Bins) Around(x *md.Vec) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		cell := b.cell(x)
		for k := range 27 {
			for next := *b.chain(cell[0]+k%3-1, cell[1]+k/3%3-1, cell[2]+k/9-1); next > 0; next = b.earlier[next-1] {
				if !yield(next - 1) {
					return
				}
			}
		}
	}
}
