// Packing and unpacking the ghosts' positions.
// Variants: Mixed|Double
#include "position.h"

// The first ghosts are this rank's own images, and go straight to their slots, after the owned atoms.
KERNEL(packHaloX)(Count n, Count images, Count owned, ARRAY(const Ghost) ghosts, ARRAY(Vec) x, ARRAY(Vec) packed,
                      ARRAY(const Region) regions, ARRAY(const Model) model, ARRAY(const int) type,
                      ARRAY(Position) positions, double edgeX, double edgeY, double edgeZ) {
  const Count k = threadIndex();
  if (k >= n) return;
  const Ghost ghost = ghosts[k];
  Vec shifted = x[ghost.source];
  const double edges[3] = {edgeX, edgeY, edgeZ};
  for (int axis = 0; axis < 3; axis++) shifted.at[axis] += regions[ghost.region].periods.at[axis] * edges[axis];
  if (k < images) {
    x[owned + k] = shifted;
    positions[owned + k] = positionOf(model, shifted, type[ghost.source]);
  } else {
    packed[k - images] = shifted;
  }
}

KERNEL(unpackHaloX)(Count n, Count first, ARRAY(const Vec) received, ARRAY(Vec) x, ARRAY(const Model) model,
                        ARRAY(const int) type, ARRAY(Position) positions) {
  const Count k = threadIndex();
  if (k >= n) return;
  const Vec position = received[k];
  x[first + k] = position;
  positions[first + k] = positionOf(model, position, type[first + k]);
}
