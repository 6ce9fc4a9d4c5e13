// Finding an atom's neighbours for a per-atom kernel, among slots that have just been put into cells.
#include "cells.h"

#define NEAR_ARGUMENTS                                                                                                 \
  double radius2, Count types, ARRAY(const double) reach2, ARRAY(const Cells) grid, ARRAY(const int) starts,           \
      ARRAY(const int) slots
#define NEAR_PARAMETERS radius2, types, reach2, grid, starts, slots

// Search is the next cell of the stencil, and what is left of the one before. It starts from zeros.
typedef struct {
  int place, next, end;
} Search;

// Finds one more of atom i's neighbours, and reports whether there was one.
HELPER bool nextNeighbor(Search *search, Neighbor *found, Count i, NEAR_ARGUMENTS, ARRAY(const Vec) x,
                         ARRAY(const int) type, ARRAY(const unsigned) mask) {
  const Vec own = x[i];
  const int stencil = grid->stencil[0], side = 2 * stencil + 1;
#pragma unroll 1
  for (;;) {
    if (search->next < search->end) {
      const int j = slots[search->next++];
      const double dx = own.at[0] - x[j].at[0], dy = own.at[1] - x[j].at[1], dz = own.at[2] - x[j].at[2],
                   r2 = dx * dx + dy * dy + dz * dz;
      if (!(r2 < radius2 && r2 <= reach2[type[i] * types + type[j]] && j != i)) continue;
      *found = MAKE(Neighbor){j, type[j], mask[j], r2};
      return true;
    }
    if (search->place == side * side * side) return false;
    int cell = 0, rest = search->place++;
#pragma unroll
    for (int axis = 2; axis >= 0; axis--) {
      const int n = grid->count[axis];
      cell = cell * n + (cellIndex(grid, axis, own.at[axis]) + rest % side - stencil + n) % n;
      rest /= side;
    }
    search->next = starts[cell], search->end = starts[cell + 1];
  }
}
