// Folding what the per-atom kernels have summed or counted.
#include "tiles.h"

KERNEL(countsToReals)(Count bins, ARRAY(const Word) from, ARRAY(double) to) {
  const Count t = threadIndex();
  if (t < bins) to[t] = (double)from[t];
}

// Joins each value's many parts, a tile of them at a time.
KERNEL(foldTiles)(Count threads, Count many, Count width, Count sums, ARRAY(const double) from, ARRAY(double) to) {
  const Count t = threadIndex(), value = t % width, first = t / width * blockThreads;
  if (t >= threads) return;
  double total = emptyTotal(value < sums);
  const int parts = min(many - first, (Count)blockThreads);
#pragma unroll 4
  for (int k = 0; k < parts; k++) total = joined(total, from[(first + k) * width + value], value < sums);
  to[t] = total;
}

// See peratom.BinSums. unit is that of a bin's first word.
KERNEL(binSumsToReals)(Count bins, double unit, ARRAY(const Count) from, ARRAY(double) to) {
  const Count bin = threadIndex();
  if (bin >= bins) return;
  double sum = 0;
  for (int k = 0; k < binSumWords - 1; k++, unit *= 4294967296.0) sum += (double)from[bin * binSumWords + k] * unit;
  to[bin] = from[(bin + 1) * binSumWords - 1] != 0 ? (double)NAN : sum;
}
