// Packing one value of each ghost.
// Variants: Ints|Reals
#include "common.h"

#if WITH_INTS
typedef int Value;
#else
typedef double Value;
#endif

// The first ghosts are this rank's own images, and go straight to their slots, after the owned atoms.
KERNEL(pack)(Count n, Count images, Count owned, ARRAY(const Ghost) ghosts, ARRAY(Value) values, ARRAY(Value) packed) {
  const Count k = threadIndex();
  if (k >= n) return;
  const Value value = values[ghosts[k].source];
  if (k < images) values[owned + k] = value;
  else packed[k - images] = value;
}
