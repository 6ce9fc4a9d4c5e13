#include "memory.h"

#include <set>

std::vector<Allocation> allocations;
Allocation sharedMemory;
uint32_t launchNumber;

static std::set<uint64_t> live; // the numbers of the allocations that are not yet freed

uint64_t allocateOnDevice(size_t bytes) {
  live.insert(allocations.size());
  allocations.emplace_back(bytes);
  return addressTag + ((allocations.size() - 1) << offsetBits);
}

void freeOnDevice(uint64_t address) {
  require(offsetOf(address) == 0 && live.erase(numberOf(address)));
  allocations[numberOf(address)] = Allocation();
}

bool isOnDevice(uint64_t address, size_t bytes) {
  return numberOf(address) < allocations.size() && offsetOf(address) + bytes <= allocations[numberOf(address)].bytes;
}

static Allocation &holding(uint64_t address, size_t bytes) {
  require(isOnDevice(address, bytes), CUDA_ERROR_ILLEGAL_ADDRESS);
  return allocations[numberOf(address)];
}

void upload(uint64_t to, const void *from, size_t bytes) {
  Allocation &target = holding(to, bytes);
  memcpy(&target.data[offsetOf(to)], from, bytes);
  memset(&target.unwritten[offsetOf(to)], 0, bytes);
}

// Copies may carry unwritten bytes along, as when a whole allocation moves. Those read as 0xff.
void download(void *to, uint64_t from, size_t bytes) { memcpy(to, &holding(from, bytes).data[offsetOf(from)], bytes); }

void copyWithin(uint64_t to, uint64_t from, size_t bytes) {
  Allocation &target = holding(to, bytes), &source = holding(from, bytes);
  require(to >= from + bytes || from >= to + bytes, CUDA_ERROR_ILLEGAL_ADDRESS);
  memcpy(&target.data[offsetOf(to)], &source.data[offsetOf(from)], bytes);
  memcpy(&target.unwritten[offsetOf(to)], &source.unwritten[offsetOf(from)], bytes);
}

void beginLaunch() {
  launchNumber++;
  for (const uint64_t number : live) allocations[number].readOnly = allocations[number].written = {};
}

void beginBlock(size_t sharedBytes) { sharedMemory = Allocation(sharedBytes); }

// Only a barrier orders two threads, and only within their block.
static bool unordered(const Users &users, const Thread &thread) {
  return users.launch == launchNumber &&
         (users.block != thread.block || (users.barriers == thread.barriers && users.thread != thread.index));
}

static void join(Users &users, const Thread &thread) {
  if (!unordered(users, thread)) {
    users = {launchNumber, thread.block, thread.index, thread.barriers};
  } else {
    (users.block == thread.block ? users.thread : users.block) = Users::several;
  }
}

static void checkRaces(const Thread &thread, int line, Allocation &allocation, Use use, uint64_t offset, size_t bytes) {
  allocation.users.resize(allocation.bytes / 4);
  allocation.widelyRead.resize(allocation.bytes / 4);
  for (uint64_t word = offset / 4; word < (offset + bytes) / 4; word++) {
    auto &users = allocation.users[word];
    for (const Use other : {Read, Write, Atomic}) {
      if ((other != use || use == Write) && unordered(users[other], thread))
        thread.fail(line, "a race with another thread");
    }
    join(users[use], thread);
    if (use == Read && users[Read].block == Users::several) allocation.widelyRead[word] = launchNumber;
  }
}

char *checkedAccess(const Thread &thread, int line, Space space, Use use, uint64_t address, size_t bytes) {
  if (space == Shared ? address + bytes > sharedMemory.bytes : !isOnDevice(address, bytes)) {
    thread.fail(line, "an access is out of bounds", CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  if (address % bytes != 0) thread.fail(line, "an access is misaligned", CUDA_ERROR_MISALIGNED_ADDRESS);
  Allocation &allocation = space == Shared ? sharedMemory : allocations[numberOf(address)];
  const uint64_t offset = offsetOf(address);

  if (space == ReadOnly) allocation.readOnly.cover(offset, bytes);
  else checkRaces(thread, line, allocation, use, offset, bytes);
  if (use != Read) allocation.written.cover(offset, bytes);
  if (allocation.written.overlaps(allocation.readOnly))
    thread.fail(line, "the launch writes what it also loads as read-only");

  char *unwritten = &allocation.unwritten[offset];
  if (use == Write) memset(unwritten, 0, bytes);
  else if (memchr(unwritten, 1, bytes)) thread.fail(line, "a read of uninitialised memory");
  if (countingLookups && use == Read && space != Shared) noteLoad(thread, line, address);
  return &allocation.data[offset];
}
