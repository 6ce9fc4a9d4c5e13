package peratom

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// Kernel is what the generator knows of one.
type Kernel struct {
	Name           string // of its GPU form
	In, Out, InOut md.Field
	// Bounded is set if it takes a Within, UsesNeighbors for Neighbors, and Counts for a Histogram or BinSums.
	// The latter are also Weighted.
	Bounded, UsesNeighbors, Counts, Weighted bool
	Sums, Maxima                             int
	// Tile does atoms first to end, and stores their sums and then their maxima.
	Tile func(c *Call, first, end int, totals []float64)
}

// Totals returns the number of sums and maxima.
func (k *Kernel) Totals() int { return k.Sums + k.Maxima }

// Fields returns every field that the kernel may use.
func (k *Kernel) Fields() md.Field {
	fields := md.Mask | k.In | k.Out | k.InOut
	if k.Bounded {
		fields |= atom.Result
	}
	if k.UsesNeighbors {
		fields |= NeighborFields
	}
	return fields
}

// Call is a kernel with its arguments.
type Call struct {
	*Kernel
	Group     uint32
	Constants []uint64
	Tables    []*Table
	Marked    bool    // Within goes by the Result
	Radius    float64 // of the Neighbors
	Bins      int     // of the Histogram or BinSums

	// These are filled in by whoever runs it.
	Atoms      *atom.Arrays
	StateWidth int
	Near       *Near
	Words      []uint64 // of the bins
}

// Reads returns the fields that the call reads and does not write.
func (c *Call) Reads() md.Field {
	fields := c.In
	if c.Group != atom.AllGroup {
		fields |= md.Mask
	}
	if c.Marked {
		fields |= atom.Result
	}
	return fields &^ c.InOut
}

// Partials returns how many values the call leaves for n atoms.
func (c *Call) Partials(n int) int { return Tiles(n)*c.Totals() + c.Bins*c.BinWords() }

// Begin comes before the tiles.
func (c *Call) Begin(atoms *atom.Arrays, partials []float64) {
	c.Atoms, c.Words = atoms, atom.View[uint64](atom.Bytes(partials))[:c.Bins*c.BinWords()]
	clear(c.Words)
}

// RunAll does n atoms on one thread.
func (c *Call) RunAll(atoms *atom.Arrays, n int, totals *Totals) {
	totals.Partials = slices.Grow(totals.Partials[:0], c.Partials(n))[:c.Partials(n)]
	c.Begin(atoms, totals.Partials)
	for tile := range Tiles(n) {
		c.RunTile(tile, n, totals.Partials)
	}
}

// Flag encodes a constant.
func Flag(on bool) uint64 {
	if on {
		return 1
	}
	return 0
}

// TileAtoms fixes the order of every sum: a tile's atoms are added one after another,
// then that many tiles' totals, and so on. The GPU kernels keep the same order.
const TileAtoms = 128

// Tiles returns how many tiles hold n atoms, or n earlier totals.
func Tiles(n int) int { return (n + TileAtoms - 1) / TileAtoms }

// RunTile does one tile of n atoms, and stores its totals at their place in partials.
func (c *Call) RunTile(tile, n int, partials []float64) {
	c.Tile(c, tile*TileAtoms, min((tile+1)*TileAtoms, n), partials[tile*c.Totals():])
}

// Fold joins the tiles' totals. It may use scratch, and leaves partials as they are.
func (k *Kernel) Fold(partials, scratch []float64) []float64 {
	if k.Counts {
		return k.foldBins(scratch[:0], atom.View[uint64](atom.Bytes(partials)))
	}
	width := k.Totals()
	for {
		many := len(partials) / width
		scratch = scratch[:0]
		for first := 0; first < max(many, 1); first += TileAtoms {
			for value := range width {
				sum, most := Sum(0), Max(math.Inf(-1))
				for part := first; part < min(first+TileAtoms, many); part++ {
					sum.Add(partials[part*width+value])
					most.Add(partials[part*width+value])
				}
				if value >= k.Sums {
					sum = Sum(most)
				}
				scratch = append(scratch, float64(sum))
			}
		}
		partials = scratch
		if len(partials) == width {
			return partials
		}
	}
}

// Totals holds a kernel's last sums where it left them, tile by tile. Nothing is folded,
// copied or reduced over ranks until someone asks. The zero value is ready.
type Totals struct {
	Kernel   *Kernel // nil until one has run
	OnHost   bool
	Additive int // the leading values, once folded. The rest are maxima
	Partials []float64
	Buffer   atom.Buffer // the same on the device
}
