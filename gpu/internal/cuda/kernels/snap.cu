// SNAP, as potential/snap.go describes it. A warp holds 32 atoms, and does the same piece of work for each.
#include "centres.cuh"

constexpr int maxLevel = 14;

struct alignas(16) Complex {
  double re, im;
};

HELPER Complex plusProduct(Complex sum, Complex a, Complex b) {
  return {fma(-a.im, b.im, fma(a.re, b.re, sum.re)), fma(a.im, b.re, fma(a.re, b.im, sum.im))};
}

// potential.Adjoint in Go.
struct alignas(16) Adjoint {
  int entry, mirror, sign, end;
};

#define SNAP_ARGUMENTS                                                                                                 \
  Count levels, Count entries, Count elements, Array<const bonds::SNAPTerm> terms, Array<int> bondCounts

// Piece is a thread's atom and its piece of that atom's work. Adjacent warps have the same atoms, and so share their
// loads.
struct Piece {
  Count atom, firstEntry; // the atom's entries of V and of G lie a warp apart
  int number;
  HELPER Piece(Count pieces, Count entries) {
    const unsigned warp = threadIndex() / warpThreads, tile = warp / unsigned(pieces);
    atom = Count(tile) * warpThreads + placeInWarp(), number = warp - tile * unsigned(pieces);
    firstEntry = tile * entries * warpThreads + placeInWarp();
  }
};

// Grows the rows of one number, in registers. visit gets the place of each value from the number's first on, the value,
// the two that it grew from, and how many times A + Bt is in it.
template <class Visit> HELPER void eachValue(const bonds::Point &p, double start, int number, int levels, Visit visit) {
  Complex row[maxLevel + 1] = {{start, 0}};
  int place = 0;
  if (number == 0) visit(place++, row[0], Complex{}, Complex{}, 0);
#pragma unroll 1
  for (int level = 1; level <= levels; level++) {
    const bool seeding = level <= number;
    const Complex x = {seeding ? -p.BRe_ : p.ARe_, seeding ? p.BIm_ : p.AIm_},
                  y = {seeding ? p.ARe_ : p.BRe_, seeding ? -p.AIm_ : p.BIm_};
    Complex lower = {};
#pragma unroll
    for (int k = 0; k <= maxLevel; k++) {
      if (k > level) break;
      const Complex same = row[k];
      row[k] = plusProduct(plusProduct({}, x, same), y, lower);
      if (level >= number) visit(place + k, row[k], same, lower, level - number);
      lower = same;
    }
    if (level >= number) place += level + 1;
  }
}

KERNEL(snapBonds, Count threads, SNAP_ARGUMENTS, CHUNK_ARGUMENTS, FIND_ARGUMENTS) {
  const Count t = threadIndex();
  if (t >= threads) return;
  const Slice<bonds::Bond> own = findBonds(t, CHUNK_PARAMETERS, FIND_PARAMETERS);
  bondCounts[t] = own.count;
#pragma unroll 1
  for (int k = 0; k < own.count; k++)
    bonds::SNAPTerm_Project(&table(terms)[element[type[first + t]] * elements + own[k].Element_], &own[k]);
}

// A row at the highest level takes so many registers that fewer blocks fit.
namespace roomy {
constexpr int residentBlocks = 2;

// A piece is the rows of one number.
KERNEL(snapSpread, Count threads, SNAP_ARGUMENTS, CHUNK_ARGUMENTS, Array<Complex> v) {
  const Piece piece(levels + 1, entries);
  if (threadIndex() >= threads || piece.atom >= atoms) return;
  const int number = piece.number,
            before = number * int((levels + 1) * (levels + 2) >> 1) - (number - 1) * number * (number + 1) / 6;
  Complex *rows = v + piece.firstEntry + before * warpThreads;
#pragma unroll 1
  for (int level = number, place = 0; level <= levels; level++) {
#pragma unroll 1
    for (int column = 0; column <= level; column++) rows[place++ * warpThreads] = {column == number ? 1.0 : 0.0, 0};
  }
#pragma unroll 1
  for (int k = 0, count = bondCounts[piece.atom]; k < count; k++) {
    const bonds::Point point = scratch[k * atoms + piece.atom].Point_;
    eachValue(point, point.Weight_, number, levels, [&](int place, Complex value, Complex, Complex, int) {
      const Complex sum = rows[place * warpThreads];
      rows[place * warpThreads] = {sum.re + value.re, sum.im + value.im};
    });
  }
}

// A piece is one bond.
KERNEL(snapRespond, Count threads, Count mostBonds, SNAP_ARGUMENTS, CHUNK_ARGUMENTS, Array<const Complex> g) {
  const Piece piece(mostBonds, entries);
  if (threadIndex() >= threads || piece.atom >= atoms || piece.number >= bondCounts[piece.atom]) return;
  bonds::Bond &b = scratch[piece.number * atoms + piece.atom];
  const bonds::Point point = b.Point_;
  const Complex *rows = g + piece.firstEntry;
  Complex byA = {}, byB = {};
  double sum = 0;
#pragma unroll 1
  for (int number = 0; number <= levels; number++) {
    eachValue(point, 1, number, levels, [&](int place, Complex value, Complex same, Complex lower, int times) {
      const Complex adjoint = rows[place * warpThreads], scaled = {times * adjoint.re, times * adjoint.im};
      sum = fma(-adjoint.im, value.im, fma(adjoint.re, value.re, sum));
      byA = plusProduct(byA, scaled, same), byB = plusProduct(byB, scaled, lower);
    });
    rows += (int(levels + 1) * int(levels + 2) - number * (number + 1)) / 2 * warpThreads;
  }
  bonds::SNAPTerm *term = &table(terms)[element[type[first + piece.atom]] * elements + b.Element_];
  bonds::SNAPTerm_Respond(term, &b, {sum, byA.re, byA.im, byB.re, byB.im}, sharing);
}
} // namespace roomy

// A piece is one sum. Each of its factors holds two places in V.
KERNEL(snapContract, Count threads, Count entries, Count sumCount, Array<const Adjoint> sums, Count products,
       Array<const unsigned> factors, Array<const double> weights, CHUNK_ARGUMENTS, Array<const Complex> v,
       Array<Complex> g) {
  const Piece piece(sumCount, entries);
  if (threadIndex() >= threads || piece.atom >= atoms) return;
  const Adjoint sum = sums[piece.number];
  const double *ownWeights = weights + max(element[type[first + piece.atom]], 0) * products;
  const Complex *own = v + piece.firstEntry;
  Complex total = {};
#pragma unroll 4
  for (int k = piece.number == 0 ? 0 : sums[piece.number - 1].end; k < sum.end; k++) {
    const Complex p = own[(factors[k] & 0xffff) * warpThreads], q = own[(factors[k] >> 16) * warpThreads];
    total = plusProduct(total, {ownWeights[k] * p.re, ownWeights[k] * p.im}, q);
  }
  g[piece.firstEntry + sum.entry * warpThreads] = total;
  g[piece.firstEntry + sum.mirror * warpThreads] = {sum.sign * total.re, -sum.sign * total.im};
}

KERNEL(snapBook, Count threads, SNAP_ARGUMENTS, Array<const double> constants, CHUNK_ARGUMENTS, Array<const Complex> v,
       Array<const Complex> g, BOOK_ARGUMENTS) {
  const Piece piece(1, entries);
  if (piece.atom >= threads || element[type[first + piece.atom]] < 0) return;
  Complex cubic = {};
#pragma unroll 1
  for (int k = 0; tallies && k < entries; k++)
    cubic = plusProduct(cubic, g[piece.firstEntry + k * warpThreads], v[piece.firstEntry + k * warpThreads]);
  const Count i = first + piece.atom;
  book(i, constants[element[type[i]]] + cubic.re / 3, {scratch + piece.atom, bondCounts[piece.atom], atoms},
       BOOK_PARAMETERS);
}
