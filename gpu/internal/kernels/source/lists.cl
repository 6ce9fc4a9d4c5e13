// Listing each atom's neighbours. pairs.h has the lists' layout.
// Variants: Mixed|Double
#include "cells.h"
#include "position.h"

HELPER Candidate candidateOf(GLOBAL const Model *model, Vec x, Count slot) {
  const Vec lo = model->subdomain.lo;
  return MAKE(Candidate){(float)(x.at[0] - lo.at[0]), (float)(x.at[1] - lo.at[1]), (float)(x.at[2] - lo.at[2]),
                         (int)slot};
}

// This also shows the pair kernels, and the displacement check, where the owned atoms are.
KERNEL(sortCandidates)(Count n, Count owned, BIN_ARGUMENTS, ARRAY(const Model) model, ARRAY(const Vec) x,
                       ARRAY(const int) type, ARRAY(Candidate) candidates, ARRAY(Position) positions,
                       ARRAY(Vec) listedAt) {
  const Count i = threadIndex();
  if (i >= n) return;
  const Vec position = x[i];
  candidates[sortedPlace(i, bins, starts, keys)] = candidateOf(model, position, i);
  if (i >= owned) return;
  positions[i] = positionOf(model, position, type[i]);
  if (listedAt) listedAt[i] = position;
}

#define SEARCH_ARGUMENTS                                                                                               \
  ARRAY(const Model) model, ARRAY(const int) starts, ARRAY(const Candidate) candidates, ARRAY(const Vec) x,            \
      ARRAY(const int) type, ARRAY(const double) reach2, Count laneBits, Count stride, Count capacity,                 \
      ARRAY(Batch) batches
#define SEARCH_PARAMETERS model, starts, candidates, x, type, reach2, laneBits, stride, capacity, batches

// List is one atom's, as it grows.
typedef struct {
  Count atom;
  Vec exact;
  Candidate rough;
  float surelyListed2, surelyUnlisted2;
  Batch batch;
  unsigned listed;
  int highest;
} List;

HELPER void append(List *list, int slot, SEARCH_ARGUMENTS) {
  list->highest = max(list->highest, slot);
  list->batch = MAKE(Batch){{list->batch.slot[1], list->batch.slot[2], list->batch.slot[3], slot}};
  const unsigned n = list->listed++ / batchSlots, row = n >> laneBits;
  if (list->listed % batchSlots == 0 && n < capacity)
    batches[row * stride + (list->atom << laneBits) + (n - (row << laneBits))] = list->batch;
}

// Close calls are made in float64 in both precisions, so that a list is exact.
HELPER bool withinReach(const List *list, int j, SEARCH_ARGUMENTS) {
  const Vec own = list->exact;
  const double dx = own.at[0] - x[j].at[0], dy = own.at[1] - x[j].at[1], dz = own.at[2] - x[j].at[2];
  return fma(dz, dz, fma(dy, dy, dx * dx)) <= reach2[type[list->atom] * model->types + type[j]];
}

HELPER void searchCells(List *list, int firstCell, int endCell, SEARCH_ARGUMENTS) {
#pragma unroll 1
  for (int k = starts[firstCell], end = starts[endCell]; k < end; k++) {
    const Candidate own = list->rough, other = candidates[k];
    const float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z,
                r2 = fma(dz, dz, fma(dy, dy, dx * dx));
    if (r2 > list->surelyUnlisted2 || other.slot == own.slot) continue;
    if (r2 < list->surelyListed2 || withinReach(list, other.slot, SEARCH_PARAMETERS))
      append(list, other.slot, SEARCH_PARAMETERS);
  }
}

HELPER List listOf(Count i, GLOBAL const Species *own, GLOBAL const Cells *grid, SEARCH_ARGUMENTS) {
  const Vec exact = x[i];
  List list = {i, exact, candidateOf(model, exact, i), own->surelyListed2, own->surelyUnlisted2, {{0}}, 0, 0};
  const int nx = grid->count[0], ny = grid->count[1], nz = grid->count[2], s = grid->stencil[0];
  const int cx = cellIndex(grid, 0, exact.at[0]), cy = cellIndex(grid, 1, exact.at[1]),
            cz = cellIndex(grid, 2, exact.at[2]);
  for (int z = cz - s; z <= cz + s; z++) {
    for (int y = cy - s; y <= cy + s; y++) {
      const int row = ((z + nz) % nz * ny + (y + ny) % ny) * nx, first = cx - s, end = cx + s + 1;
      if (first < 0) searchCells(&list, row + first + nx, row + nx, SEARCH_PARAMETERS);
      searchCells(&list, row + max(first, 0), row + min(end, nx), SEARCH_PARAMETERS);
      if (end > nx) searchCells(&list, row, row + end - nx, SEARCH_PARAMETERS);
    }
  }
#pragma unroll 1
  while (list.listed % batchSlots != 0) append(&list, (int)i, SEARCH_PARAMETERS);
  return list;
}

// An atom with more batches than capacity reports its count, and the host builds again.
KERNEL(buildLists)(Count owned, ARRAY(const Species) species, ARRAY(const Cells) grid, SEARCH_ARGUMENTS,
                   ARRAY(int) batchCounts, ARRAY(int) counters, Count firstRemote, ARRAY(int) zones) {
  SCRATCH(int, scratch, 1);
  const Count i = threadIndex();
  bool borders = false;
  if (i < owned) {
    const List list = listOf(i, &species[type[i]], grid, SEARCH_PARAMETERS);
    const int count = list.listed / batchSlots;
    batchCounts[i] = count;
    if (count > capacity) atomicMaxInt(&counters[longestListCounter], count);
    borders = list.highest >= firstRemote;
  }
  // A warp's atoms share a zone, so that no warp runs twice.
  const Prefix bordering = countVotes(borders, scratch);
  if (zones && i < owned && placeInWarp() == 0) zones[i / warpThreads] = bordering.all > 0 ? border : interior;
}
