//go:build cuda

package cuda

import (
	"math/bits"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// listState is laid out as kernels/pairs.cuh describes.
type listState struct {
	forcedLanes          int // 0 leaves the choice to lanes
	laneBits, stride     int
	capacity             int // batches an atom
	batchCounts, batches device.Buffer
	zones                device.Buffer // of each warp's atoms, under Model.Overlap
	listedAt             device.Buffer // nil unless displacements are checked
}

// lanes returns the threads for each atom. LAMMPS-Kokkos found that several help an H100 at
// 16,000 atoms, tie at 32,000 and hurt from 64,000. scripts/gpu-check times every choice.
func (d *Device) lanes() int {
	const enoughThreads = 32_000
	if d.forcedLanes != 0 {
		return d.forcedLanes
	}
	lanes := 1
	for d.owned*lanes < enoughThreads && lanes < device.MaxThreadsPerAtom {
		lanes *= 2
	}
	return lanes
}

func (d *Device) lists() listArguments {
	return listArguments{
		LaneBits: d.laneBits, Stride: d.stride, BatchCounts: d.batchCounts, Batches: d.batches, Positions: d.positions,
	}
}

func (d *Device) BuildLists() {
	const candidateBytes, batchBytes = 16, 16
	atoms := d.declare(device.ListsOp)
	x, types, slots := atoms.Get(md.X), atoms.Get(md.Type), d.owned+d.ghosts
	d.listed = true
	if d.model.Check {
		d.resize(&d.listedAt, d.owned*atom.Width(md.X))
	} else {
		d.Free(d.listedAt)
		d.listedAt = nil
	}
	d.bin(slots, x, nil, nil)
	candidates := d.resize(&d.records, candidateBytes*slots)
	sortCandidates{
		N: slots, Owned: d.owned, binArguments: d.binned(), Model: d.modelBuffer, X: x, Type: types,
		Candidates: candidates, Positions: d.positions, ListedAt: d.listedAt,
	}.run(d)

	lanes := d.lanes()
	d.laneBits, d.stride = bits.TrailingZeros(uint(lanes)), divideUp(d.owned*lanes, warpThreads)*warpThreads
	d.resize(&d.batchCounts, 4*d.owned)
	var zones device.Buffer
	if d.model.Overlap {
		zones = d.resize(&d.zones, 4*divideUp(d.owned, warpThreads))
	}
	for {
		d.resize(&d.batches, batchBytes*d.stride*divideUp(d.capacity, lanes))
		buildLists{
			Owned: d.owned, Model: d.modelBuffer, Species: d.species, Grid: d.grid, Starts: d.starts.counts,
			Candidates: candidates, X: x, Type: types, Reach2: d.reach2, LaneBits: d.laneBits, Stride: d.stride,
			Capacity: d.capacity, BatchCounts: d.batchCounts, Batches: d.batches, Counters: d.counters,
			FirstRemote: d.owned + d.local, Zones: zones,
		}.run(d)
		longest := int(d.readCounters(d.counters)[longestList])
		if longest <= d.capacity {
			return
		}
		d.capacity = longest + longest/5 + 1
	}
}
