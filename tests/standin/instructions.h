// What translated kernels call, where C++ has no operator that behaves as the PTX instruction does.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "memory.h"

using pred = bool;
using b32 = uint32_t;
using b64 = uint64_t;
using u32 = uint32_t;
using u64 = uint64_t;
using s32 = int32_t;
using s64 = int64_t;
using f32 = float;
using f64 = double;

// Of a number and a NaN, these return the number.
template <class T> inline T least(T a, T b) { return b < a || a != a ? b : a; }
template <class T> inline T greatest(T a, T b) { return b > a || a != a ? b : a; }

template <class T> inline T complement(T a) { return ~a; }
inline pred complement(pred a) { return !a; }

// A shift past the width goes on shifting.
template <class T> inline T shiftLeft(T a, u32 by) { return by < 8 * sizeof a ? a << by : 0; }
template <class T> inline T shiftRight(T a, u32 by) {
  return by < 8 * sizeof a ? a >> by : a >> (8 * sizeof a - 1) >> 1;
}

// A NaN gives 0 or the lowest integer on hardware, by its types. The lowest is the more likely to be noticed.
template <class Integer, class Real> inline Integer saturated(Real a) {
  using Limits = std::numeric_limits<Integer>;
  return a >= -Real(Limits::min()) ? Limits::max() : a > Real(Limits::min()) ? Integer(a) : Limits::min();
}

// Moves a result by one unit in its last place. The operand picks the direction, so that it is the same every time.
inline u32 nudged(u32 result, u32 operand) { return operand * 0x9E3779B1u >> 31 ? result + 1 : result - 1; }

template <class Real> inline Real flushed(Real a) {
  return std::fabs(a) < std::numeric_limits<Real>::min() ? std::copysign(Real(0), a) : a;
}

// The PTX manual allows 1 ulp. This is always 1 ulp from the rounded result, so up to 1.5 from the true one.
inline f32 roughReciprocal(f32 a) {
  const f32 rounded = flushed(1 / flushed(a));
  return std::isnormal(rounded) ? std::bit_cast<f32>(nudged(std::bit_cast<u32>(rounded), std::bit_cast<u32>(a)))
                                : rounded;
}

// The instruction reads and writes only the upper 32 bits. The manual gives no bound, so 1 ulp of those is assumed.
inline f64 roughReciprocal(f64 a) {
  const u32 upper = std::bit_cast<u64>(flushed(a)) >> 32;
  const f64 exact = flushed(1 / std::bit_cast<f64>(u64(upper) << 32));
  const u32 rounded = (std::bit_cast<u64>(exact) + (1u << 31)) >> 32;
  return std::isnormal(exact) ? std::bit_cast<f64>(u64(nudged(rounded, upper)) << 32) : exact;
}
