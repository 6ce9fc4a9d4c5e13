// Device memory, and the checks on each access that a kernel makes.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "executor.h"
#include "lookups.h"

// Span covers all the bytes that a launch has used in some way.
struct Span {
  uint64_t start = ~0ull, end = 0;

  bool overlaps(const Span &other) const { return other.start < end && other.end > start; }
  void cover(uint64_t offset, size_t bytes) {
    start = std::min(start, offset);
    end = std::max(end, offset + bytes);
  }
};

enum Use { Read, Write, Atomic };

// Users stands for the threads that have used a word in one way, and that no barrier has yet put in the past.
struct Users {
  static constexpr uint32_t several = ~0u;
  uint32_t launch, block, thread, barriers;
};

struct Allocation {
  size_t bytes = 0;
  std::vector<char> data, unwritten;       // for each byte
  std::vector<std::array<Users, 3>> users; // for each 4 bytes and Use, once a kernel has touched any
  std::vector<uint32_t> widelyRead;        // for each 4 bytes, the last launch in which several blocks read them
  Span readOnly, written;

  explicit Allocation(size_t bytes = 0) : bytes(bytes), data(bytes, -1), unwritten(bytes, 1) {}
};

// An address is a tag that no host can map, an allocation's number, and an offset. Numbers are
// never used again, and allocations lie so far apart that no index reaches from one to the next.
constexpr int offsetBits = 38;
constexpr uint64_t addressTag = 1ull << 62;

extern std::vector<Allocation> allocations;
extern Allocation sharedMemory;
extern uint32_t launchNumber;

inline uint64_t numberOf(uint64_t address) { return (address - addressTag) >> offsetBits; }
inline uint64_t offsetOf(uint64_t address) { return address & ((1ull << offsetBits) - 1); }

// What the driver's calls do. A range that is not within one allocation is a Fault.
uint64_t allocateOnDevice(size_t bytes);
void freeOnDevice(uint64_t address);
bool isOnDevice(uint64_t address, size_t bytes);
void upload(uint64_t to, const void *from, size_t bytes);
void download(void *to, uint64_t from, size_t bytes);
void copyWithin(uint64_t to, uint64_t from, size_t bytes);

void beginLaunch();
void beginBlock(size_t sharedBytes);

enum Space { Global, ReadOnly, Shared };

// Checks an access, races included, and returns where it is on the host.
char *checkedAccess(const Thread &thread, int line, Space space, Use use, uint64_t address, size_t bytes);

// Nearly all accesses are sound loads through the read-only cache, so those are checked in line.
template <size_t bytes> inline const char *quickAccess(uint64_t address) {
  static constexpr char allWritten[bytes] = {};
  if (numberOf(address) >= allocations.size() || countingLookups) return nullptr;
  const Allocation &allocation = allocations[numberOf(address)];
  const uint64_t offset = offsetOf(address);
  // Within that span, bounds and writes have been checked already.
  if (offset % bytes != 0 || offset < allocation.readOnly.start || offset + bytes > allocation.readOnly.end)
    return nullptr;
  return memcmp(&allocation.unwritten[offset], allWritten, bytes) == 0 ? &allocation.data[offset] : nullptr;
}

// Once several blocks have read a word, any write in that launch is a race. So further reads need no record.
template <size_t bytes> inline const char *repeatedRead(uint64_t address) {
  if (numberOf(address) >= allocations.size() || countingLookups || address % bytes != 0 || bytes < 4) return nullptr;
  const Allocation &allocation = allocations[numberOf(address)];
  const uint64_t first = offsetOf(address) / 4;
  if (first + bytes / 4 > allocation.widelyRead.size()) return nullptr;
  for (size_t k = 0; k < bytes / 4; k++) {
    if (allocation.widelyRead[first + k] != launchNumber) return nullptr;
  }
  return &allocation.data[4 * first];
}

template <Space space, class T, size_t n>
inline std::array<T, n> load(const Thread &thread, int line, uint64_t address) {
  std::array<T, n> values;
  const char *at = nullptr;
  if (space == ReadOnly) at = quickAccess<sizeof values>(address);
  if (space == Global) at = repeatedRead<sizeof values>(address);
  memcpy(&values, at ? at : checkedAccess(thread, line, space, Read, address, sizeof values), sizeof values);
  return values;
}

template <Space space, class T, size_t n>
inline void store(const Thread &thread, int line, uint64_t address, std::array<T, n> values) {
  memcpy(checkedAccess(thread, line, space, Write, address, sizeof values), &values, sizeof values);
}

template <class T, class Update>
inline T atomically(const Thread &thread, int line, uint64_t address, T operand, Update update) {
  T &word = *reinterpret_cast<T *>(checkedAccess(thread, line, Global, Atomic, address, sizeof(T)));
  const T old = word;
  word = update(old, operand);
  return old;
}
