// What the kernels share. The Go side declares the same layouts in model.go.
//
// Every argument is 8 bytes, since a launch copies exactly that much. No kernel
// has barriers, shared memory or floating-point atomics: threads may run in any
// order and give the same bits. Fused multiply-adds are all written out, and the
// compiler is told to add none, so that a kernel's variants round alike.
#pragma once

#ifdef __CUDACC__
template <class T> using Array = T *__restrict__;
#define KERNEL(name, ...) extern "C" __global__ void name(__VA_ARGS__)
#define HELPER __device__ __forceinline__
#endif // The stand-in driver supplies its own, with checked arrays.

using Count = long long;

struct Vec {
  double at[3];
};

struct Box {
  Vec lo, hi;
};

struct Image {
  int at[3];
};

struct Model {
  Box box, subdomain, bounds;
  double perQuantum, timestep, halfSkin2;
  Count moving, types;
  double perDr, lastRow, drho, rhoMax, lastRhoRow; // EAM
};

struct Species {
  double mass, halfKick;
  Count embeddingRow;
};

// Positions as pair kernels see them, in one or two 16-byte loads. See Model.Quantum in Go.
struct alignas(16) Fixed {
  unsigned x, y, z;
  int type;
};

struct alignas(16) Wide {
  double x, y, z;
  int type, slot;
};

HELPER Count threadIndex() { return Count(blockIdx.x) * blockDim.x + threadIdx.x; }

HELPER bool inside(const Box &box, const Vec &x) {
  bool all = true;
  for (int axis = 0; axis < 3; axis++) all = all && x.at[axis] >= box.lo.at[axis] && x.at[axis] < box.hi.at[axis];
  return all;
}

struct Mixed {
  using Real = float;
  using Position = Fixed;
  static HELPER float minus(unsigned a, unsigned b) { return float(int(a - b)); }
  static HELPER float divide(float a, float b) { return __fdividef(a, b); }
  static HELPER Fixed place(const Model &model, const Vec &x, int type) {
    auto quanta = [&](int axis) { return unsigned(__double2ll_rn((x.at[axis] - model.subdomain.lo.at[axis]) * model.perQuantum)); };
    return {quanta(0), quanta(1), quanta(2), type};
  }
};

struct Double {
  using Real = double;
  using Position = Wide;
  static HELPER double minus(double a, double b) { return a - b; }
  static HELPER double divide(double a, double b) { return a / b; }
  static HELPER Wide place(const Model &, const Vec &x, int type) { return {x.at[0], x.at[1], x.at[2], type, 0}; }
};

// Defines a family of kernels once for each precision.
#define FOR_EACH_PRECISION(define) define(Mixed) define(Double)
