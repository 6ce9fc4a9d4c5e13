// Walking the lists. An atom has 2^laneBits adjacent threads, its lanes, which take its batches in
// turn. Thread t's batch k is batches[k * stride + t], so that adjacent threads read adjacent words.
#pragma once
#include "types.cuh"

#define LIST_ARGUMENTS(P)                                                                                              \
  Count laneBits, Count stride, Array<const int> batchCounts, Array<const Batch> batches,                              \
      Array<const P::Position> positions
#define LIST_PARAMETERS laneBits, stride, batchCounts, batches, positions

HELPER int laneOf(Count laneBits) { return threadIdx.x & ((1 << laneBits) - 1); }

template <class Real> struct Pair {
  int slot, type;
  Real x, y, z, r2; // from the neighbour, in quanta
  bool padding;
};

// Visits this lane's share of atom i's pairs. A batch's positions and the next batch are all under way at once.
template <class P, class Visit>
HELPER void eachPair(Count i, const typename P::Position &own, LIST_ARGUMENTS(typename P), Visit visit) {
  int remaining = (batchCounts[i] - laneOf(laneBits) + (1 << laneBits) - 1) >> laneBits;
  if (remaining == 0) return;
  const Batch *at = batches + threadIndex();
  Batch batch = *at;
#pragma unroll 1
  for (; remaining > 0; remaining--) {
    typename P::Position others[batchSlots];
#pragma unroll
    for (int k = 0; k < batchSlots; k++) others[k] = positions[batch.slot[k]];
    at += remaining > 1 ? stride : 0;
    const Batch next = *at;
#pragma unroll
    for (int k = 0; k < batchSlots; k++) {
      const auto x = P::minus(own.x, others[k].x), y = P::minus(own.y, others[k].y), z = P::minus(own.z, others[k].z);
      visit(Pair<typename P::Real>{batch.slot[k], others[k].type, x, y, z, fma(z, z, fma(y, y, x * x)),
                                   batch.slot[k] == int(i)});
    }
    batch = next;
  }
}

// Gives each of an atom's lanes the sums over all of them, in a fixed order.
template <class Real, int n> HELPER void sumLanes(Real (&values)[n], Count laneBits) {
#pragma unroll 1
  for (int distance = 1; distance < 1 << laneBits; distance *= 2) {
#pragma unroll
    for (int c = 0; c < n; c++) values[c] += __shfl_xor_sync(wholeWarp, values[c], distance);
  }
}
