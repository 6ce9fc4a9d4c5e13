// The kicks and the drift, where no force pass does them.
// Variants: Mixed|Double
#include "kick_drift.h"

KERNEL(kickDriftAtoms)(Count owned, ARRAY(const int) type, ARRAY(const Vec) f, INTEGRATE_ARGUMENTS) {
  const Count i = threadIndex();
  if (i < owned) kickDrift(i, type[i], f[i], INTEGRATE_PARAMETERS);
}

KERNEL(packOwnedPositions)(Count owned, ARRAY(const int) type, ARRAY(const Vec) x, PACKING_ARGUMENTS) {
  const Count i = threadIndex();
  if (i < owned) packPosition(i, type[i], x[i], PACKING_PARAMETERS);
}
