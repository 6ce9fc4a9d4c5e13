package gpudevice

import (
	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// histogram is an array of counts that one launch can turn into prefix sums. See cells.h among the kernels.
type histogram struct {
	tiles, tileBits int
	counts          device.Buffer // and after them, each tile's total
}

// reset makes room for n counts, all zero, and a last one that a scan turns into their total.
func (d *Device) reset(h *histogram, n int) {
	// Each tile's block adds up the totals of all earlier tiles, so there must be few.
	const mostTiles, smallestTileBits = 1024, 9
	for h.tileBits = smallestTileBits; n>>h.tileBits >= mostTiles; {
		h.tileBits++
	}
	h.tiles = n>>h.tileBits + 1
	d.zero(d.resize(&h.counts, 4*(h.firstTotal()+h.tiles)))
}

func (h *histogram) firstTotal() int { return h.tiles << h.tileBits }

func (h *histogram) arguments() histogramArguments {
	return histogramArguments{TileBits: h.tileBits, FirstTotal: h.firstTotal(), Counts: h.counts}
}

// scan replaces each count by the sum of those before it.
func (d *Device) scan(h *histogram) {
	scanCounts{
		Threads: h.tiles * layout.BlockThreads, TileBits: h.tileBits, FirstTotal: h.firstTotal(), Totals: h.counts,
		Counts: h.counts,
	}.run(d)
}
