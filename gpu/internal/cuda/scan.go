//go:build cuda

package cuda

import "github.com/mdsync/mdsync/internal/engine/device"

// histogram is an array of counts that one launch can turn into prefix sums. See kernels/scan.cuh.
type histogram struct {
	tileBits           int
	storage            device.Buffer
	tileTotals, counts device.Buffer
}

// reset makes room for n counts, all zero, and a last one that a scan turns into their total.
func (d *Device) reset(h *histogram, n int) {
	// Each tile's block adds up the totals of all earlier tiles, so there must be few.
	const mostTiles, smallestTileBits = 1024, 9
	for h.tileBits = smallestTileBits; n>>h.tileBits >= mostTiles; {
		h.tileBits++
	}
	tiles := n>>h.tileBits + 1
	countBytes := 4 * tiles << h.tileBits
	d.zero(d.resize(&h.storage, countBytes+4*tiles))
	h.counts, h.tileTotals = h.storage[:countBytes], h.storage[countBytes:]
}

func (h *histogram) arguments() histogramArguments {
	return histogramArguments{TileBits: h.tileBits, TileTotals: h.tileTotals, Counts: h.counts}
}

// scan replaces each count by the sum of those before it.
func (d *Device) scan(h *histogram) {
	scanCounts{
		Threads: len(h.tileTotals) / 4 * blockThreads, TileBits: h.tileBits, TileTotals: h.tileTotals, Counts: h.counts,
	}.run(d)
}
