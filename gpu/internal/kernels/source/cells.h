// Finding an atom's cell, and its place once cells.cl has binned the atoms.
#include "common.h"

// Indexes wrap around, so distant places may share a cell.
HELPER int cellIndex(GLOBAL const Cells *cells, int axis, double x) {
  const int index = toInt((x - cells->origin.at[axis]) * cells->perUnit.at[axis]);
  return index < 0 ? 0 : index % (int)cells->count[axis];
}

// Whoever fills a histogram also keeps the total of each tile of its counts, from counts[firstTotal] on.
// One launch of scanCounts then turns it into prefix sums.
#define HISTOGRAM_ARGUMENTS Count tileBits, Count firstTotal, ARRAY(int) counts

#define BIN_ARGUMENTS ARRAY(const Bin) bins, ARRAY(const int) starts, ARRAY(const int) keys

// Returns where an atom comes, in the order of cells and then of keys.
HELPER int sortedPlace(Count i, BIN_ARGUMENTS) {
  const Bin bin = bins[i];
  const int first = starts[bin.cell], end = starts[bin.cell + 1], key = keys[first + bin.arrival];
  int place = first;
  for (int k = first; k < end; k++) place += keys[k] < key;
  return place;
}
