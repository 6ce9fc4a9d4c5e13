package gpudevice

import (
	"math/bits"

	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// listState is laid out as the kernels' pairs.h describes.
type listState struct {
	forcedLanes          int // 0 leaves the choice to lanes
	laneBits, stride     int
	capacity             int // batches an atom
	batchCounts, batches device.Buffer
	zones                device.Buffer // of each warp's atoms, under Model.Overlap
	listedAt             device.Buffer // none unless displacements are checked
}

// lanes returns the threads for each atom.
func (d *Device) lanes() int {
	if d.forcedLanes != 0 {
		return d.forcedLanes
	}
	lanes := 1
	for d.owned*lanes < d.properties.FillingThreads && lanes < device.MaxThreadsPerAtom {
		lanes *= 2
	}
	return lanes
}

func (d *Device) lists() listArguments {
	return listArguments{
		LaneBits: d.laneBits, Stride: d.stride, BatchCounts: d.batchCounts, Batches: d.batches, Positions: d.positions,
	}
}

func (d *Device) BuildLists(atoms *device.Atoms) {
	d.count(atoms)
	x, types, slots := atoms.Get(md.X), atoms.Get(md.Type), d.owned+d.ghosts
	if d.model.Check {
		d.resize(&d.listedAt, d.owned*atom.Width(md.X))
	} else {
		d.Free(d.listedAt)
		d.listedAt = none
	}
	d.bin(slots, x, none, none)
	candidates := d.resize(&d.records, bytesOf[layout.Candidate](slots))
	sortCandidates{
		N: slots, Owned: d.owned, binArguments: d.binned(), Model: d.modelBuffer, X: x, Type: types,
		Candidates: candidates, Positions: d.positions, ListedAt: d.listedAt,
	}.run(d)

	lanes := d.lanes()
	d.laneBits, d.stride = bits.TrailingZeros(uint(lanes)), d.wholeWarps(d.owned*lanes)
	d.resize(&d.batchCounts, 4*d.owned)
	var zones device.Buffer
	if d.model.Overlap {
		zones = d.resize(&d.zones, 4*d.warps(d.owned))
	}
	for {
		d.resize(&d.batches, bytesOf[layout.Batch](d.stride*divideUp(d.capacity, lanes)))
		search := searchArguments{
			Model: d.modelBuffer, Starts: d.starts.counts, Candidates: candidates, X: x, Type: types, Reach2: d.reach2,
			LaneBits: d.laneBits, Stride: d.stride, Capacity: d.capacity, Batches: d.batches,
		}
		buildLists{
			Owned: d.owned, Species: d.species, Grid: d.grid, searchArguments: search, BatchCounts: d.batchCounts,
			Counters: d.counters, FirstRemote: d.owned + d.local, Zones: zones,
		}.run(d)
		longest := int(d.readCounters(d.counters)[layout.LongestListCounter])
		if longest <= d.capacity {
			return
		}
		d.capacity = longest + longest/5 + 1
	}
}
