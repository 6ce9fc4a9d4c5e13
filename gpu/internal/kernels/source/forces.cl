// The force pass. The equations are in lj.go, eam.go and table.go of package potential.
// Variants: OneTypeLJ|LJ|EAM|Table Plain|Tally Mixed|Double
#include "kick_drift.h"
#include "pairs.h"

// Interaction is what one pair gives an atom. The force is g times the distance vector.
typedef struct {
  Real g, energy;
} Interaction;

HELPER Interaction lennardJones(Pair d, Term term, bool within) {
  const Real ratio = term.sigma2OrScale * reciprocal(d.r2), s = within ? ratio : 0, s2 = s * s, s3 = s2 * s;
  Interaction pair = {s2 * s2 * fma(s2, s, (Real)-0.5) * term.forceScale, 0};
  if (WITH_TALLY && within) pair.energy = term.energyScaleOrLowest * fma(s3, s3 - 1, -term.offset);
  return pair;
}

// Returns a number's exponent with its first binary digits, and leaves the rest as a fraction.
HELPER int split(Real u, int digits, Real *fraction) {
#if WITH_DOUBLE
  const Word bits = bitsOf(u);
  *fraction = fromBits((bits << digits & 0xfffffffffffff) | 0x3ff0000000000000) - 1;
  return bits >> (52 - digits);
#else
  const unsigned bits = bitsOfFloat(u);
  *fraction = floatFromBits((bits << digits & 0x7fffff) | 0x3f800000) - 1;
  return bits >> (23 - digits);
#endif
}

HELPER Interaction tabulated(Pair d, Term term, bool within, ARRAY(const Row) rows, ARRAY(const Shape) shape) {
  Real t;
  const Real u = fmax(fma(d.r2, term.sigma2OrScale, term.offset), term.energyScaleOrLowest);
  const int leading = split(shape->narrow ? (Real)(float)u : u, shape->bits, &t),
            row = within ? term.incomingOrBase + leading : 0;
  const Row force = rows[row];
  Interaction pair = {ROW_VALUE(force, t) * term.forceScale, 0};
  if (WITH_TALLY) {
    const Row energy = rows[(int)shape->energyRows + row];
    pair.energy = ROW_VALUE(energy, t) / 2;
  }
  return pair;
}

// Embedded is what all of an atom's EAM pairs need.
typedef struct {
  Real perDr, lastRow, perQuantum, slope;
} Embedded;

HELPER Interaction embeddedAtom(Pair d, Term term, Embedded own, Real otherSlope, ARRAY(const Row) rows) {
  const Real r = sqrt(d.r2), inverse = reciprocal(r), perLength = inverse * own.perQuantum;
  LOCATE(Real, row, t, r * own.perDr, own.lastRow);
  Row density = rows[term.incomingOrBase + row];
  const Real incoming = ROW_SLOPE(density, t);
  Real outgoing = incoming;
  if (term.outgoing != term.incomingOrBase) {
    density = rows[term.outgoing + row];
    outgoing = ROW_SLOPE(density, t);
  }
  const Row rPhi = rows[term.rPhi + row];
  const Real phi = ROW_VALUE(rPhi, t) * perLength;
  const Real slope = fma(own.slope, incoming, fma(otherSlope, outgoing, ROW_SLOPE(rPhi, t) * perLength));
  return MAKE(Interaction){fma(-slope, own.perDr, phi * inverse) * perLength, phi / 2};
}

// The places of an atom's sums: the force, and with a tally also the virial and the energy.
enum { firstVirial = 3, energySum = 9, pairSums = WITH_TALLY ? 10 : 3 };

// Adds this lane's share of an atom's pairs to its sums.
HELPER void sumPairs(Count i, Real *sums, GLOBAL const Model *model, ARRAY(const double) slopes, PAIR_ARGUMENTS) {
  Walk walk;
  beginWalk(&walk, i, LIST_PARAMETERS);
  const Count firstTerm = walk.own.type * model->types;
  const Term onlyTerm = terms[firstTerm + 1];
  Embedded own = {0, 0, 0, 0};
  if (WITH_EAM) {
    own = MAKE(Embedded){(Real)(shape->perDr * model->quantum), (Real)shape->lastRow, (Real)model->perQuantum,
                         (Real)slopes[i]};
  }
#pragma unroll 1
  while (nextBatch(&walk, LIST_PARAMETERS)) {
#pragma unroll
    for (int k = 0; k < batchSlots; k++) {
      const Pair d = pairOf(&walk, k);
      const Term term = WITH_ONETYPELJ ? onlyTerm : terms[firstTerm + d.type];
      const bool within = d.r2 < term.cutoff2 && !d.padding;
      Interaction pair = {0, 0};
      if (WITH_TABLE) pair = tabulated(d, term, within, rows, shape);
      else if (!WITH_EAM) pair = lennardJones(d, term, within);
      else if (within) pair = embeddedAtom(d, term, own, (Real)slopes[d.slot], rows);

      sums[0] = fma(pair.g, d.x, sums[0]), sums[1] = fma(pair.g, d.y, sums[1]), sums[2] = fma(pair.g, d.z, sums[2]);
#if WITH_TALLY
      const Real products[6] = {d.x * d.x, d.y * d.y, d.z * d.z, d.x * d.y, d.x * d.z, d.y * d.z};
#pragma unroll
      for (int c = 0; c < 6; c++) sums[firstVirial + c] = fma(pair.g, products[c], sums[firstVirial + c]);
      sums[energySum] += pair.energy;
#endif
    }
  }
}

// tallies holds seven arrays with a value for each atom: the virial's components, then the energy.
// With adding, the results go on top of what f and tallies hold.
KERNEL(forces)(Count threads, Count adding, PAIR_ARGUMENTS, ARRAY(const double) slopes, ARRAY(const double) embedded,
               ARRAY(Vec) f, ARRAY(double) tallies, ARRAY(Tensor) virials, INTEGRATE_ARGUMENTS) {
  SCRATCH(Real, scratch, pairSums);
  const Count i = threadIndex() >> laneBits;
  const bool working = hasAtom(threads, PAIR_PARAMETERS);
  if (!working && idleLanesMayReturn) return;
  Real sums[pairSums] = {0};
  if (working) sumPairs(i, sums, model, slopes, PAIR_PARAMETERS);
  sumLanes(sums, pairSums, laneBits, scratch);
  if (!working || laneOf(laneBits) != 0) return;

  Vec force = {{sums[0], sums[1], sums[2]}};
  for (int axis = 0; adding && axis < 3; axis++) force.at[axis] += f[i].at[axis];
  if (f) f[i] = force;
#if WITH_TALLY
  const Count owned = threads >> laneBits;
  const double halfQuantum = model->quantum / 2;
#pragma unroll
  for (int c = 0; c < 7; c++) {
    const double sum = sums[firstVirial + c], value = c < 6 ? sum * halfQuantum : sum + (WITH_EAM ? embedded[i] : 0);
    tallies[c * owned + i] = adding ? tallies[c * owned + i] + value : value;
    if (virials && c < 6) virials[i].at[c] = value;
  }
#endif
  kickDrift(i, positions[i].type, force, INTEGRATE_PARAMETERS);
}
