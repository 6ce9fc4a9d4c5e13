// The force pass of a potential whose force stages have done the work.
// Variants: Mixed|Double
#include "kick_drift.h"

HELPER double reverseForceAt(ARRAY(const Count) reverseForces, Count word, double unit) {
  return reverseForces ? (double)reverseForces[word] * unit : 0;
}

// Any array but stageForces may be null.
KERNEL(addUpStages)(Count owned, ARRAY(const int) type, ARRAY(const Vec) stageForces, ARRAY(const double) tallies,
                    ARRAY(const Count) reverseForces, Count words, double unit, ARRAY(Vec) f, ARRAY(double) energies,
                    ARRAY(Tensor) virials, INTEGRATE_ARGUMENTS) {
  const Count i = threadIndex(), row = i * words;
  if (i >= owned) return;
  Vec force = stageForces[i];
  for (int axis = 0; axis < 3; axis++) force.at[axis] += reverseForceAt(reverseForces, row + axis, unit);
  if (f) f[i] = force;
  if (energies) energies[i] = tallies[6 * owned + i] + reverseForceAt(reverseForces, row + 3, unit);
  for (int c = 0; virials && c < 6; c++)
    virials[i].at[c] = tallies[c * owned + i] + reverseForceAt(reverseForces, row + 4 + c, unit);
  kickDrift(i, type[i], force, INTEGRATE_PARAMETERS);
}
