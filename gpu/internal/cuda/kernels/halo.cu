// Choosing ghosts, and packing their values.
#include "types.cuh"

struct Region {
  Box box;
  Vec shift;
};

struct Ghost {
  int source, region;
};

// Sorted atoms are taken in stretches, and a region skips those that its box misses.
KERNEL(boundStretches, Count stretches, Count stretch, Count owned, Array<const Vec> x, Array<Box> bounds) {
  const Count s = threadIndex();
  if (s >= stretches) return;
  Box box = {x[s * stretch], x[s * stretch]};
  for (Count i = s * stretch; i < owned && i < (s + 1) * stretch; i++) {
    for (int axis = 0; axis < 3; axis++) {
      box.lo.at[axis] = fmin(box.lo.at[axis], x[i].at[axis]);
      box.hi.at[axis] = fmax(box.hi.at[axis], x[i].at[axis]);
    }
  }
  bounds[s] = box;
}

// One thread for each region and stretch. With null ghosts it counts; else it lists, from the scanned counts.
KERNEL(selectGhosts, Count threads, Count stretches, Count stretch, Count owned, Array<const Region> regions,
       Array<const Box> bounds, Array<const Vec> x, Array<int> counts, Array<Ghost> ghosts) {
  const Count t = threadIndex(), region = t / stretches, s = t % stretches;
  if (t >= threads) return;
  const Box box = regions[region].box;
  bool overlaps = true;
  for (int axis = 0; axis < 3; axis++) {
    overlaps = overlaps && box.lo.at[axis] <= bounds[s].hi.at[axis] && bounds[s].lo.at[axis] <= box.hi.at[axis];
  }
  int next = ghosts ? counts[t] : 0;
  for (Count i = s * stretch; overlaps && i < owned && i < (s + 1) * stretch; i++) {
    if (!inside(box, x[i])) continue;
    if (ghosts) ghosts[next] = {int(i), int(region)};
    next++;
  }
  if (!ghosts) counts[t] = next;
}

KERNEL(pickEvery, Count n, Count step, Array<const int> from, Array<int> to) {
  if (const Count k = threadIndex(); k < n) to[k] = from[k * step];
}

// The first `local` ghosts go straight to their slots, after the owned atoms.
#define PACK_KERNEL(name, T)                                                                                           \
  KERNEL(name, Count n, Count local, Count owned, Array<const Ghost> ghosts, Array<T> values, Array<T> packed) {       \
    const Count k = threadIndex();                                                                                     \
    if (k >= n) return;                                                                                                \
    (k < local ? values[owned + k] : packed[k - local]) = values[ghosts[k].source];                                    \
  }
PACK_KERNEL(packTypes, int)
PACK_KERNEL(packEmbedding, double)

#define HALO_KERNELS(P)                                                                                                \
  KERNEL(packPositions##P, Count n, Count local, Count owned, Array<const Ghost> ghosts, Array<Vec> x,                 \
         Array<Vec> packed, Array<const Region> regions, Array<const Model> model, Array<const int> type,              \
         Array<P::Position> positions) {                                                                               \
    const Count k = threadIndex();                                                                                     \
    if (k >= n) return;                                                                                                \
    const Ghost ghost = ghosts[k];                                                                                     \
    Vec shifted = x[ghost.source];                                                                                     \
    for (int axis = 0; axis < 3; axis++) shifted.at[axis] += regions[ghost.region].shift.at[axis];                     \
    (k < local ? x[owned + k] : packed[k - local]) = shifted;                                                          \
    if (k < local) positions[owned + k] = P::place(model[0], shifted, type[ghost.source]);                             \
  }                                                                                                                    \
  KERNEL(placeAtoms##P, Count n, Count first, Array<const Model> model, Array<const Vec> x, Array<const int> type,     \
         Array<P::Position> positions) {                                                                               \
    if (const Count i = first + threadIndex(); i < first + n) positions[i] = P::place(model[0], x[i], type[i]);        \
  }
FOR_EACH_PRECISION(HALO_KERNELS)
