package pair

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
)

// bitmap is the grid of pair style table bitmap. A row's number is in the bits of r² as a float32: as few of the
// exponent's as cover the range, and then the first digits. So it is the grid of our own tables.
type bitmap struct {
	digits int
	first  uint32 // the bits of the lowest r² on it
}

const maxBitmapBits = 20

func newBitmap(bits int, inner, outer float64) bitmap {
	octaves := math.Log2(outer*outer) - math.Floor(math.Log2(inner*inner))
	b := bitmap{digits: bits - int(max(math.Ceil(math.Log2(octaves)), 0))}
	if b.digits < 3 || inner < 1e-12 {
		fault.Raisef("%d bits are too few for distances from %v to %v", bits, inner, outer)
	}
	b.first = math.Float32bits(float32(inner*inner)) &^ (b.step() - 1)
	if b.square(0) < inner*inner {
		b.first += b.step()
	}
	return b
}

func (b bitmap) step() uint32 { return 1 << (23 - b.digits) }

// square returns r² at a point, counted from the lowest.
func (b bitmap) square(point int) float64 {
	return float64(math.Float32frombits(b.first + uint32(point)*b.step()))
}

func (b bitmap) distance(point int) float64 { return math.Sqrt(b.square(point)) }

// firstLine returns where the lowest point stands in a file of so many, which is in the order of those bits.
func (b bitmap) firstLine(points int) int { return int(b.first/b.step()) % points }

// bitmapPieces joins the points by straight lines, on rows that may be finer.
// Those below the first point have no value.
func (use tableUse) bitmapPieces(bits, digits int) (p potential.Pieces, start float64) {
	grid := newBitmap(bits, use.inner, use.cutoff)
	p = potential.Pieces{Inner: grid.distance(0), Outer: use.cutoff}
	start = math.Exp2(math.Floor(math.Log2(grid.square(0))))
	for range int(math.Ldexp(grid.square(0)/start-1, digits)) {
		p.Force = append(p.Force, potential.Row{3: math.NaN()})
		p.Energy = append(p.Energy, potential.Row{3: math.NaN()})
	}
	split := 1 << (digits - grid.digits)
	for point := 0; point == 0 || grid.square(point) < use.cutoff*use.cutoff; point++ {
		near, far, width := grid.distance(point), grid.distance(point+1), 1.0
		if point == 1<<bits-1 { // the last has no next one, and runs to the cutoff
			far = use.cutoff
			width = (use.cutoff*use.cutoff - grid.square(point)) / (grid.square(point+1) - grid.square(point))
		}
		for part := range split {
			line := func(from, to float64) potential.Row {
				rise := (to - from) / width / float64(split)
				return potential.Row{2: rise, 3: from + float64(part)*rise}
			}
			p.Force = append(p.Force, line(use.force.at(near)/near, use.force.at(far)/far))
			p.Energy = append(p.Energy, line(use.energy.at(near), use.energy.at(far)))
		}
		if len(p.Force) > potential.MaxRows {
			break // for the table to refuse
		}
	}
	return p, start
}
