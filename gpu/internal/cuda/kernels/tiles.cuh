// What the generated kernels share. Their sums keep the order that peratom.TileAtoms describes.
#pragma once
#include "types.cuh"

constexpr int tileAtoms = blockThreads;

using TileRow = double[tileAtoms + 1]; // the odd length spreads rows over the banks

struct Stack {
  double at[8];
};

HELPER Word bitsOf(double value) { return __double_as_longlong(value); }
HELPER double fromBits(Word bits) { return __longlong_as_double(bits); }

// A histogram's bins are integers until it is folded, so that the order of its additions cannot matter.
HELPER void countIn(double *partials, Count bin) { atomicAdd(reinterpret_cast<Word *>(partials) + bin, Word(1)); }

KERNEL(countsToReals, Count bins, Array<const Word> from, Array<double> to) {
  const Count t = threadIndex();
  if (t < bins) to[t] = double(from[t]);
}

// Joins n values, one after another.
HELPER double join(const double *values, int n, Count stride, bool isSum) {
  double total = isSum ? 0 : -INFINITY;
#pragma unroll 4
  for (int k = 0; k < n; k++) {
    const double value = values[k * stride];
    total = isSum ? total + value : value > total ? value : total;
  }
  return total;
}

// Stores a block's totals: its first threads each join one. Every thread must call it.
template <int width>
HELPER void sumTile(const double (&own)[width], int sums, TileRow (&tile)[width], Array<double> partials) {
  for (int value = 0; value < width; value++) tile[value][threadIdx.x] = own[value];
  __syncthreads();
  if (threadIdx.x < width)
    partials[Count(blockIdx.x) * width + threadIdx.x] = join(tile[threadIdx.x], tileAtoms, 1, threadIdx.x < sums);
}

// Joins each value's many parts, a tile of them at a time.
KERNEL(foldTiles, Count threads, Count many, Count width, Count sums, Array<const double> from, Array<double> to) {
  const Count t = threadIndex(), value = t % width, first = t / width * tileAtoms;
  if (t < threads) to[t] = join(from + first * width + value, min(many - first, Count(tileAtoms)), width, value < sums);
}
