// What code that bonds/gen has translated from Go stands on.
#pragma once
#include "types.cuh"

// A stride lets adjacent threads keep their elements side by side.
template <class T> struct Slice {
  T *first;
  int count;
  Count stride;
  HELPER T &operator[](int k) const { return first[k * stride]; }
};

template <class T> HELPER int length(Slice<T> slice) { return slice.count; }

// Go has no constant slices, so a table that is only read loses its const here. Nothing asks for its length.
template <class T> HELPER Slice<T> table(const T *values) { return {const_cast<T *>(values), 0, 1}; }
