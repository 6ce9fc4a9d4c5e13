// The kicks and the drift, where no force pass does them.
// Variants: Mixed|Double
#include "leap.h"

KERNEL(leapAtoms)(Count owned, ARRAY(const int) type, ARRAY(const Vec) f, LEAP_ARGUMENTS) {
  const Count i = threadIndex();
  if (i < owned) leap(i, type[i], f[i], LEAP_PARAMETERS);
}

KERNEL(placeAtoms)(Count owned, ARRAY(const int) type, ARRAY(const Vec) x, PLACE_ARGUMENTS) {
  const Count i = threadIndex();
  if (i < owned) place(i, type[i], x[i], PLACE_PARAMETERS);
}
