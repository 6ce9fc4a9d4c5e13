// Moving atoms, and showing the pair kernels where they are.
#include "position.h"

// A null listedAt means no displacement check. A placing that finds an atom too far writes its number to movedAt.
#define PACKING_ARGUMENTS                                                                                              \
  ARRAY(const Model) model, ARRAY(Position) next, ARRAY(const Vec) listedAt, double allowance2, ARRAY(int) movedAt,    \
      Count packing
#define PACKING_PARAMETERS model, next, listedAt, allowance2, movedAt, packing

// A null next means no drift.
#define INTEGRATE_ARGUMENTS                                                                                            \
  Count group, Count kicks, ARRAY(const Species) species, ARRAY(const unsigned) mask, ARRAY(Vec) x, ARRAY(Vec) v,      \
      PACKING_ARGUMENTS
#define INTEGRATE_PARAMETERS group, kicks, species, mask, x, v, PACKING_PARAMETERS

HELPER void packPosition(Count i, int type, Vec position, PACKING_ARGUMENTS) {
  next[i] = positionOf(model, position, type);
  if (!listedAt) return;
  double moved2 = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double moved = position.at[axis] - listedAt[i].at[axis];
    moved2 += moved * moved;
  }
  if (!(moved2 <= allowance2)) atomicSetInt(movedAt, (int)packing);
}

// Two half-kicks stay two additions, so that a fused step gives the same bits as a plain one.
HELPER void kickDrift(Count i, int type, Vec force, INTEGRATE_ARGUMENTS) {
  if (kicks == 0) return;
  const bool moving = mask[i] & group;
  Vec velocity = v[i];
  if (moving) {
    for (int axis = 0; axis < 3; axis++) {
      const double kick = species[type].halfKick * force.at[axis];
      velocity.at[axis] += kick;
      if (kicks == 2) velocity.at[axis] += kick;
    }
    v[i] = velocity;
  }
  if (!next) return;
  Vec position = x[i];
  if (moving) {
    for (int axis = 0; axis < 3; axis++) position.at[axis] += model->timestep * velocity.at[axis];
    x[i] = position;
  }
  packPosition(i, type, position, PACKING_PARAMETERS);
}
