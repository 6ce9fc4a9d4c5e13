// Listing each atom's neighbours.
#include "cells.cuh"

// Candidate is an atom in one load. Its rough position settles all but the closest calls.
struct alignas(16) Candidate {
  float x, y, z;
  int slot;
};

HELPER Candidate candidate(const Model &model, const Vec &x, Count slot) {
  const Vec &origin = model.subdomain.lo;
  return {float(x.at[0] - origin.at[0]), float(x.at[1] - origin.at[1]), float(x.at[2] - origin.at[2]), int(slot)};
}

// This also shows the pair kernels, and the displacement check, where the owned atoms are.
#define SORT_CANDIDATES(P)                                                                                             \
  KERNEL(sortCandidates##P, Count n, Count owned, BIN_ARGUMENTS, Array<const Model> model, Array<const Vec> x,         \
         Array<const int> type, Array<Candidate> candidates, Array<P::Position> positions, Array<Vec> listedAt) {      \
    const Count i = threadIndex();                                                                                     \
    if (i >= n) return;                                                                                                \
    const Vec position = x[i];                                                                                         \
    candidates[sortedPlace(i, bins, starts, keys)] = candidate(model[0], position, i);                                 \
    if (i >= owned) return;                                                                                            \
    positions[i] = P::place(model[0], position, type[i]);                                                              \
    if (listedAt) listedAt[i] = position;                                                                              \
  }
FOR_EACH_PRECISION(SORT_CANDIDATES)

// Close calls are made in float64 in both precisions, so that a list is exact. An atom with more
// batches than capacity reports its count, and the host builds again. pairs.cuh has the layout.
KERNEL(buildLists, Count owned, Array<const Model> model, Array<const Species> species, Array<const Cells> grid,
       Array<const int> starts, Array<const Candidate> candidates, Array<const Vec> x, Array<const int> type,
       Array<const double> reach2, Count laneBits, Count stride, Count capacity, Array<int> batchCounts,
       Array<Batch> batches, Array<Counters> counters, Count firstRemote, Array<int> zones) {
  const Count i = threadIndex();
  if (i >= owned) return;
  const Vec exact = x[i];
  const Candidate own = candidate(model[0], exact, i);
  const float surelyListed2 = species[type[i]].surelyListed2, surelyUnlisted2 = species[type[i]].surelyUnlisted2;

  auto withinReach = [&](int j) {
    const double dx = exact.at[0] - x[j].at[0], dy = exact.at[1] - x[j].at[1], dz = exact.at[2] - x[j].at[2];
    return fma(dz, dz, fma(dy, dy, dx * dx)) <= reach2[type[i] * model[0].types + type[j]];
  };
  Batch batch = {};
  unsigned listed = 0;
  int highest = 0;
  auto add = [&](int slot) {
    highest = max(highest, slot);
    batch = {{batch.slot[1], batch.slot[2], batch.slot[3], slot}};
    const unsigned n = listed++ / batchSlots, row = n >> laneBits;
    if (listed % batchSlots == 0 && n < capacity)
      batches[row * stride + (i << laneBits) + (n - (row << laneBits))] = batch;
  };
  auto search = [&](int firstCell, int endCell) {
#pragma unroll 1
    for (int k = starts[firstCell], end = starts[endCell]; k < end; k++) {
      const Candidate other = candidates[k];
      const float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z,
                  r2 = fma(dz, dz, fma(dy, dy, dx * dx));
      if (r2 > surelyUnlisted2 || other.slot == own.slot) continue;
      if (r2 < surelyListed2 || withinReach(other.slot)) add(other.slot);
    }
  };

  const Cells &cells = grid[0];
  const int nx = cells.count[0], ny = cells.count[1], nz = cells.count[2], s = cells.stencil[0];
  const int cx = cellIndex(cells, 0, exact), cy = cellIndex(cells, 1, exact), cz = cellIndex(cells, 2, exact);
  for (int z = cz - s; z <= cz + s; z++) {
    for (int y = cy - s; y <= cy + s; y++) {
      const int row = ((z + nz) % nz * ny + (y + ny) % ny) * nx, first = cx - s, end = cx + s + 1;
      if (first < 0) search(row + first + nx, row + nx);
      search(row + max(first, 0), row + min(end, nx));
      if (end > nx) search(row, row + end - nx);
    }
  }
#pragma unroll 1
  while (listed % batchSlots != 0) add(own.slot);
  batchCounts[i] = listed / batchSlots;
  if (zones) { // a warp's atoms share one, so that no warp runs twice
    const bool borders = __ballot_sync(wholeWarp, highest >= firstRemote);
    if (placeInWarp() == 0) zones[i / warpThreads] = borders ? Border : Interior;
  }
  if (listed / batchSlots > capacity) atomicMax(&counters->longestList, int(listed / batchSlots));
}
