// The stand-in's memory, streams and events.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <random>

#include "standin.h"

using Mark = std::shared_ptr<bool>; // whether a point in a stream has been reached

struct Work {
  std::function<void()> run;
  Mark after;
};

struct CUstream_st {
  std::deque<Work> queue;
};

struct CUevent_st {
  Mark mark = std::make_shared<bool>(true);
};

using Allocations = std::map<uint64_t, size_t>;

static Allocations onDevice, pinned;
static std::vector<CUstream> streams;
static std::mt19937 chance(getenv("STANDIN_SEED") ? atoi(getenv("STANDIN_SEED")) : 1);
constexpr size_t deviceMemory = size_t(8) << 30;

static void note(const char *kind, const char *name) {
  static FILE *log = getenv("STANDIN_LOG") ? fopen(getenv("STANDIN_LOG"), "w") : nullptr;
  if (log) fprintf(log, "%s %s\n", kind, name), fflush(log);
}

static size_t bytesFrom(const Allocations &allocations, uint64_t address) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return 0;
  const auto [start, bytes] = *--after;
  return address < start + bytes ? start + bytes - address : 0;
}

size_t deviceBytesFrom(uint64_t address) { return bytesFrom(onDevice, address); }

static CUstream known(CUstream stream) {
  require(std::count(streams.begin(), streams.end(), stream), CUDA_ERROR_INVALID_HANDLE);
  return stream;
}

// Runs one piece of work from a stream picked by chance. Returns false if none can run.
static bool advance() {
  std::vector<CUstream> ready;
  for (CUstream stream : streams) {
    if (!stream->queue.empty() && (!stream->queue.front().after || *stream->queue.front().after)) ready.push_back(stream);
  }
  if (ready.empty()) return false;
  auto &queue = ready[chance() % ready.size()]->queue;
  const Work work = std::move(queue.front());
  queue.pop_front();
  try {
    work.run();
  } catch (const Fault &fault) {
    throw Fault{stickyError = fault.code};
  }
  return true;
}

static void finish(CUstream stream) {
  while (!known(stream)->queue.empty()) require(advance(), CUDA_ERROR_UNKNOWN);
}

static void enqueue(CUstream stream, std::function<void()> run, Mark after = nullptr) {
  known(stream)->queue.push_back({std::move(run), std::move(after)});
}

static uint64_t allocate(Allocations &allocations, size_t bytes) {
  require(bytes > 0);
  void *memory = bytes <= deviceMemory ? aligned_alloc(256, (bytes + 255) / 256 * 256) : nullptr;
  require(memory, CUDA_ERROR_OUT_OF_MEMORY);
  allocations[reinterpret_cast<uint64_t>(memset(memory, 0xff, bytes))] = bytes;
  return reinterpret_cast<uint64_t>(memory);
}

// Unlike a real driver it does not wait, so queued work that uses the memory faults.
static void release(Allocations &allocations, uint64_t address) {
  require(allocations.erase(address));
  free(reinterpret_cast<void *>(address));
}

// Both ends are checked now, and again when the copy runs.
static void enqueueCopy(CUstream stream, const Allocations &toSide, uint64_t to, const Allocations &fromSide, uint64_t from, size_t bytes) {
  const auto fits = [=, &toSide, &fromSide] { return bytesFrom(toSide, to) >= bytes && bytesFrom(fromSide, from) >= bytes; };
  require(fits());
  enqueue(stream, [=] {
    require(fits(), CUDA_ERROR_ILLEGAL_ADDRESS);
    memcpy(reinterpret_cast<void *>(to), reinterpret_cast<void *>(from), bytes);
  });
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  return call("cuMemGetInfo", true, [&] { *free = *total = deviceMemory; });
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return call("cuMemAlloc", true, [&] { *address = allocate(onDevice, bytes); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call("cuMemFree", true, [&] { release(onDevice, address); });
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned) {
  return call("cuMemHostAlloc", true, [&] { *memory = reinterpret_cast<void *>(allocate(pinned, bytes)); });
}

CUresult cuMemFreeHost(void *memory) {
  return call("cuMemFreeHost", true, [&] { release(pinned, reinterpret_cast<uint64_t>(memory)); });
}

// As on hardware, pageable memory is staged before an upload returns.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return call("cuMemcpyHtoDAsync", true, [&] {
    note("copy", "up");
    const uint64_t source = reinterpret_cast<uint64_t>(from);
    if (bytesFrom(pinned, source)) return enqueueCopy(stream, onDevice, to, pinned, source, bytes);
    require(deviceBytesFrom(to) >= bytes && !deviceBytesFrom(source));
    enqueue(stream, [to, staged = std::string(static_cast<const char *>(from), bytes)] {
      require(deviceBytesFrom(to) >= staged.size(), CUDA_ERROR_ILLEGAL_ADDRESS);
      staged.copy(reinterpret_cast<char *>(to), staged.size());
    });
  });
}

// As on hardware, a download to pageable memory blocks.
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call("cuMemcpyDtoHAsync", true, [&] {
    note("copy", "down");
    const uint64_t target = reinterpret_cast<uint64_t>(to);
    if (bytesFrom(pinned, target)) return enqueueCopy(stream, pinned, target, onDevice, from, bytes);
    require(deviceBytesFrom(from) >= bytes && !deviceBytesFrom(target));
    finish(stream);
    memcpy(to, reinterpret_cast<void *>(from), bytes);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call("cuMemcpyDtoDAsync", true, [&] {
    note("copy", "within");
    enqueueCopy(stream, onDevice, to, onDevice, from, bytes);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return call("cuMemsetD8Async", true, [&] {
    note("copy", "fill");
    require(deviceBytesFrom(to) >= bytes);
    enqueue(stream, [=] {
      require(deviceBytesFrom(to) >= bytes, CUDA_ERROR_ILLEGAL_ADDRESS);
      memset(reinterpret_cast<void *>(to), value, bytes);
    });
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocksY, unsigned blocksZ, unsigned threads,
                        unsigned threadsY, unsigned threadsZ, unsigned, CUstream stream, void **arguments, void **) {
  return call("cuLaunchKernel", true, [&] {
    const Kernel *kernel = reinterpret_cast<const Kernel *>(function);
    note("launch", kernel->name.c_str());
    require(blocks > 0 && threads > 0 && threads <= 1024);
    require(blocksY * blocksZ * threadsY * threadsZ == 1, CUDA_ERROR_NOT_SUPPORTED);
    Launch launch{blocks, threads, unsigned(chance() % (2 * blocks)), {}};
    for (size_t k = 0; k < kernel->arguments; k++) launch.slots.push_back(*static_cast<uint64_t *>(arguments[k]));
    enqueue(stream, [=] { kernel->run(launch); });
  });
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  return call("cuStreamCreate", true, [&] { streams.push_back(*stream = new CUstream_st); });
}

CUresult cuStreamDestroy(CUstream stream) {
  return call("cuStreamDestroy", true, [&] {
    finish(stream);
    std::erase(streams, stream);
    delete stream;
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call("cuStreamSynchronize", true, [&] { note("wait", "stream"), finish(stream); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  return call("cuStreamWaitEvent", true, [&] { enqueue(stream, [] {}, event->mark); });
}

CUresult cuEventCreate(CUevent *event, unsigned) {
  return call("cuEventCreate", true, [&] { *event = new CUevent_st; });
}

CUresult cuEventDestroy(CUevent event) {
  return call("cuEventDestroy", true, [&] { delete event; });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call("cuEventRecord", true, [&] { enqueue(stream, [mark = event->mark = std::make_shared<bool>(false)] { *mark = true; }); });
}

CUresult cuEventSynchronize(CUevent event) {
  return call("cuEventSynchronize", true, [&] {
    for (note("wait", "event"); !*event->mark;) require(advance(), CUDA_ERROR_UNKNOWN);
  });
}

// Polling makes a little progress, so that events are reached late, but in the end.
CUresult cuEventQuery(CUevent event) {
  return call("cuEventQuery", true, [&] {
    for (unsigned steps = chance() % 4; steps > 0 && !*event->mark; steps--) advance();
    require(*event->mark, CUDA_ERROR_NOT_READY);
  });
}
