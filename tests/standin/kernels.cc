// Compiles the real kernels for the host, with every array access checked.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "standin.h"

using std::fabs, std::floor, std::fma, std::fmax, std::fmin, std::isfinite, std::sqrt;

// Array knows how far its allocation reaches. A null one has no elements.
template <class T> class Array {
  T *data;
  unsigned long long size;

public:
  Array(T *data, unsigned long long size) : data(data), size(size) {}
  explicit operator bool() const { return data; }
  T &operator[](long long index) const {
    if (static_cast<unsigned long long>(index) >= size) throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS};
    return data[index];
  }
};

static struct {
  unsigned x;
} blockIdx, blockDim, threadIdx;

static int atomicAdd(int *at, int value) { return std::exchange(*at, *at + value); }
static int atomicMax(int *at, int value) { return std::exchange(*at, std::max(*at, value)); }
static float __fdividef(float a, float b) { return a / b; }
static long long __double2ll_rn(double x) { return std::llrint(x); }

template <class T> struct Argument {
  static_assert(std::is_same_v<T, long long>, "a launch copies 8 bytes for each argument");
  static T from(uint64_t slot) { return slot; }
};

template <class T> struct Argument<Array<T>> {
  static Array<T> from(uint64_t address) {
    if (address % alignof(T) != 0) throw Fault{CUDA_ERROR_MISALIGNED_ADDRESS};
    const size_t bytes = deviceBytesFrom(address);
    if (address != 0 && bytes == 0) throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS};
    return {reinterpret_cast<T *>(address), bytes / sizeof(T)};
  }
};

// Blocks start at a seeded place, and may run backwards: nothing may depend on the order.
template <class... Arguments, size_t... index>
static void runGrid(void (*kernel)(Arguments...), const Launch &launch, std::index_sequence<index...>) {
  const std::tuple<Arguments...> arguments{Argument<Arguments>::from(launch.slots[index])...};
  blockDim.x = launch.threads;
  for (unsigned block = 0; block < launch.blocks; block++) {
    blockIdx.x = (block + launch.order / 2) % launch.blocks;
    for (unsigned thread = 0; thread < launch.threads; thread++) {
      threadIdx.x = launch.order % 2 ? launch.threads - 1 - thread : thread;
      std::apply(kernel, arguments);
    }
  }
}

template <class... Arguments> static bool enrol(const char *name, void (*kernel)(Arguments...)) {
  kernels()[name] = {name, sizeof...(Arguments),
                     [kernel](const Launch &launch) { runGrid(kernel, launch, std::index_sequence_for<Arguments...>()); }};
  return true;
}

std::map<std::string, Kernel> &kernels() {
  static std::map<std::string, Kernel> all;
  return all;
}

#define HELPER inline
#define KERNEL(name, ...)                                                                                              \
  static void name(__VA_ARGS__);                                                                                       \
  static const bool name##Enrolled = enrol(#name, name);                                                               \
  static void name(__VA_ARGS__)

#include "../../gpu/internal/cuda/kernels/all.cu"
