// Choosing the atoms that are needed as ghosts.
#include "cells.h"

// Each region has a count for each warp. With null ghosts this counts; else it lists, from the scanned counts.
KERNEL(selectGhosts)(Count owned, Count regionCount, ARRAY(const Region) regions, ARRAY(const Vec) x,
                     HISTOGRAM_ARGUMENTS, ARRAY(int) counters, ARRAY(Ghost) ghosts) {
  SCRATCH(int, scratch, 1);
  const Count i = threadIndex(), warps = (owned + warpThreads - 1) / warpThreads;
  Vec position = {{0, 0, 0}};
  if (i < owned) position = x[i];
#pragma unroll 1
  for (int region = 0; region < regionCount; region++) {
    const bool chosen = i < owned && inside(&regions[region].box, position);
    const Prefix votes = countVotes(chosen, scratch);
    const Count key = region * warps + i / warpThreads;
    if (chosen && ghosts) {
      ghosts[counts[key] + votes.before] = MAKE(Ghost){(int)i, region};
    } else if (chosen && votes.before == 0) {
      counts[key] = votes.all;
      atomicAddInt(&counts[firstTotal + (key >> tileBits)], votes.all);
      atomicAddInt(&counters[ghostCounters + region], votes.all);
    }
  }
}
