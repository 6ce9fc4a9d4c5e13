// A strict, test-only libcuda.so.1. It executes the shipped PTX on the host, as translate/ has rendered it.
//
// Work stays queued until something waits for it, streams and threads interleave in a seeded
// order, device addresses mean nothing on the host, and every copy and access is checked.
// What it finds in a kernel goes to standard error, and fails every later call.
//
//   STANDIN_SEED     the seed (default 1)
//   STANDIN_GPUS     how many GPUs there are (default 1); CUDA_VISIBLE_DEVICES picks among them
//   STANDIN_MIG      if set, they are all instances of one card
//   STANDIN_FAIL     a call that fails with CUDA_ERROR_UNKNOWN
//   STANDIN_LOG      a file that gets a line for each launch, copy and wait
//   STANDIN_LOOKUPS  a kernel whose L1 look-ups are logged too
#pragma once

#include <cuda.h>

#include <functional>
#include <string>

struct Fault {
  CUresult code;
};

// Runs one driver call under the global lock. body reports failure by throwing a Fault.
CUresult call(const char *name, bool needsContext, const std::function<void()> &body);

inline void require(bool condition, CUresult code = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Fault{code};
}

// Adds a line to STANDIN_LOG.
void note(const char *kind, const std::string &what);

extern thread_local CUcontext currentContext;
extern CUresult stickyError; // a kernel's fault, which every later call returns
