// The force pass. The equations are in lj.go, eam.go and table.go of package potential.
#include "leap.cuh"
#include "pairs.cuh"

// The second name in each union is a table's.
template <class Real> struct alignas(16) Term {
  Real cutoff2;
  union {
    Real sigma2, scale;
  };
  Real forceScale, offset;
  union {
    Real energyScale, lowest;
  };
  union {
    int incoming, base;
  };
  int outgoing, rPhi; // with incoming, EAM's first rows
};

// How a part's rows are laid out.
struct Shape {
  double perDr, lastRow, drho, rhoMax, lastRhoRow; // EAM's
  Count bits, energyRows, narrow;                  // a table's
};

template <class Real> struct alignas(16) Row {
  Real c3, c2, c1, c0;
  HELPER Real at(Real t) const { return fma(fma(fma(c3, t, c2), t, c1), t, c0); }
};

#define PAIR_ARGUMENTS(P)                                                                                              \
  LIST_ARGUMENTS(P), Array<const Term<P::Real>> terms, Array<const Row<P::Real>> rows, Array<const Shape> shape,       \
      Count zone, Array<const int> zones
#define PAIR_PARAMETERS LIST_PARAMETERS, terms, rows, shape, zone, zones

// Interval is where a distance falls in EAM's tables.
template <class Real> struct Interval {
  int row;
  Real t;
  HELPER Interval(Real position, Real lastRow)
      : row(int(fmax(fmin(position, lastRow), Real(0)))), t(fmin(position - Real(row), Real(1))) {}
  HELPER Real value(const Row<Real> c) const { return c.at(t); }
  HELPER Real slope(const Row<Real> c) const { return fma(fma(3 * c.c3, t, 2 * c.c2), t, c.c1); }
};

template <class P>
HELPER void embed(Count threads, Array<const Model> model, Array<const int> embeddingRows, PAIR_ARGUMENTS(typename P),
                  Array<const Row<double>> exactRows, Array<double> slopes, Array<double> energies) {
  using Real = typename P::Real;
  if (threadIndex() >= threads) return;
  const Count i = threadIndex() >> laneBits;
  if (zone != Whole && zones[i / warpThreads] != zone) return;
  const auto own = positions[i];
  const Count firstTerm = own.type * model[0].types;
  const Real perDr = shape[0].perDr * model[0].quantum, lastRow = shape[0].lastRow;
  Real density[1] = {};
  eachPair<P>(i, own, LIST_PARAMETERS, [&](const Pair<Real> &d) {
    const auto &term = terms[firstTerm + d.type];
    if (d.r2 < term.cutoff2 && !d.padding) {
      const Interval<Real> at(sqrt(d.r2) * perDr, lastRow);
      density[0] += at.value(rows[term.incoming + at.row]);
    }
  });
  sumLanes(density, laneBits);
  if (laneOf(laneBits) != 0) return;

  slopes[i] = energies[i] = 0;
  if (embeddingRows[own.type] < 0) return;
  const Interval<double> at(density[0] * (1 / shape[0].drho), shape[0].lastRhoRow);
  const Row<double> row = exactRows[embeddingRows[own.type] + at.row];
  const double slope = at.slope(row) / shape[0].drho;
  slopes[i] = slope;
  energies[i] = at.value(row) + slope * fmax(density[0] - shape[0].rhoMax, 0.0);
}

enum Potential { OneTypeLJ, LJ, EAM, Table };

// tallies holds seven arrays with a value for each atom: the virial's components, then the energy.
// With adding, the results go on top of what f and tallies hold.
template <class P, Potential potential, bool tally>
HELPER void forces(Count threads, Count adding, PAIR_ARGUMENTS(typename P), Array<const double> slopes,
                   Array<const double> embedded, Array<Vec> f, Array<double> tallies, Array<Tensor> virials,
                   LEAP_ARGUMENTS(typename P)) {
  using Real = typename P::Real;
  if (threadIndex() >= threads) return;
  const Count i = threadIndex() >> laneBits, owned = threads >> laneBits;
  if (zone != Whole && zones[i / warpThreads] != zone) return;
  const auto own = positions[i];
  const Count firstTerm = own.type * model[0].types;
  const Term<Real> onlyTerm = terms[firstTerm + 1];
  const Real perDr = potential == EAM ? shape[0].perDr * model[0].quantum : 0,
             lastRow = potential == EAM ? shape[0].lastRow : 0;
  const Real perQuantum = model[0].perQuantum;
  const int bits = potential == Table ? shape[0].bits : 0;
  const Real ownSlope = potential == EAM ? slopes[i] : 0;
  Real total[3] = {}, sums[7] = {};

  eachPair<P>(i, own, LIST_PARAMETERS, [&](const Pair<Real> &d) {
    const Term<Real> term = potential == OneTypeLJ ? onlyTerm : terms[firstTerm + d.type];
    const bool within = d.r2 < term.cutoff2 && !d.padding;
    Real g = 0, energy = 0; // the force is g times d
    if (potential == Table) {
      Real t;
      const Real u = fmax(fma(d.r2, term.scale, term.offset), term.lowest);
      const int leading = P::split(shape[0].narrow ? Real(float(u)) : u, bits, t),
                row = within ? term.base + leading : 0;
      g = Row<Real>(rows[row]).at(t) * term.forceScale;
      if (tally) energy = Row<Real>(rows[shape[0].energyRows + row]).at(t) / 2;
    } else if (potential != EAM) {
      const Real ratio = term.sigma2 * P::reciprocal(d.r2), s = within ? ratio : 0, s2 = s * s, s3 = s2 * s;
      g = s2 * s2 * fma(s2, s, Real(-0.5)) * term.forceScale;
      if (tally && within) energy = term.energyScale * fma(s3, s3 - 1, -term.offset);
    } else if (within) {
      const Real r = sqrt(d.r2), inverse = P::reciprocal(r), perLength = inverse * perQuantum;
      const Interval<Real> at(r * perDr, lastRow);
      const Real incoming = at.slope(rows[term.incoming + at.row]);
      const Real outgoing = term.outgoing == term.incoming ? incoming : at.slope(rows[term.outgoing + at.row]);
      const Row<Real> rPhi = rows[term.rPhi + at.row];
      const Real phi = at.value(rPhi) * perLength;
      const Real slope = fma(ownSlope, incoming, fma(Real(slopes[d.slot]), outgoing, at.slope(rPhi) * perLength));
      g = fma(-slope, perDr, phi * inverse) * perLength;
      energy = phi / 2;
    }
    total[0] = fma(g, d.x, total[0]), total[1] = fma(g, d.y, total[1]), total[2] = fma(g, d.z, total[2]);
    if (tally) {
      const Real products[6] = {d.x * d.x, d.y * d.y, d.z * d.z, d.x * d.y, d.x * d.z, d.y * d.z};
      for (int c = 0; c < 6; c++) sums[c] = fma(g, products[c], sums[c]);
      sums[6] += energy;
    }
  });
  sumLanes(total, laneBits);
  if (tally) sumLanes(sums, laneBits);
  if (laneOf(laneBits) != 0) return;

  Vec force = {{total[0], total[1], total[2]}};
  for (int axis = 0; adding && axis < 3; axis++) force.at[axis] += f[i].at[axis];
  if (f) f[i] = force;
  if (tally) {
    const double halfQuantum = model[0].quantum / 2;
    auto keep = [&](int c, double value) { tallies[c * owned + i] = adding ? tallies[c * owned + i] + value : value; };
    for (int c = 0; c < 6; c++) keep(c, sums[c] * halfQuantum);
    for (int c = 0; virials && c < 6; c++) virials[i].at[c] = sums[c] * halfQuantum;
    keep(6, sums[6] + (potential == EAM ? embedded[i] : 0));
  }
  leap<P>(i, own.type, force, LEAP_PARAMETERS);
}

// The force pass of a potential whose sweeps have done the work. Any array but swept may be null.
template <class P>
HELPER void addUpSweeps(Count owned, Array<const int> type, Array<const Vec> swept, Array<const double> tallies,
                        Array<const Count> reactions, Count words, double unit, Array<Vec> f, Array<double> energies,
                        Array<Tensor> virials, LEAP_ARGUMENTS(typename P)) {
  const Count i = threadIndex();
  if (i >= owned) return;
  auto reaction = [&](int word) { return reactions ? double(reactions[i * words + word]) * unit : 0; };
  Vec force = swept[i];
  for (int axis = 0; axis < 3; axis++) force.at[axis] += reaction(axis);
  if (f) f[i] = force;
  if (energies) energies[i] = tallies[6 * owned + i] + reaction(3);
  for (int c = 0; virials && c < 6; c++) virials[i].at[c] = tallies[c * owned + i] + reaction(4 + c);
  leap<P>(i, type[i], force, LEAP_PARAMETERS);
}

#define FORCES_KERNEL(P, potential, Tally, tally)                                                                      \
  KERNEL(forces##potential##Tally##P, Count threads, Count adding, PAIR_ARGUMENTS(P), Array<const double> slopes,      \
         Array<const double> embedded, Array<Vec> f, Array<double> tallies, Array<Tensor> virials, LEAP_ARGUMENTS(P)) {\
    forces<P, potential, tally>(threads, adding, PAIR_PARAMETERS, slopes, embedded, f, tallies, virials,              \
                                LEAP_PARAMETERS);                                                                      \
  }
#define FORCES_KERNELS(P, potential) FORCES_KERNEL(P, potential, Plain, false) FORCES_KERNEL(P, potential, Tally, true)

#define STEP_KERNELS(P)                                                                                                \
  FORCES_KERNELS(P, OneTypeLJ)                                                                                         \
  FORCES_KERNELS(P, LJ)                                                                                                \
  FORCES_KERNELS(P, EAM)                                                                                               \
  FORCES_KERNELS(P, Table)                                                                                             \
  KERNEL(addUpSweeps##P, Count owned, Array<const int> type, Array<const Vec> swept, Array<const double> tallies,      \
         Array<const Count> reactions, Count words, double unit, Array<Vec> f, Array<double> energies,                 \
         Array<Tensor> virials, LEAP_ARGUMENTS(P)) {                                                                   \
    addUpSweeps<P>(owned, type, swept, tallies, reactions, words, unit, f, energies, virials, LEAP_PARAMETERS);        \
  }                                                                                                                    \
  KERNEL(embed##P, Count threads, Array<const Model> model, Array<const int> embeddingRows, PAIR_ARGUMENTS(P),         \
         Array<const Row<double>> exactRows, Array<double> slopes, Array<double> energies) {                           \
    embed<P>(threads, model, embeddingRows, PAIR_PARAMETERS, exactRows, slopes, energies);                             \
  }
FOR_EACH_PRECISION(STEP_KERNELS)
