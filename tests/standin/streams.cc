// The stand-in's allocations, copies, launches, streams and events.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <random>

#include "memory.h"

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

static std::map<uint64_t, size_t> pinned;
static std::vector<CUstream> streams;
static std::mt19937 chance(getenv("STANDIN_SEED") ? atoi(getenv("STANDIN_SEED")) : 1);
constexpr size_t deviceMemory = size_t(8) << 30;

// Returns the bytes from an address to the end of its pinned allocation, or 0.
static size_t pinnedBytesFrom(const void *memory) {
  const uint64_t address = reinterpret_cast<uint64_t>(memory);
  auto after = pinned.upper_bound(address);
  if (after == pinned.begin()) return 0;
  const auto [start, bytes] = *--after;
  return address < start + bytes ? start + bytes - address : 0;
}

static CUstream known(CUstream stream) {
  require(std::count(streams.begin(), streams.end(), stream), CUDA_ERROR_INVALID_HANDLE);
  return stream;
}

// Runs one piece of work from a stream picked by chance. Returns false if none can run.
static bool advance() {
  std::vector<CUstream> ready;
  for (CUstream stream : streams) {
    if (!stream->queue.empty() && (!stream->queue.front().after || *stream->queue.front().after))
      ready.push_back(stream);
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

static void requireCopy(const void *host, CUdeviceptr device, size_t bytes) {
  require(isOnDevice(device, bytes) && !isOnDevice(reinterpret_cast<uint64_t>(host), 0));
}

// Pinned memory is checked now, and again when the copy runs.
static void enqueuePinnedCopy(CUstream stream, const void *host, size_t bytes, std::function<void()> copy) {
  require(pinnedBytesFrom(host) >= bytes);
  enqueue(stream, [=] {
    require(pinnedBytesFrom(host) >= bytes, CUDA_ERROR_ILLEGAL_ADDRESS);
    copy();
  });
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  return call("cuMemGetInfo", true, [&] { *free = *total = deviceMemory; });
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return call("cuMemAlloc", true, [&] {
    require(bytes > 0);
    require(bytes <= deviceMemory, CUDA_ERROR_OUT_OF_MEMORY);
    *address = allocateOnDevice(bytes);
  });
}

// Unlike a real driver it does not wait, so queued work that uses the memory faults.
CUresult cuMemFree(CUdeviceptr address) {
  return call("cuMemFree", true, [&] { freeOnDevice(address); });
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned) {
  return call("cuMemHostAlloc", true, [&] {
    require(bytes > 0);
    require(*memory = aligned_alloc(256, (bytes + 255) / 256 * 256), CUDA_ERROR_OUT_OF_MEMORY);
    pinned[reinterpret_cast<uint64_t>(memset(*memory, 0xff, bytes))] = bytes;
  });
}

CUresult cuMemFreeHost(void *memory) {
  return call("cuMemFreeHost", true, [&] {
    require(pinned.erase(reinterpret_cast<uint64_t>(memory)));
    free(memory);
  });
}

// As on hardware, pageable memory is staged before an upload returns.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return call("cuMemcpyHtoDAsync", true, [&] {
    note("copy", "up");
    requireCopy(from, to, bytes);
    if (pinnedBytesFrom(from)) return enqueuePinnedCopy(stream, from, bytes, [=] { upload(to, from, bytes); });
    enqueue(stream, [to, staged = std::string(static_cast<const char *>(from), bytes)] {
      upload(to, staged.data(), staged.size());
    });
  });
}

// As on hardware, a download to pageable memory blocks.
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call("cuMemcpyDtoHAsync", true, [&] {
    note("copy", "down");
    requireCopy(to, from, bytes);
    if (pinnedBytesFrom(to)) return enqueuePinnedCopy(stream, to, bytes, [=] { download(to, from, bytes); });
    note("wait", "pageable");
    finish(stream);
    download(to, from, bytes);
  });
}

// These two ignore our streams, as a GPU-aware MPI does.
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  return call("cuMemcpyHtoD", true, [&] { requireCopy(from, to, bytes), upload(to, from, bytes); });
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  return call("cuMemcpyDtoH", true, [&] { requireCopy(to, from, bytes), download(to, from, bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call("cuMemcpyDtoDAsync", true, [&] {
    note("copy", "within");
    require(isOnDevice(to, bytes) && isOnDevice(from, bytes));
    enqueue(stream, [=] { copyWithin(to, from, bytes); });
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return call("cuMemsetD8Async", true, [&] {
    note("copy", "fill");
    require(isOnDevice(to, bytes));
    enqueue(stream, [=] { upload(to, std::string(bytes, value).data(), bytes); });
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocksY, unsigned blocksZ, unsigned threads,
                        unsigned threadsY, unsigned threadsZ, unsigned sharedBytes, CUstream stream, void **arguments,
                        void **) {
  return call("cuLaunchKernel", true, [&] {
    const Kernel *kernel = reinterpret_cast<const Kernel *>(function);
    note("launch", kernel->name);
    require(blocks > 0 && threads > 0 && threads <= kernel->maxThreads);
    require(blocksY * blocksZ * threadsY * threadsZ == 1 && sharedBytes == 0, CUDA_ERROR_NOT_SUPPORTED);
    Launch launch{kernel, blocks, threads, unsigned(chance() % (2 * blocks)), {}};
    for (size_t k = 0; k < kernel->arguments; k++) launch.arguments.push_back(*static_cast<uint64_t *>(arguments[k]));
    enqueue(stream, [=] { execute(launch); });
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
  return call("cuEventRecord", true,
              [&] { enqueue(stream, [mark = event->mark = std::make_shared<bool>(false)] { *mark = true; }); });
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
