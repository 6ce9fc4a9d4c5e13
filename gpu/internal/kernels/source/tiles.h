// What the per-atom kernels in styles/ share. Their sums keep the order that peratom.TileAtoms describes.
#include "common.h"

enum { tileRow = blockThreads + 1 }; // the odd length spreads rows over the banks

// A histogram's bins are integers until it is folded, so that the order of its additions cannot matter.
HELPER void countIn(GLOBAL double *partials, Count bin) { atomicAddWord((GLOBAL Word *)partials + bin, 1); }

HELPER double emptyTotal(bool isSum) { return isSum ? 0 : -(double)INFINITY; }

HELPER double joined(double total, double value, bool isSum) {
  return isSum ? total + value : value > total ? value : total;
}

// Stores the totals of a tile, which has a row for each: the block's first threads each join one.
// Every thread must call it.
HELPER void sumTile(Count owned, LOCAL const double *tile, int width, int sums, ARRAY(double) partials) {
  syncBlock();
  const int value = placeInBlock();
  if (value >= width || owned == 0) return;
  double total = emptyTotal(value < sums);
#pragma unroll 4
  for (int k = 0; k < blockThreads; k++) total = joined(total, tile[value * tileRow + k], value < sums);
  partials[blockIndex() * width + value] = total;
}
