// Binning atoms into cells: count, scan and fill.
#include "cells.h"

// A null model keeps the atoms outside the sub-domain, which are then ghosts.
KERNEL(countCells)(Count n, ARRAY(const Cells) grid, ARRAY(const Model) model, ARRAY(const Vec) x, ARRAY(Bin) bins,
                   HISTOGRAM_ARGUMENTS) {
  SCRATCH(int, scratch, 1);
  const Count i = threadIndex();
  Bin bin = {-1, 0};
  if (i < n) {
    const Vec position = x[i];
    if (!model || inside(&model->subdomain, position)) {
      const Count row = cellIndex(grid, 2, position.at[2]) * grid->count[1] + cellIndex(grid, 1, position.at[1]);
      bin.cell = row * grid->count[0] + cellIndex(grid, 0, position.at[0]);
      bin.arrival = atomicAddInt(&counts[bin.cell], 1);
    }
    bins[i] = bin;
  }
  countKeys(counts + firstTotal, bin.cell >> tileBits, scratch); // adjacent atoms mostly share a tile
}

// Adds up a value over the block. Every thread must call it.
HELPER Prefix sumBlock(int value, LOCAL int *warpTotals, LOCAL int *scratch) {
  const int through = sumThroughWarp(value, scratch), ownWarp = (unsigned)placeInBlock() / warpThreads;
  if (placeInWarp() == warpThreads - 1) warpTotals[ownWarp] = through;
  syncBlock();
  Prefix sum = {through - value, 0};
  for (int warp = 0; warp < blockThreads / warpThreads; warp++) {
    if (warp < ownWarp) sum.before += warpTotals[warp];
    sum.all += warpTotals[warp];
  }
  syncBlock(); // the next call overwrites the totals
  return sum;
}

typedef struct ALIGNED(16) {
  int a, b, c, d;
} Four;

// Replaces each count by the sum of those before it. A block takes a tile, and a thread four counts at a time.
// The histogram comes twice: for its totals, and for its counts.
KERNEL(scanCounts)(Count threads, Count tileBits, Count firstTotal, ARRAY(const int) totals, ARRAY(Four) counts) {
  SHARED int warpTotals[blockThreads / warpThreads];
  SCRATCH(int, scratch, 1);
  int share = 0;
  for (int tile = placeInBlock(); tile < blockIndex(); tile += blockThreads) share += totals[firstTotal + tile];
  int total = sumBlock(share, warpTotals, scratch).all;

  const Count fours = threads == 0 ? 0 : (Count)1 << (tileBits - 2);
  for (Count first = blockIndex() * fours; first < (blockIndex() + 1) * fours; first += blockThreads) {
    const Four own = counts[first + placeInBlock()];
    const Prefix sum = sumBlock(own.a + own.b + own.c + own.d, warpTotals, scratch);
    const int a = total + sum.before, b = a + own.a, c = b + own.b;
    counts[first + placeInBlock()] = MAKE(Four){a, b, c, c + own.c};
    total += sum.all;
  }
}

// A cell is ordered by id or, with null ids, by slot.
KERNEL(fillCells)(Count n, ARRAY(const Bin) bins, ARRAY(const int) starts, ARRAY(const int) id, ARRAY(int) keys) {
  const Count i = threadIndex();
  if (i < n && bins[i].cell >= 0) keys[starts[bins[i].cell] + bins[i].arrival] = id ? id[i] : (int)i;
}
