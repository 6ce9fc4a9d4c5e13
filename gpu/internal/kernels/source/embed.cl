// EAM's first force stage: each atom's density, and its embedding energy and slope. The equations are in eam.go.
// Variants: Mixed|Double
#include "pairs.h"

typedef struct ALIGNED(16) {
  double c3, c2, c1, c0;
} ExactRow;

HELPER Real densityAt(Count i, GLOBAL const Model *model, PAIR_ARGUMENTS) {
  Walk walk;
  beginWalk(&walk, i, LIST_PARAMETERS);
  const Count firstTerm = walk.own.type * model->types;
  const Real perDr = shape->perDr * model->quantum, lastRow = shape->lastRow;
  Real density = 0;
#pragma unroll 1
  while (nextBatch(&walk, LIST_PARAMETERS)) {
#pragma unroll
    for (int k = 0; k < batchSlots; k++) {
      const Pair d = pairOf(&walk, k);
      if (d.r2 < terms[firstTerm + d.type].cutoff2 && !d.padding) {
        LOCATE(Real, row, t, sqrt(d.r2) * perDr, lastRow);
        const Row incoming = rows[terms[firstTerm + d.type].incomingOrBase + row];
        density += ROW_VALUE(incoming, t);
      }
    }
  }
  return density;
}

KERNEL(embed)(Count threads, ARRAY(const Model) model, ARRAY(const int) embeddingRows, PAIR_ARGUMENTS,
              ARRAY(const ExactRow) exactRows, ARRAY(double) slopes, ARRAY(double) energies) {
  SCRATCH(Real, scratch, 1);
  const Count i = threadIndex() >> laneBits;
  const bool working = hasAtom(threads, PAIR_PARAMETERS);
  if (!working && idleLanesMayReturn) return;
  Real density = working ? densityAt(i, model, PAIR_PARAMETERS) : 0;
  sumLanes(&density, 1, laneBits, scratch);
  if (!working || laneOf(laneBits) != 0) return;

  slopes[i] = energies[i] = 0;
  const int firstRow = embeddingRows[positions[i].type];
  if (firstRow < 0) return;
  LOCATE(double, row, t, density * (1 / shape->drho), shape->lastRhoRow);
  const ExactRow embedding = exactRows[firstRow + row];
  const double slope = ROW_SLOPE(embedding, t) / shape->drho;
  slopes[i] = slope;
  energies[i] = ROW_VALUE(embedding, t) + slope * fmax(density - shape->rhoMax, 0.0);
}
