// SNAP, as potential/snap.go describes it. A warp's threads have an atom each, and do the same piece of work for it.
#include "centres.h"

HELPER Complex plusProduct(Complex sum, Complex a, Complex b) {
  return MAKE(Complex){fma(-a.im, b.im, fma(a.re, b.re, sum.re)), fma(a.im, b.re, fma(a.re, b.im, sum.im))};
}

#define SNAP_ARGUMENTS Count levels, Count size, Count elements, ARRAY(const SNAPTerm) terms, ARRAY(int) bondCounts

// Piece is a thread's atom and its piece of that atom's work. Adjacent warps have the same atoms, and so share their
// loads.
typedef struct {
  Count atom, firstEntry; // the entries of the atom's table lie a warp apart
  int number;
} Piece;

HELPER Piece pieceOf(Count pieces, Count size) {
  const unsigned warp = threadIndex() / warpThreads, tile = warp / (unsigned)pieces;
  return MAKE(Piece){(Count)tile * warpThreads + placeInWarp(), tile * size * warpThreads + placeInWarp(),
                     (int)(warp - tile * (unsigned)pieces)};
}

// Slopes is Σ G·V for one bond, and its derivatives by A and B.
typedef struct {
  double sum;
  Complex byA, byB;
} Slopes;

// Takes one value of a bond's matrix, the two that it grew from, and how many times A + Bt is in it.
// With null slopes the entry is V's, and gets the value. Else it is G's, and the slopes get their product.
HELPER void takeValue(GLOBAL Complex *entry, Slopes *slopes, Complex value, Complex same, Complex lower, int times) {
  const Complex old = *entry;
  if (!slopes) {
    *entry = MAKE(Complex){old.re + value.re, old.im + value.im};
    return;
  }
  const Complex scaled = {times * old.re, times * old.im};
  slopes->sum = fma(-old.im, value.im, fma(old.re, value.re, slopes->sum));
  slopes->byA = plusProduct(slopes->byA, scaled, same), slopes->byB = plusProduct(slopes->byB, scaled, lower);
}

// Grows the rows of one number, in registers, and takes each value with its entry of rows.
HELPER void growRows(Point p, double start, int number, int levels, GLOBAL Complex *rows, Slopes *slopes) {
  const Complex zero = {0, 0};
  Complex row[maxLevel + 1] = {{start, 0}};
  int place = 0;
  if (number == 0) takeValue(&rows[place++], slopes, row[0], zero, zero, 0);
#pragma unroll 1
  for (int level = 1; level <= levels; level++) {
    const bool seeding = level <= number;
    const Complex x = {seeding ? -p.bRe : p.aRe, seeding ? p.bIm : p.aIm},
                  y = {seeding ? p.aRe : p.bRe, seeding ? -p.aIm : p.bIm};
    Complex lower = zero;
#pragma unroll
    for (int k = 0; k <= maxLevel; k++) {
      if (k > level) continue; // with a break, clang would keep the row in memory
      const Complex same = row[k];
      row[k] = plusProduct(plusProduct(zero, x, same), y, lower);
      if (level >= number) takeValue(&rows[(place + k) * warpThreads], slopes, row[k], same, lower, level - number);
      lower = same;
    }
    if (level >= number) place += level + 1;
  }
}

// Go has no constant pointers, so the term loses its const here.
HELPER GLOBAL SNAPTerm *termOf(int centre, int neighbor, Count elements, ARRAY(const SNAPTerm) terms) {
  return (GLOBAL SNAPTerm *)&terms[centre * elements + neighbor];
}

KERNEL(snapBonds)(Count threads, SNAP_ARGUMENTS, CHUNK_ARGUMENTS, FIND_ARGUMENTS) {
  const Count t = threadIndex();
  if (t >= threads) return;
  const BondSlice own = findBonds(t, CHUNK_PARAMETERS, FIND_PARAMETERS);
  bondCounts[t] = own.count;
#pragma unroll 1
  for (int k = 0; k < own.count; k++) {
    GLOBAL InterleavedBond *b = &ELEMENT(own, k);
    manybody_SNAPTerm_Project(termOf(element[type[first + t]], b->element, elements, terms), b);
  }
}

// A piece is the rows of one number. A row at the highest level takes many registers.
ROOMY_KERNEL(snapSpread)(Count threads, SNAP_ARGUMENTS, Count one, CHUNK_ARGUMENTS, ARRAY(Complex) tables) {
  const Piece piece = pieceOf(levels + 1, size);
  if (threadIndex() >= threads || piece.atom >= atoms) return;
  const int number = piece.number,
            before = number * (int)((levels + 1) * (levels + 2) >> 1) - (number - 1) * number * (number + 1) / 6;
  if (number == 0) tables[piece.firstEntry + one * warpThreads] = MAKE(Complex){1, 0};
  GLOBAL Complex *rows = tables + piece.firstEntry + before * warpThreads;
#pragma unroll 1
  for (int level = number, place = 0; level <= levels; level++) {
#pragma unroll 1
    for (int column = 0; column <= level; column++)
      rows[place++ * warpThreads] = MAKE(Complex){column == number ? 1.0 : 0.0, 0};
  }
  const BondSlice own = bondsOf(piece.atom, bondCounts[piece.atom], CHUNK_PARAMETERS);
#pragma unroll 1
  for (int k = 0; k < own.count; k++) {
    const Point point = loadPoint(&ELEMENT(own, k).point);
    growRows(point, point.weight, number, levels, rows, 0);
  }
}

// A piece is one bond.
ROOMY_KERNEL(snapRespond)(Count threads, Count mostBonds, SNAP_ARGUMENTS, Count adjoint, CHUNK_ARGUMENTS,
                          ARRAY(const Complex) tables) {
  if (threadIndex() >= threads) return;
  const Piece piece = pieceOf(mostBonds, size);
  if (piece.atom >= atoms || piece.number >= bondCounts[piece.atom]) return;
  const BondSlice own = bondsOf(piece.atom, bondCounts[piece.atom], CHUNK_PARAMETERS);
  GLOBAL InterleavedBond *b = &ELEMENT(own, piece.number);
  const Point point = loadPoint(&b->point);
  GLOBAL Complex *rows = (GLOBAL Complex *)tables + piece.firstEntry + adjoint * warpThreads; // only read
  Slopes slopes = {0, {0, 0}, {0, 0}};
#pragma unroll 1
  for (int number = 0; number <= levels; number++) {
    growRows(point, 1, number, levels, rows, &slopes);
    rows += ((int)(levels + 1) * (int)(levels + 2) - number * (number + 1)) / 2 * warpThreads;
  }
  const Response response = {slopes.sum, slopes.byA.re, slopes.byA.im, slopes.byB.re, slopes.byB.im};
  manybody_SNAPTerm_Respond(termOf(element[type[first + piece.atom]], b->element, elements, terms), b, response,
                            sharing);
}

// A piece is one sum of a stage. Each of its factors holds two places in the table, which the stage does not write.
KERNEL(snapContract)(Count threads, Count size, Count firstSum, Count pieces, Count kind, ARRAY(const ProductSum) sums,
                     Count products, ARRAY(const unsigned) factors, ARRAY(const double) weights, CHUNK_ARGUMENTS,
                     ARRAY(Complex) tables) {
  const Piece piece = pieceOf(pieces, size);
  if (threadIndex() >= threads || piece.atom >= atoms) return;
  const int number = (int)firstSum + piece.number;
  const ProductSum sum = sums[number];
  GLOBAL const double *ownWeights = weights + max(element[type[first + piece.atom]], 0) * products;
  GLOBAL Complex *own = tables + piece.firstEntry;
  Complex total = {0, 0};
#pragma unroll 4
  for (int k = number == 0 ? 0 : sums[number - 1].end; k < sum.end; k++) {
    const Complex p = own[(factors[k] & 0xffff) * warpThreads], q = own[(factors[k] >> 16) * warpThreads];
    const Complex weighted = {ownWeights[k] * p.re, ownWeights[k] * p.im};
    total = plusProduct(total, weighted, q);
  }
  if (kind == realSums) total.im = 0;
  own[sum.entry * warpThreads] = total;
  if (kind == mirroredSums) own[sum.mirror * warpThreads] = MAKE(Complex){sum.sign * total.re, -sum.sign * total.im};
}

KERNEL(snapBook)(Count threads, SNAP_ARGUMENTS, Count energy, CHUNK_ARGUMENTS, ARRAY(const Complex) tables,
                 BOOK_ARGUMENTS) {
  const Piece piece = pieceOf(1, size);
  if (piece.atom >= threads || element[type[first + piece.atom]] < 0) return;
  const BondSlice own = bondsOf(piece.atom, bondCounts[piece.atom], CHUNK_PARAMETERS);
  book(first + piece.atom, tallies ? tables[piece.firstEntry + energy * warpThreads].re : 0, own, BOOK_PARAMETERS);
}
