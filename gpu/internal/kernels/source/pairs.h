// Walking the lists. An atom has 2^laneBits adjacent threads, its lanes, which take its batches in
// turn. Thread t's batch k is batches[k * stride + t], so that adjacent threads read adjacent words.
#include "position.h"

// Row is a cubic on one interval of a table.
typedef struct ALIGNED(16) {
  Real c3, c2, c1, c0;
} Row;

#define LIST_ARGUMENTS                                                                                                 \
  Count laneBits, Count stride, ARRAY(const int) batchCounts, ARRAY(const Batch) batches,                              \
      ARRAY(const Position) positions
#define LIST_PARAMETERS laneBits, stride, batchCounts, batches, positions

#define PAIR_ARGUMENTS                                                                                                 \
  LIST_ARGUMENTS, ARRAY(const Term) terms, ARRAY(const Row) rows, ARRAY(const Shape) shape, Count zone,                \
      ARRAY(const int) zones
#define PAIR_PARAMETERS LIST_PARAMETERS, terms, rows, shape, zone, zones

HELPER int laneOf(Count laneBits) { return placeInBlock() & ((1 << laneBits) - 1); }

// Reports whether this thread has an atom in the launch's zone.
HELPER bool hasAtom(Count threads, PAIR_ARGUMENTS) {
  return threadIndex() < threads && (zone == whole || zones[(threadIndex() >> laneBits) / warpThreads] == zone);
}

// Walk goes through one lane's share of an atom's pairs. A batch's positions and the next batch are all under way
// at once.
typedef struct {
  int atom, remaining;
  GLOBAL const Batch *at;
  Position own, others[batchSlots];
  Batch batch, next;
} Walk;

HELPER void beginWalk(Walk *walk, Count i, LIST_ARGUMENTS) {
  walk->atom = (int)i, walk->own = positions[i];
  walk->remaining = (batchCounts[i] - laneOf(laneBits) + (1 << laneBits) - 1) >> laneBits;
  walk->at = batches + threadIndex();
  if (walk->remaining > 0) walk->next = *walk->at;
}

HELPER bool nextBatch(Walk *walk, LIST_ARGUMENTS) {
  if (walk->remaining <= 0) return false;
  walk->batch = walk->next;
#pragma unroll
  for (int k = 0; k < batchSlots; k++) walk->others[k] = positions[walk->batch.slot[k]];
  walk->at += walk->remaining > 1 ? stride : 0;
  walk->next = *walk->at;
  walk->remaining--;
  return true;
}

typedef struct {
  int slot, type;
  Real x, y, z, r2; // from the neighbour, in quanta
  bool padding;
} Pair;

HELPER Pair pairOf(const Walk *walk, int k) {
  const Position own = walk->own, other = walk->others[k];
  const Real x = minus(own.x, other.x), y = minus(own.y, other.y), z = minus(own.z, other.z);
  const int slot = walk->batch.slot[k];
  return MAKE(Pair){slot, other.type, x, y, z, fma(z, z, fma(y, y, x * x)), slot == walk->atom};
}

// These are macros, since EAM's embedding is in float64 whatever the pairs' precision.
#define ROW_VALUE(row, t) fma(fma(fma((row).c3, t, (row).c2), t, (row).c1), t, (row).c0)
#define ROW_SLOPE(row, t) fma(fma(3 * (row).c3, t, 2 * (row).c2), t, (row).c1)

// Declares the row of EAM's tables that a position falls in, and the fraction t of that row.
#define LOCATE(T, row, t, position, lastRow)                                                                           \
  const int row = (int)fmax(fmin(position, lastRow), (T)0);                                                            \
  const T t = fmin((position) - (T)row, (T)1)
