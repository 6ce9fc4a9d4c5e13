// Binning atoms into cells: count, scan, fill, and then each atom can find its place.
#pragma once
#include "scan.cuh"

// device.Cells in Go. Indexes wrap around, so distant places may share a cell.
struct Cells {
  Vec origin, perUnit;
  Count count[3], stencil[3];
};

HELPER int cellIndex(const Cells &cells, int axis, const Vec &x) {
  const int index = int((x.at[axis] - cells.origin.at[axis]) * cells.perUnit.at[axis]);
  return index < 0 ? 0 : index % int(cells.count[axis]);
}

struct alignas(8) Bin {
  int cell;    // -1 for an atom that has left the sub-domain
  int arrival; // its turn in the cell, which varies from run to run
};

// A null model keeps the atoms outside the sub-domain, which are then ghosts.
KERNEL(countCells, Count n, Array<const Cells> grid, Array<const Model> model, Array<const Vec> x, Array<Bin> bins,
       HISTOGRAM_ARGUMENTS) {
  const Count i = threadIndex();
  if (i >= n) return;
  const Vec position = x[i];
  const Cells &cells = grid[0];
  Bin bin = {-1, 0};
  if (!model || inside(model[0].subdomain, position)) {
    bin.cell = (cellIndex(cells, 2, position) * cells.count[1] + cellIndex(cells, 1, position)) * cells.count[0] +
               cellIndex(cells, 0, position);
    bin.arrival = atomicAdd(&counts[bin.cell], 1);
  }
  bins[i] = bin;
  // A warp's atoms mostly share a tile, so one of them adds for all.
  const int tile = bin.cell >> tileBits;
  const unsigned sharers = __match_any_sync(wholeWarp, tile);
  if (tile >= 0 && before(sharers) == 0) atomicAdd(&tileTotals[tile], __popc(sharers));
}

// A cell is ordered by id or, with null ids, by slot.
KERNEL(fillCells, Count n, Array<const Bin> bins, Array<const int> starts, Array<const int> id, Array<int> keys) {
  const Count i = threadIndex();
  if (i < n && bins[i].cell >= 0) keys[starts[bins[i].cell] + bins[i].arrival] = id ? id[i] : int(i);
}

#define BIN_ARGUMENTS Array<const Bin> bins, Array<const int> starts, Array<const int> keys

// Returns where an atom comes, in the order of cells and then of keys.
HELPER int sortedPlace(Count i, BIN_ARGUMENTS) {
  const Bin bin = bins[i];
  const int first = starts[bin.cell], end = starts[bin.cell + 1], key = keys[first + bin.arrival];
  int place = first;
  for (int k = first; k < end; k++) place += keys[k] < key;
  return place;
}
