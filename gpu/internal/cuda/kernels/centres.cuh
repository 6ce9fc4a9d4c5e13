// What the many-body kernels share: finding an atom's bonds, and booking what came of them. See device/reactions.go.
#pragma once
#include "bonds.cuh"

HELPER double bonds::fastExp(double x) { return exp(x); }
HELPER double bonds::fastLog(double x) { return log(x); }

HELPER bonds::phase bonds::halfTurns(double x) {
  phase at;
  sincospi(x, &at.sine_, &at.cosine_);
  return at;
}

// A launch takes the atoms from first on. Its atom t keeps its bond k at scratch[k * atoms + t].
#define CHUNK_ARGUMENTS                                                                                                \
  Count first, Count atoms, Array<bonds::Bond> scratch, Array<const int> type, Array<const int> element, Count sharing
#define CHUNK_PARAMETERS first, atoms, scratch, type, element, sharing

#define FIND_ARGUMENTS                                                                                                 \
  Count laneBits, Count stride, Array<const int> batchCounts, Array<const int> listed, Array<const Vec> x,             \
      Array<const int> id, Count types, Array<const double> cutoffs2, double closest2
#define FIND_PARAMETERS laneBits, stride, batchCounts, listed, x, id, types, cutoffs2, closest2

// A null tallies means that none are wanted.
#define BOOK_ARGUMENTS                                                                                                 \
  Count owned, double perUnit, Count words, Array<Word> reactions, Array<Vec> swept, Array<double> tallies
#define BOOK_PARAMETERS owned, perUnit, words, reactions, swept, tallies

// One thread walks the whole list, whatever lanes pairs.cuh has dealt it to.
HELPER Slice<bonds::Bond> findBonds(Count t, CHUNK_ARGUMENTS, FIND_ARGUMENTS) {
  const Count i = first + t;
  const Vec own = x[i];
  Slice<bonds::Bond> found = {scratch + t, 0, atoms};
#pragma unroll 1
  for (int k = 0, end = batchCounts[i] * batchSlots; k < end; k++) {
    const int batch = k / batchSlots, row = batch >> laneBits;
    const int j = listed[(row * stride + (i << laneBits) + batch - (row << laneBits)) * batchSlots + k % batchSlots];
    const bonds::Vector to = {x[j].at[0] - own.at[0], x[j].at[1] - own.at[1], x[j].at[2] - own.at[2]};
    const double r2 = bonds::Vector_dot(to, to);
    if (j == i || !(r2 < cutoffs2[type[i] * types + type[j]]) || r2 < closest2) continue;
    bonds::Bond &b = found[found.count++];
    b.Slot_ = j, b.ID_ = id[j], b.Element_ = element[type[j]];
    bonds::Bond_Begin(&b, to, r2, sharing);
  }
  return found;
}

HELPER void book(Count i, double energy, Slice<bonds::Bond> own, BOOK_ARGUMENTS) {
  constexpr double largestReaction = 0x1p58;
  auto amount = [&](double value) { return Word(Count(value * perUnit)); };
  Word total[3] = {};
  double size = 0;
#pragma unroll 1
  for (int k = 0; k < own.count; k++) {
    const bonds::Bond &b = own[k];
    const double force[3] = {b.Force_.X_, b.Force_.Y_, b.Force_.Z_};
    for (int axis = 0; axis < 3; axis++) {
      atomicAdd(&reactions[b.Slot_ * words + axis], amount(force[axis]));
      total[axis] += amount(force[axis]), size += fabs(force[axis]);
    }
#pragma unroll 1
    for (int word = 3; word < words; word++) {
      const Word share = amount((&b.Share_.Energy_)[word - 3]);
      atomicAdd(&reactions[b.Slot_ * words + word], share);
      atomicAdd(&reactions[i * words + word], -share);
    }
  }
  for (int axis = 0; axis < 3; axis++) atomicAdd(&reactions[i * words + axis], -total[axis]);
  bonds::Vector pulled = bonds::Pulled(own);
  if (!(size * perUnit < largestReaction)) pulled.X_ = energy = NAN;
  swept[i].at[0] += pulled.X_, swept[i].at[1] += pulled.Y_, swept[i].at[2] += pulled.Z_;
  if (!tallies) return;
  const bonds::Tally sum = bonds::Total(energy, own);
  const double values[7] = {sum.XX_, sum.YY_, sum.ZZ_, sum.XY_, sum.XZ_, sum.YZ_, sum.Energy_};
  for (int c = 0; c < 7; c++) tallies[c * owned + i] += values[c];
}
