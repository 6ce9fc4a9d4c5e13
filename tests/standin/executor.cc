// Runs a grid: block after block, and within a block each thread as far as it can go alone.
#include "executor.h"

#include <algorithm>
#include <cstdio>
#include <span>

#include "lookups.h"
#include "memory.h"

using Threads = std::span<Thread>;

void Thread::fail(int line, const char *finding, CUresult code) const {
  fprintf(stderr, "stand-in: %s, PTX line %d, block %u, thread %u: %s\n", kernel->name, line, block, index, finding);
  throw Fault{code};
}

static void shuffle(Thread &thread, Threads warp, uint32_t members) {
  const Offer &offer = thread.offer;
  const int lane = thread.index % warpThreads, distance = offer.distance % warpThreads;
  const int segment = offer.bounds >> 8 & 31, limit = (lane & segment) | (offer.bounds & 31 & ~segment);
  const int source = offer.exchange == ShuffleUp ? lane - distance : lane ^ distance;
  thread.sourceInRange = offer.exchange == ShuffleUp ? source >= limit : source <= limit;
  if (thread.sourceInRange && !(members >> source & 1))
    thread.fail(thread.waitsAt, "a shuffle reads a thread that takes no part");
  thread.received = thread.sourceInRange ? warp[source].offer.value : offer.value;
}

static void receive(Thread &thread, Threads warp, uint32_t members) {
  const Offer &offer = thread.offer;
  if (offer.exchange == ShuffleUp || offer.exchange == Butterfly) return shuffle(thread, warp, members);
  const uint32_t wanted = offer.exchange == Ballot ? 1 : offer.value;
  thread.received = 0;
  for (size_t lane = 0; lane < warp.size(); lane++)
    thread.received |= uint32_t(warp[lane].offer.value == wanted) << lane & members;
}

// Completes an exchange whose members have all arrived or exited. Returns false if there is none.
static bool exchange(Threads warp) {
  for (const Thread &first : warp) {
    if (first.state != Thread::AtExchange) continue;
    if (!(first.offer.mask >> first.index % warpThreads & 1))
      first.fail(first.waitsAt, "a thread is not in its own mask");
    uint32_t arrived = 0, running = 0;
    for (size_t lane = 0; lane < warp.size(); lane++) {
      const Thread &other = warp[lane];
      running |= uint32_t(other.state != Thread::Exited) << lane;
      arrived |= uint32_t(other.state == Thread::AtExchange && other.waitsAt == first.waitsAt &&
                          other.offer.mask == first.offer.mask)
                 << lane;
    }
    const uint32_t members = first.offer.mask & running;
    if (members & ~arrived) continue;
    for (size_t lane = 0; lane < warp.size(); lane++) {
      if (members >> lane & 1) receive(warp[lane], warp, members), warp[lane].state = Thread::Ready;
    }
    return true;
  }
  return false;
}

static void runWarp(Threads warp, bool backwards) {
  do {
    for (size_t turn = 0; turn < warp.size(); turn++) {
      Thread &thread = warp[backwards ? warp.size() - 1 - turn : turn];
      if (thread.state == Thread::Ready) thread.kernel->resume(thread);
    }
  } while (exchange(warp));
}

// Lets the block through its barrier. Returns false once all have exited.
static bool passBarrier(Threads block) {
  const auto waiting = std::ranges::find_if(block, [](const Thread &thread) { return thread.state != Thread::Exited; });
  if (waiting == block.end()) return false;
  for (const Thread &thread : block) {
    if (thread.state == Thread::AtExchange)
      thread.fail(thread.waitsAt, "an exchange waits for a thread that never comes");
    if (thread.state == Thread::Exited || thread.waitsAt != waiting->waitsAt)
      thread.fail(waiting->waitsAt, "a thread misses the barrier");
  }
  for (Thread &thread : block) thread.state = Thread::Ready, thread.barriers++;
  return true;
}

// Blocks start at a seeded place, and threads may run backwards: nothing may depend on the order.
void execute(const Launch &launch) {
  static std::vector<Thread> block;
  block.resize(launch.threads);
  const unsigned warps = (launch.threads + warpThreads - 1) / warpThreads;
  const bool backwards = launch.seed % 2;
  beginLaunch();
  beginLookups(*launch.kernel);
  for (unsigned turn = 0; turn < launch.blocks; turn++) {
    for (unsigned index = 0; index < launch.threads; index++) {
      Thread &thread = block[index];
      thread.kernel = launch.kernel, thread.arguments = launch.arguments.data();
      thread.block = (turn + launch.seed / 2) % launch.blocks, thread.index = index,
      thread.blockThreads = launch.threads;
      thread.state = Thread::Ready, thread.barriers = 0, thread.waitsAt = 0;
    }
    beginBlock(launch.kernel->sharedBytes);
    do {
      for (unsigned warp = 0; warp < warps; warp++) {
        const unsigned first = (backwards ? warps - 1 - warp : warp) * warpThreads;
        runWarp(Threads(block).subspan(first, std::min(warpThreads, launch.threads - first)), backwards);
        tallyLookups();
      }
    } while (passBarrier(block));
  }
  endLookups();
}
