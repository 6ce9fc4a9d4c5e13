// What the kernels share. The Go side declares the same layouts in model.go and parts.go.
//
// Every argument is 8 bytes, since a launch copies exactly that much. No kernel has
// floating-point atomics, so threads may run in any order and give the same bits. Fused
// multiply-adds are all written out, and the compiler adds none, so that a kernel's variants round alike.
#pragma once

constexpr int blockThreads = 128, warpThreads = 32;

// Naming a number of resident blocks lets ptxas spend registers on overlapping loads.
constexpr int residentBlocks = 4;
#define KERNEL(name, ...) extern "C" __global__ void __launch_bounds__(blockThreads, residentBlocks) name(__VA_ARGS__)
#define HELPER __device__ __forceinline__

template <class T> using Array = T *__restrict__;
using Count = long long;
using Word = unsigned long long;

struct Vec {
  double at[3];
};

struct Box {
  Vec lo, hi;
};

struct Tensor {
  double at[6];
};

struct Image {
  int at[3];
};

struct Model {
  Box box, subdomain, bounds;
  double quantum, perQuantum, timestep;
  Count types, openAxes; // a bit for each that is not periodic
};

struct Species {
  double mass, halfKick;
  float surelyListed2, surelyUnlisted2; // see screens in Go
};

// What a rebuild tells the host.
struct Counters {
  int leavers, lostID, longestList;
  int ghosts[1]; // and on, for each region
};

// Positions as pair kernels see them, in one or two 16-byte loads. See Model.Quantum in Go.
struct alignas(16) Fixed {
  unsigned x, y, z;
  int type;
};

struct alignas(16) Wide {
  double x, y, z;
  int type, padding;
};

// device.Zone in Go.
enum Zone { Whole, Interior, Border };

// Lists come in batches, whose loads overlap. An atom fills its last one with its own slot.
constexpr int batchSlots = 4;

struct alignas(16) Batch {
  int slot[batchSlots];
};

HELPER Count threadIndex() { return Count(blockIdx.x) * blockDim.x + threadIdx.x; }

// Threads that have returned take no part in a warp's exchange, whatever its mask.
constexpr unsigned wholeWarp = ~0u;

HELPER int placeInWarp() { return threadIdx.x % warpThreads; }

// Counts the warp's earlier threads among some.
HELPER int before(unsigned threads) { return __popc(threads & ((1u << placeInWarp()) - 1)); }

HELPER bool inside(const Box &box, const Vec &x) {
  bool all = true;
  for (int axis = 0; axis < 3; axis++) all = all && x.at[axis] >= box.lo.at[axis] && x.at[axis] < box.hi.at[axis];
  return all;
}

struct Mixed {
  using Real = float;
  using Position = Fixed;
  static HELPER float minus(unsigned a, unsigned b) { return float(int(a - b)); }
  static HELPER float reciprocal(float a) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(a));
    return result;
  }
  // Returns a number's exponent with its first binary digits, and leaves the rest as a fraction.
  static HELPER int split(float u, int digits, float &fraction) {
    const unsigned bits = __float_as_uint(u);
    fraction = __uint_as_float((bits << digits & 0x7fffff) | 0x3f800000) - 1;
    return bits >> (23 - digits);
  }
  static HELPER Fixed place(const Model &model, const Vec &x, int type) {
    auto quanta = [&](int axis) {
      return unsigned(__double2ll_rn((x.at[axis] - model.subdomain.lo.at[axis]) * model.perQuantum));
    };
    return {quanta(0), quanta(1), quanta(2), type};
  }
};

struct Double {
  using Real = double;
  using Position = Wide;
  static HELPER double minus(double a, double b) { return a - b; }
  // A division would branch to a subroutine. One cubic step takes the first 19 bits to all 53.
  static HELPER double reciprocal(double a) {
    double rough;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(a));
    const double error = fma(-a, rough, 1.0);
    return fma(fma(error, error, error), rough, rough);
  }
  static HELPER int split(double u, int digits, double &fraction) {
    const Word bits = __double_as_longlong(u);
    fraction = __longlong_as_double((bits << digits & 0xfffffffffffff) | 0x3ff0000000000000) - 1;
    return bits >> (52 - digits);
  }
  static HELPER Wide place(const Model &, const Vec &x, int type) { return {x.at[0], x.at[1], x.at[2], type, 0}; }
};

// Defines a family of kernels once for each precision.
#define FOR_EACH_PRECISION(define) define(Mixed) define(Double)
