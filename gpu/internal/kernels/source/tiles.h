// What the per-atom kernels in styles/ share. Their sums keep the order that peratom.TileAtoms describes.
#include "common.h"

enum { tileRow = blockThreads + 1 }; // the odd length spreads rows over the banks

// A histogram's bins are integers until it is folded, so that the order of its additions cannot matter.
HELPER void countIn(GLOBAL double *partials, Count bin) { atomicAddWord((GLOBAL Word *)partials + bin, 1); }

// See peratom.BinSums.
HELPER void addIn(GLOBAL double *partials, Count bin, double value) {
  GLOBAL Word *words = (GLOBAL Word *)partials + bin * binSumWords;
  const Word bits = bitsOf(value), leading = (Word)1 << 52, digit = 0xffffffff;
  const int exact = (int)(bits >> 52 & 0x7ff) - 1075 - binSumUnit, place = max(exact, 0);
  const Word whole = ((bits & (leading - 1)) | leading) >> min(place - exact, 63);
  const int first = place / 32, shift = place % 32;
  if (first + 3 >= binSumWords) {
    atomicAddWord(words + binSumWords - 1, 1);
    return;
  }
  const Word parts[3] = {whole << shift & digit, whole >> (32 - shift) & digit, whole >> 32 >> (32 - shift)};
#pragma unroll
  for (int k = 0; k < 3; k++)
    if (parts[k] != 0) atomicAddWord(words + first + k, value < 0 ? -parts[k] : parts[k]);
}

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
