// Finding an atom's neighbours for a generated kernel, among slots that have just been put into cells.
#pragma once
#include "cells.cuh"

// peratom.Neighbor in Go.
struct Neighbor {
  int Slot, Type;
  unsigned long long Mask;
  double R2;
};

#define NEAR_ARGUMENTS                                                                                                 \
  double radius2, Count types, Array<const double> reach2, Array<const Cells> grid, Array<const int> starts,           \
      Array<const int> slots
#define NEAR_PARAMETERS radius2, types, reach2, grid, starts, slots

template <class Visit>
HELPER void eachNeighbor(Count i, NEAR_ARGUMENTS, Array<const Vec> x, Array<const int> type, Array<const unsigned> mask,
                         Visit visit) {
  const Vec own = x[i];
  const Cells &cells = grid[0];
  const int stencil = cells.stencil[0], side = 2 * stencil + 1;
#pragma unroll 1
  for (int place = 0; place < side * side * side; place++) {
    int cell = 0;
    for (int axis = 2, rest = place; axis >= 0; axis--, rest /= side) {
      const int n = cells.count[axis];
      cell = cell * n + (cellIndex(cells, axis, own) + rest % side - stencil + n) % n;
    }
#pragma unroll 1
    for (int k = starts[cell]; k < starts[cell + 1]; k++) {
      const int j = slots[k];
      const double dx = own.at[0] - x[j].at[0], dy = own.at[1] - x[j].at[1], dz = own.at[2] - x[j].at[2],
                   r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < radius2 && r2 <= reach2[type[i] * types + type[j]] && j != i) visit(Neighbor{j, type[j], mask[j], r2});
    }
  }
}
