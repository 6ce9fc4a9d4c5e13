// How CUDA spells what common.h lists.

typedef long long Count;
typedef unsigned long long Word;

// Naming a number of resident blocks lets ptxas spend registers on overlapping loads.
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(blockThreads, 4) WITH_VARIANT(name)
#define ROOMY_KERNEL(name) extern "C" __global__ void __launch_bounds__(blockThreads, 2) WITH_VARIANT(name)
#define HELPER __device__ __forceinline__
#define ARRAY(T) T *__restrict__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define MAKE(T) T

HELPER int placeInBlock() { return threadIdx.x; }
HELPER Count blockIndex() { return blockIdx.x; }
HELPER Count threadIndex() { return Count(blockIdx.x) * blockDim.x + threadIdx.x; }
HELPER void syncBlock() { __syncthreads(); }

HELPER int atomicAddInt(int *at, int value) { return atomicAdd(at, value); }
HELPER void atomicMaxInt(int *at, int value) { atomicMax(at, value); }
HELPER void atomicSetInt(int *at, int value) { atomicExch(at, value); }
HELPER void atomicAddWord(Word *at, Word value) { atomicAdd(at, value); }

HELPER int toInt(double value) { return int(value); }
HELPER Count toCount(double value) { return Count(value); }
HELPER Word bitsOf(double value) { return __double_as_longlong(value); }
HELPER double fromBits(Word bits) { return __longlong_as_double(bits); }
HELPER unsigned bitsOfFloat(float value) { return __float_as_uint(value); }
HELPER float floatFromBits(unsigned bits) { return __uint_as_float(bits); }

HELPER float reciprocal(float a) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(a));
  return result;
}

// A division would branch to a subroutine. One cubic step takes the first 19 bits to all 53.
HELPER double reciprocal(double a) {
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(a));
  const double error = fma(-a, rough, 1.0);
  return fma(fma(error, error, error), rough, rough);
}

HELPER void sineAndCosineOfHalfTurns(double x, double *sine, double *cosine) { sincospi(x, sine, cosine); }

// A warp exchanges values through its registers, and needs no scratch.
#define SCRATCH(T, name, rows) T *const name = nullptr
constexpr unsigned wholeWarp = ~0u;
enum { idleLanesMayReturn = true }; // they then take no part in an exchange, whatever its mask

HELPER Prefix prefixOf(unsigned threads) {
  return {__popc(threads & ((1u << threadIdx.x % warpThreads) - 1)), __popc(threads)};
}

HELPER Prefix countVotes(bool vote, int *) { return prefixOf(__ballot_sync(wholeWarp, vote)); }

HELPER void countKeys(int *counts, int key, int *) {
  const Prefix sharers = prefixOf(__match_any_sync(wholeWarp, key));
  if (key >= 0 && sharers.before == 0) atomicAdd(&counts[key], sharers.all);
}

HELPER int sumThroughWarp(int value, int *) {
  for (int distance = 1; distance < warpThreads; distance *= 2) {
    const int earlier = __shfl_up_sync(wholeWarp, value, distance);
    if (int(threadIdx.x % warpThreads) >= distance) value += earlier;
  }
  return value;
}

HELPER void sumLanes(Real *values, int n, Count laneBits, Real *) {
#pragma unroll 1
  for (int distance = 1; distance < 1 << laneBits; distance *= 2) {
#pragma unroll
    for (int c = 0; c < n; c++) values[c] += __shfl_xor_sync(wholeWarp, values[c], distance);
  }
}
