// Choosing ghosts, and packing their values.
#include "scan.cuh"

struct Region {
  Box box;
  Vec periods;
};

struct Ghost {
  int source, region;
};

// Each region has a count for each warp. With null ghosts this counts; else it lists, from the scanned counts.
KERNEL(selectGhosts, Count owned, Count regionCount, Array<const Region> regions, Array<const Vec> x,
       HISTOGRAM_ARGUMENTS, Array<Counters> counters, Array<Ghost> ghosts) {
  const Count i = threadIndex(), warps = (owned + warpThreads - 1) / warpThreads;
  if (i >= owned) return;
  const Vec position = x[i];
#pragma unroll 1
  for (int region = 0; region < regionCount; region++) {
    const bool chosen = inside(regions[region].box, position);
    const unsigned votes = __ballot_sync(wholeWarp, chosen);
    const Count key = region * warps + i / warpThreads;
    if (chosen && ghosts) {
      ghosts[counts[key] + before(votes)] = {int(i), region};
    } else if (chosen && before(votes) == 0) {
      counts[key] = __popc(votes);
      atomicAdd(&tileTotals[key >> tileBits], __popc(votes));
      atomicAdd(counters->ghosts + region, __popc(votes));
    }
  }
}

// The first `local` ghosts go straight to their slots, after the owned atoms.
#define PACK_KERNEL(What, T)                                                                                           \
  KERNEL(pack##What, Count n, Count local, Count owned, Array<const Ghost> ghosts, Array<T> values, Array<T> packed) { \
    const Count k = threadIndex();                                                                                     \
    if (k >= n) return;                                                                                                \
    (k < local ? values[owned + k] : packed[k - local]) = values[ghosts[k].source];                                    \
  }
PACK_KERNEL(Types, int)
PACK_KERNEL(Embedding, double)

// Adds what bonds did to some ghosts to their owners. A thread takes one word.
KERNEL(returnReactions, Count threads, Count words, Count first, Array<const Ghost> ghosts, Array<const Word> rows,
       Array<Word> reactions) {
  const Count t = threadIndex();
  if (t < threads) atomicAdd(&reactions[ghosts[first + t / words].source * words + t % words], rows[t]);
}

#define HALO_KERNELS(P)                                                                                                \
  KERNEL(packPositions##P, Count n, Count local, Count owned, Array<const Ghost> ghosts, Array<Vec> x,                 \
         Array<Vec> packed, Array<const Region> regions, Array<const Model> model, Array<const int> type,              \
         Array<P::Position> positions, double edgeX, double edgeY, double edgeZ) {                                     \
    const Count k = threadIndex();                                                                                     \
    if (k >= n) return;                                                                                                \
    const Ghost ghost = ghosts[k];                                                                                     \
    Vec shifted = x[ghost.source];                                                                                     \
    const double edges[3] = {edgeX, edgeY, edgeZ};                                                                     \
    for (int axis = 0; axis < 3; axis++) shifted.at[axis] += regions[ghost.region].periods.at[axis] * edges[axis];     \
    (k < local ? x[owned + k] : packed[k - local]) = shifted;                                                          \
    if (k < local) positions[owned + k] = P::place(model[0], shifted, type[ghost.source]);                             \
  }                                                                                                                    \
  KERNEL(unpackPositions##P, Count n, Count first, Array<const Vec> received, Array<Vec> x, Array<const Model> model,  \
         Array<const int> type, Array<P::Position> positions) {                                                        \
    const Count k = threadIndex();                                                                                     \
    if (k >= n) return;                                                                                                \
    x[first + k] = received[k];                                                                                        \
    positions[first + k] = P::place(model[0], received[k], type[first + k]);                                           \
  }
FOR_EACH_PRECISION(HALO_KERNELS)
