// Moving atoms, and showing the pair kernels where they are.
#include "position.h"

// A null listedAt means no displacement check. A placing that finds an atom too far writes its number to movedAt.
#define PLACE_ARGUMENTS                                                                                                \
  ARRAY(const Model) model, ARRAY(Position) next, ARRAY(const Vec) listedAt, double allowance2, ARRAY(int) movedAt,    \
      Count placing
#define PLACE_PARAMETERS model, next, listedAt, allowance2, movedAt, placing

// A null next means no drift.
#define LEAP_ARGUMENTS                                                                                                 \
  Count group, Count kicks, ARRAY(const Species) species, ARRAY(const unsigned) mask, ARRAY(Vec) x, ARRAY(Vec) v,      \
      PLACE_ARGUMENTS
#define LEAP_PARAMETERS group, kicks, species, mask, x, v, PLACE_PARAMETERS

HELPER void place(Count i, int type, Vec position, PLACE_ARGUMENTS) {
  next[i] = positionOf(model, position, type);
  if (!listedAt) return;
  double moved2 = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double moved = position.at[axis] - listedAt[i].at[axis];
    moved2 += moved * moved;
  }
  if (!(moved2 <= allowance2)) atomicSetInt(movedAt, (int)placing);
}

// Two half-kicks stay two additions, so that a fused step gives the same bits as a plain one.
HELPER void leap(Count i, int type, Vec force, LEAP_ARGUMENTS) {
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
  place(i, type, position, PLACE_PARAMETERS);
}
