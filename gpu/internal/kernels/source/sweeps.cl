// The force pass of a potential whose sweeps have done the work.
// Variants: Mixed|Double
#include "leap.h"

HELPER double reactionAt(ARRAY(const Count) reactions, Count word, double unit) {
  return reactions ? (double)reactions[word] * unit : 0;
}

// Any array but swept may be null.
KERNEL(addUpSweeps)(Count owned, ARRAY(const int) type, ARRAY(const Vec) swept, ARRAY(const double) tallies,
                    ARRAY(const Count) reactions, Count words, double unit, ARRAY(Vec) f, ARRAY(double) energies,
                    ARRAY(Tensor) virials, LEAP_ARGUMENTS) {
  const Count i = threadIndex(), row = i * words;
  if (i >= owned) return;
  Vec force = swept[i];
  for (int axis = 0; axis < 3; axis++) force.at[axis] += reactionAt(reactions, row + axis, unit);
  if (f) f[i] = force;
  if (energies) energies[i] = tallies[6 * owned + i] + reactionAt(reactions, row + 3, unit);
  for (int c = 0; virials && c < 6; c++)
    virials[i].at[c] = tallies[c * owned + i] + reactionAt(reactions, row + 4 + c, unit);
  leap(i, type[i], force, LEAP_PARAMETERS);
}
