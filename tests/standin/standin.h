// A strict, test-only libcuda.so.1. It runs the real kernel source on the host.
//
// Work stays queued until something waits for it, streams interleave in a seeded
// order, fresh memory is poisoned, and every copy and array access is checked.
//
//   STANDIN_SEED   the seed (default 1)
//   STANDIN_GPUS   how many GPUs there are (default 1); CUDA_VISIBLE_DEVICES picks among them
//   STANDIN_MIG    if set, they are all instances of one card
//   STANDIN_FAIL   a call that fails with CUDA_ERROR_UNKNOWN
//   STANDIN_LOG    a file that gets a line for each launch, copy and wait
#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

struct Fault {
  CUresult code;
};

struct Launch {
  unsigned blocks, threads, order;
  std::vector<uint64_t> slots;
};

struct Kernel {
  std::string name;
  size_t arguments;
  std::function<void(const Launch &)> run;
};

std::map<std::string, Kernel> &kernels();

// Returns the bytes from an address to the end of its device allocation, or 0.
size_t deviceBytesFrom(uint64_t address);

// Runs one driver call under the global lock. body reports failure by throwing a Fault.
CUresult call(const char *name, bool needsContext, const std::function<void()> &body);

inline void require(bool condition, CUresult code = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Fault{code};
}

extern thread_local CUcontext currentContext;
extern CUresult stickyError; // a kernel's fault, which every later call returns
