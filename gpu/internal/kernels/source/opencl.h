// How OpenCL C 1.2 spells what common.h lists.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

typedef long Count;
typedef ulong Word;

#define KERNEL(name) __kernel __attribute__((reqd_work_group_size(blockThreads, 1, 1))) void WITH_VARIANT(name)
#define ROOMY_KERNEL KERNEL
#define HELPER static inline __attribute__((always_inline))
#define ARRAY(T) __global T *restrict
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define MAKE(T) (T)

HELPER int placeInBlock(void) { return get_local_id(0); }
HELPER Count blockIndex(void) { return get_group_id(0); }
HELPER Count threadIndex(void) { return get_global_id(0); }
HELPER void syncBlock(void) { barrier(CLK_LOCAL_MEM_FENCE); }

HELPER int atomicAddInt(GLOBAL int *at, int value) { return atomic_add(at, value); }
HELPER void atomicMaxInt(GLOBAL int *at, int value) { atomic_max(at, value); }
HELPER void atomicSetInt(GLOBAL int *at, int value) { atomic_xchg(at, value); }
HELPER void atomicAddWord(GLOBAL Word *at, Word value) { atom_add(at, value); }

HELPER int toInt(double value) { return convert_int_sat(value); }
HELPER Count toCount(double value) { return convert_long_sat(value); }
HELPER Word bitsOf(double value) { return as_ulong(value); }
HELPER double fromBits(Word bits) { return as_double(bits); }
HELPER unsigned bitsOfFloat(float value) { return as_uint(value); }
HELPER float floatFromBits(unsigned bits) { return as_float(bits); }

HELPER Real reciprocal(Real a) { return 1 / a; }

HELPER void sineAndCosineOfHalfTurns(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }

// Here a warp is only a run of adjacent threads. They meet in local memory, at barriers, on hardware of any width.
#define SCRATCH(T, name, rows) __local T name[(rows) * blockThreads]
enum { idleLanesMayReturn = false };

HELPER Prefix countVotes(bool vote, LOCAL int *scratch) {
  const int own = placeInBlock(), ownWord = own / 32, firstWord = (own - own % warpThreads) / 32;
  scratch[own] = 0;
  syncBlock();
  if (vote) atomic_or(&scratch[ownWord], (int)(1u << own % 32));
  syncBlock();
  Prefix votes = {popcount(scratch[ownWord] & ((1u << own % 32) - 1)), 0};
  for (int word = firstWord; word < firstWord + warpThreads / 32; word++) {
    votes.all += popcount(scratch[word]);
    if (word < ownWord) votes.before += popcount(scratch[word]);
  }
  syncBlock(); // the next call clears the votes
  return votes;
}

HELPER void countKeys(GLOBAL int *counts, int key, LOCAL int *scratch) {
  enum { firstKey, sharers };
  if (placeInBlock() == 0) scratch[firstKey] = key, scratch[sharers] = 0;
  syncBlock();
  if (key == scratch[firstKey]) atomic_inc(&scratch[sharers]);
  else if (key >= 0) atomic_inc(&counts[key]);
  syncBlock();
  if (placeInBlock() == 0 && key >= 0) atomic_add(&counts[key], scratch[sharers]);
}

HELPER int sumThroughWarp(int value, LOCAL int *scratch) {
  const int own = placeInBlock();
  scratch[own] = value;
  syncBlock();
  for (int earlier = own - own % warpThreads; earlier < own; earlier++) value += scratch[earlier];
  syncBlock(); // the next call overwrites the values
  return value;
}

HELPER void sumLanes(Real *values, int n, Count laneBits, LOCAL Real *scratch) {
  const int lanes = 1 << laneBits;
  LOCAL Real *own = scratch + placeInBlock();
#pragma unroll
  for (int c = 0; c < n; c++) own[c * blockThreads] = values[c];
  syncBlock();
  if ((placeInBlock() & (lanes - 1)) != 0) return;
#pragma unroll
  for (int c = 0; c < n; c++) {
    LOCAL Real *row = own + c * blockThreads;
    for (int distance = 1; distance < lanes; distance *= 2) {
      for (int lane = 0; lane < lanes; lane += 2 * distance) row[lane] += row[lane + distance];
    }
    values[c] = row[0];
  }
}
