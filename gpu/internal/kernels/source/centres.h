// What the many-body kernels share: finding an atom's bonds, and booking what came of them.
// See device/reverse_forces.go.
#include "manybody.h"

HELPER double manybody_fastExp(double x) { return exp(x); }
HELPER double manybody_fastLog(double x) { return log(x); }

HELPER Phase manybody_halfTurns(double x) {
  Phase at;
  sineAndCosineOfHalfTurns(x, &at.sine, &at.cosine);
  return at;
}

// A launch takes so many atoms from first on.
#define CHUNK_ARGUMENTS                                                                                                \
  Count first, Count atoms, ARRAY(Word) scratch, ARRAY(const int) type, ARRAY(const int) element, Count sharing
#define CHUNK_PARAMETERS first, atoms, scratch, type, element, sharing

#define FIND_ARGUMENTS                                                                                                 \
  Count laneBits, Count stride, ARRAY(const int) batchCounts, ARRAY(const int) listed, ARRAY(const Vec) x,             \
      ARRAY(const int) id, Count types, ARRAY(const double) cutoffs2, double closest2
#define FIND_PARAMETERS laneBits, stride, batchCounts, listed, x, id, types, cutoffs2, closest2

// A null tallies means that none are wanted.
#define BOOK_ARGUMENTS                                                                                                 \
  Count owned, double perUnit, Count words, ARRAY(Word) reverseForces, ARRAY(Vec) stageForces, ARRAY(double) tallies
#define BOOK_PARAMETERS owned, perUnit, words, reverseForces, stageForces, tallies

// The scratch has the first bonds of all the launch's warps, then their second bonds, and so on.
HELPER BondSlice bondsOf(Count t, int count, CHUNK_ARGUMENTS) {
  GLOBAL InterleavedBond *own = (GLOBAL InterleavedBond *)(scratch + (unsigned)t % warpThreads);
  return MAKE(BondSlice){own + (unsigned)t / warpThreads, count, (unsigned)(atoms + warpThreads - 1) / warpThreads};
}

// One thread walks the whole list, whatever lanes pairs.h has dealt it to.
HELPER BondSlice findBonds(Count t, CHUNK_ARGUMENTS, FIND_ARGUMENTS) {
  const Count i = first + t;
  const Vec own = x[i];
  BondSlice found = bondsOf(t, 0, CHUNK_PARAMETERS);
#pragma unroll 1
  for (int k = 0, end = batchCounts[i] * batchSlots; k < end; k++) {
    const int batch = k / batchSlots, row = batch >> laneBits;
    const int j = listed[(row * stride + (i << laneBits) + batch - (row << laneBits)) * batchSlots + k % batchSlots];
    const Vector to = {x[j].at[0] - own.at[0], x[j].at[1] - own.at[1], x[j].at[2] - own.at[2]};
    const double r2 = manybody_Vector_dot(to, to);
    if (j == i || !(r2 < cutoffs2[type[i] * types + type[j]]) || r2 < closest2) continue;
    GLOBAL InterleavedBond *b = &ELEMENT(found, found.count++);
    b->slot = j, b->reversed = manybody_Reversed(id[i], id[j]), b->element = element[type[j]];
    manybody_Bond_Begin(b, to, r2, sharing);
  }
  return found;
}

HELPER void book(Count i, double energy, BondSlice own, BOOK_ARGUMENTS) {
  Word total[3] = {0, 0, 0};
  double size = 0;
#pragma unroll 1
  for (int k = 0; k < own.count; k++) {
    GLOBAL const InterleavedBond *b = &ELEMENT(own, k);
    const double force[3] = {b->force.x, b->force.y, b->force.z};
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
      const Word amount = toCount(force[axis] * perUnit);
      atomicAddWord(&reverseForces[b->slot * words + axis], amount);
      total[axis] += amount, size += fabs(force[axis]);
    }
#pragma unroll 1
    for (int word = 3; word < words; word++) {
      const Word share = toCount(((GLOBAL const double *)&b->share)[(word - 3) * warpThreads] * perUnit);
      atomicAddWord(&reverseForces[b->slot * words + word], share);
      atomicAddWord(&reverseForces[i * words + word], -share);
    }
  }
  for (int axis = 0; axis < 3; axis++) atomicAddWord(&reverseForces[i * words + axis], -total[axis]);
  Vector pulled = manybody_Pulled(own);
  if (!(size * perUnit < largestReverseForce)) pulled.x = energy = NAN;
  stageForces[i].at[0] += pulled.x, stageForces[i].at[1] += pulled.y, stageForces[i].at[2] += pulled.z;
  if (!tallies) return;
  const Tally sum = manybody_Total(energy, own);
  const double values[7] = {sum.xx, sum.yy, sum.zz, sum.xy, sum.xz, sum.yz, sum.energy};
  for (int c = 0; c < 7; c++) tallies[c * owned + i] += values[c];
}
