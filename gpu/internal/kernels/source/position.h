// Positions as pair kernels see them, in one or two 16-byte loads. See Model.Quantum in Go.
#include "common.h"

#if WITH_DOUBLE

typedef struct ALIGNED(16) {
  double x, y, z;
  int type, padding;
} Position;

HELPER double minus(double a, double b) { return a - b; }

HELPER Position positionOf(GLOBAL const Model *model, Vec x, int type) {
  return MAKE(Position){x.at[0], x.at[1], x.at[2], type, 0};
}

#else

typedef struct ALIGNED(16) {
  unsigned x, y, z;
  int type;
} Position;

HELPER float minus(unsigned a, unsigned b) { return (float)(int)(a - b); }

HELPER unsigned quanta(GLOBAL const Model *model, Vec x, int axis) {
  return (unsigned)bitsOf((x.at[axis] - model->subdomain.lo.at[axis]) * model->perQuantum + fixedPointBias);
}

HELPER Position positionOf(GLOBAL const Model *model, Vec x, int type) {
  return MAKE(Position){quanta(model, x, 0), quanta(model, x, 1), quanta(model, x, 2), type};
}

#endif
