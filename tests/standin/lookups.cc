#include "lookups.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>

bool countingLookups;

// Load is one instruction's history in the running warp.
struct Load {
  std::array<uint64_t, warpThreads> times;
  std::vector<std::pair<uint64_t, uint64_t>> touched; // which time, and which cache line
};

static std::map<int, Load> loads;
static uint64_t lookups;

void beginLookups(const Kernel &kernel) {
  static const char *wanted = getenv("STANDIN_LOOKUPS");
  countingLookups = wanted && !strcmp(wanted, kernel.name);
  lookups = 0;
}

void noteLoad(const Thread &thread, int line, uint64_t address) {
  Load &load = loads[line];
  load.touched.emplace_back(load.times[thread.index % warpThreads]++, address / 128);
}

void tallyLookups() {
  for (auto &[line, load] : loads) {
    std::ranges::sort(load.touched);
    lookups += std::unique(load.touched.begin(), load.touched.end()) - load.touched.begin();
  }
  loads.clear();
}

void endLookups() {
  if (countingLookups) note("lookups", std::to_string(lookups));
}
