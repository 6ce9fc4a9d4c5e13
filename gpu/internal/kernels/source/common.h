// What every kernel stands on. The kernels are in the C that OpenCL C 1.2 and CUDA have in common.
//
// A kernel's arguments are 8 bytes each, and the first is its number of threads. With none, it does nothing.
// No kernel has floating-point atomics, so threads may run in any order and give the same bits. Fused
// multiply-adds are all written out, and the compiler adds none, so that a kernel's variants round alike.
//
// The back end's header, cuda.h or opencl.h, spells these:
//
//   KERNEL, HELPER        a kernel, and a function that is inlined. A ROOMY_KERNEL may use more registers
//   ARRAY(T), GLOBAL      an argument that is a buffer or null, and any pointer into one
//   SHARED, LOCAL         a variable in the block's local memory, and a pointer to one
//   MAKE(T){...}          a struct's value
//   toInt, toCount        truncate a double, and saturate
//
// A warp is warpThreads adjacent threads, and nothing may assume how many those are. These helpers join a warp's
// threads. Every thread of the block must call them, with a SCRATCH that the kernel has declared:
//
//   countVotes            counts the warp's threads that vote: those before this one, and all
//   countKeys             adds each thread to the count of its key, with few atomics. Negative keys are left out
//   sumThroughWarp        adds up a value over this thread and the warp's earlier ones
//   sumLanes              gives the first of each 2^laneBits threads the sums of their n values. It adds them in
//                         pairs, then in pairs of pairs, and needs n rows of scratch. A kernel calls it once.
//                         If idleLanesMayReturn, threads with no atom need not
#include "constants.h"

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// The precision of the pair arithmetic.
#if WITH_DOUBLE
typedef double Real;
#else
typedef float Real;
#endif

typedef struct {
  int before, all;
} Prefix;

#define JOINED(name, variant) name##variant
#define JOIN(name, variant) JOINED(name, variant)
#define WITH_VARIANT(name) JOIN(name, VARIANT)
#define ALIGNED(bytes) __attribute__((aligned(bytes)))

#include "backend.h"
#include "layout.h"

HELPER int placeInWarp(void) { return (unsigned)placeInBlock() % warpThreads; }

HELPER bool inside(GLOBAL const Box *box, Vec x) {
  bool within = true;
  for (int axis = 0; axis < 3; axis++)
    within = within && x.at[axis] >= box->lo.at[axis] && x.at[axis] < box->hi.at[axis];
  return within;
}
