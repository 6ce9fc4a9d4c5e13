// Thermo's reductions, in an order that depends only on the sizes.
#include "common.h"

// Thread t sums atoms t, t + parts, … into partial[value * parts + t]. What a null array would give stays 0.
KERNEL(sumAtoms)(Count parts, Count owned, ARRAY(const Species) species, ARRAY(const int) id, ARRAY(const int) type,
                 ARRAY(const Vec) v, ARRAY(const Vec) f, ARRAY(const double) tallies, ARRAY(double) partial) {
  const Count t = threadIndex();
  if (t >= parts) return;
  double sums[sumCount] = {0};
  for (Count i = t; i < owned; i += parts) {
    if (tallies) {
      for (int c = 0; c < 7; c++) sums[virialSum + c] += tallies[c * owned + i];
    }
    if (!v) continue;
    const double mass = species[type[i]].mass, x = v[i].at[0], y = v[i].at[1], z = v[i].at[2];
    const double products[6] = {mass * x * x, mass * y * y, mass * z * z, mass * x * y, mass * x * z, mass * y * z};
    for (int c = 0; c < 6; c++) sums[kineticSum + c] += products[c];
    for (int axis = 0; axis < 3; axis++) {
      const double force = f[i].at[axis];
      sums[force2Sum] += force * force;
      sums[forceMaxSum] = fmax(sums[forceMaxSum], fabs(force));
      if (id && !(isfinite(force) && isfinite(v[i].at[axis]))) sums[culpritSum] = fmax(sums[culpritSum], (double)id[i]);
    }
  }
  sums[virialSum] += sums[virialSum + 1] + sums[virialSum + 2]; // see atom.Traced
  for (int c = 0; c < sumCount; c++) partial[c * parts + t] = sums[c];
}

// Folds each value's many parts into fewer.
KERNEL(foldSums)(Count threads, Count many, ARRAY(const double) from, ARRAY(double) to) {
  const Count t = threadIndex();
  if (t >= threads) return;
  const Count fewer = threads / sumCount, value = t / fewer;
  double result = 0;
  for (Count k = t % fewer; k < many; k += fewer) {
    const double part = from[value * many + k];
    result = value < forceMaxSum ? result + part : fmax(result, part);
  }
  to[t] = result;
}
