// Kernels, and the threads that run them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "standin.h"

struct Thread;

struct Kernel {
  const char *name;
  size_t arguments, maxThreads, sharedBytes;
  void (*resume)(Thread &); // runs a thread until it exits or waits
};

// Makes a module loadable. Only its exact text loads it, so a stale translation never runs.
bool enrol(const char *ptx, std::vector<Kernel> kernels);

struct Launch {
  const Kernel *kernel;
  unsigned blocks, threads, seed;
  std::vector<uint64_t> arguments;
};

void execute(const Launch &launch);

constexpr unsigned warpThreads = 32;

enum Exchange { ShuffleUp, Butterfly, Ballot, MatchAny };

// Offer is a thread's side of an exchange within its warp.
struct Offer {
  Exchange exchange;
  uint32_t mask, value, distance, bounds;
};

struct Thread {
  enum State { Ready, AtBarrier, AtExchange, Exited } state;
  const Kernel *kernel;
  const uint64_t *arguments;
  uint32_t block, index, blockThreads;
  uint32_t barriers; // how many it has passed
  int waitsAt;       // a line of the PTX, or 0 at the start

  Offer offer;
  uint32_t received;
  bool sourceInRange;

  alignas(8) char kept[1024];

  template <class Kept> Kept &registers() {
    static_assert(sizeof(Kept) <= sizeof kept);
    return *reinterpret_cast<Kept *>(kept);
  }

  void exit() { state = Exited; }
  void waitForBlock(int line) { state = AtBarrier, waitsAt = line; }
  void waitForWarp(int line, Offer own) { state = AtExchange, waitsAt = line, offer = own; }

  // Reports a finding at a line of the PTX, and ends the launch.
  [[noreturn]] void fail(int line, const char *finding, CUresult code = CUDA_ERROR_LAUNCH_FAILED) const;

  template <class T> T divisor(T value, int line) const {
    if (value == 0) fail(line, "an integer is divided by zero");
    return value;
  }
};
