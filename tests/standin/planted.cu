// Kernels that each have one fault for the stand-in to find, and some sound ones with known results.
// Tests launch 2 blocks of 64 threads, with 128 ints that hold 0, 1, 2, … and 128 that nothing has written.
#define KERNEL(name) extern "C" __global__ void name(int *given, int *fresh)
#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

constexpr unsigned wholeWarp = ~0u;

KERNEL(readsPastTheEnd) { fresh[THREAD] = __ldg(&given[THREAD + 1]); }
KERNEL(writesBeforeTheStart) { fresh[THREAD - 1] = 0; }
KERNEL(takesAWildIndex) { fresh[given[THREAD] << 24] = 0; }
KERNEL(loadsMisaligned) { fresh[THREAD] = __ldg(reinterpret_cast<int2 *>(given + THREAD / 2)).x; }
KERNEL(readsUnwritten) { given[THREAD] = __ldg(&fresh[THREAD]); }
KERNEL(addsToUnwritten) { atomicAdd(fresh, 1); }
KERNEL(dividesByZero) { fresh[THREAD] = 7 / given[THREAD]; }

KERNEL(writesTogether) { fresh[THREAD / 2] = THREAD; }
KERNEL(readsWhatAnotherWrites) { given[THREAD] = given[THREAD ^ 1]; }
KERNEL(readsWhatOthersAdd) { fresh[THREAD] = given[0], atomicAdd(given, 1); }

KERNEL(trustsABarrierAcrossBlocks) {
  const int other = given[THREAD ^ 64];
  __syncthreads();
  given[THREAD] = other;
}

KERNEL(writesWhatItLoadsAsReadOnly) { given[THREAD] = __ldg(&given[THREAD]) + 1; }

KERNEL(lacksABarrier) {
  __shared__ int values[64];
  values[threadIdx.x] = 0;
  __syncthreads();
  fresh[THREAD] = values[threadIdx.x ^ 1];
  values[threadIdx.x] = 1;
}

KERNEL(overrunsShared) {
  __shared__ int values[63];
  values[threadIdx.x] = THREAD;
  __syncthreads();
  fresh[THREAD] = values[0];
}

KERNEL(readsAnotherBlocksShared) {
  __shared__ int values[128];
  values[THREAD] = THREAD;
  __syncthreads();
  fresh[THREAD] = values[THREAD ^ 64];
}

KERNEL(missesABarrier) {
  if (threadIdx.x == 5) return;
  __syncthreads();
  fresh[THREAD] = 0;
}

KERNEL(shufflesWithTheDeparted) {
  if (threadIdx.x != 5) fresh[THREAD] = __shfl_xor_sync(wholeWarp, THREAD, 1);
}

KERNEL(votesWithoutItself) { fresh[THREAD] = __ballot_sync(1, THREAD < 9); }

KERNEL(votesWhileOthersWait) {
  if (threadIdx.x != 0) fresh[THREAD] = __ballot_sync(wholeWarp, THREAD < 9);
  __syncthreads();
}

KERNEL(reversesEachBlock) {
  __shared__ int values[64];
  values[threadIdx.x] = given[THREAD];
  __syncthreads();
  fresh[THREAD] = values[63 - threadIdx.x];
}

KERNEL(shiftsUpInEights) { fresh[THREAD] = __shfl_up_sync(wholeWarp, given[THREAD], 3, 8); }
KERNEL(swapsFours) { fresh[THREAD] = __shfl_xor_sync(wholeWarp, given[THREAD], 4); }
KERNEL(votesForLowThreads) { fresh[THREAD] = __ballot_sync(wholeWarp, given[THREAD] < 35); }
KERNEL(matchesPairs) { fresh[THREAD] = __match_any_sync(wholeWarp, given[THREAD] / 2); }

KERNEL(countsUlpsOfAReciprocal) {
  const float a = 1 + given[THREAD] * 0.0071f;
  float rough;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(a));
  const int ulps = __float_as_int(rough) - __float_as_int(1 / a);
  fresh[THREAD] = ulps * ulps;
}
