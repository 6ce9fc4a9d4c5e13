// Binning atoms into cells, and listing their neighbours.
#include "types.cuh"

// device.Cells in Go. Indexes wrap around, so distant places may share a cell.
struct Cells {
  Vec origin, perUnit;
  Count count[3], stencil[3];
};

HELPER int cellIndex(const Cells &cells, int axis, const Vec &x) {
  const int index = int((x.at[axis] - cells.origin.at[axis]) * cells.perUnit.at[axis]);
  return index < 0 ? 0 : index % int(cells.count[axis]);
}

struct Bin {
  int cell;    // -1 for an atom that has left the sub-domain
  int arrival; // its turn in the cell, which varies from run to run
};

// A null model keeps the atoms outside the sub-domain, which are then ghosts.
KERNEL(countCells, Count n, Array<const Cells> grid, Array<const Model> model, Array<const Vec> x, Array<Bin> bins,
       Array<int> counts) {
  const Count i = threadIndex();
  if (i >= n) return;
  const Vec position = x[i];
  if (model && !inside(model[0].subdomain, position)) {
    bins[i] = {-1, 0};
    return;
  }
  const Cells &cells = grid[0];
  const int cell = (cellIndex(cells, 2, position) * cells.count[1] + cellIndex(cells, 1, position)) * cells.count[0] +
                   cellIndex(cells, 0, position);
  bins[i] = {cell, atomicAdd(&counts[cell], 1)};
}

// A cell is ordered by id or, with null ids, by slot.
KERNEL(fillCells, Count n, Array<const Bin> bins, Array<const int> starts, Array<const int> id, Array<int> keys) {
  const Count i = threadIndex();
  if (i < n && bins[i].cell >= 0) keys[starts[bins[i].cell] + bins[i].arrival] = id ? id[i] : int(i);
}

KERNEL(orderCells, Count n, Array<const Bin> bins, Array<const int> starts, Array<const int> keys, Array<int> order) {
  const Count i = threadIndex();
  if (i >= n || bins[i].cell < 0) return;
  const int first = starts[bins[i].cell], end = starts[bins[i].cell + 1], key = keys[first + bins[i].arrival];
  int place = first;
  for (int k = first; k < end; k++) place += keys[k] < key;
  order[place] = int(i);
}

KERNEL(gatherCandidates, Count n, Array<const int> order, Array<const Vec> x, Array<const int> type, Array<Wide> candidates) {
  const Count k = threadIndex();
  if (k >= n) return;
  const int slot = order[k];
  candidates[k] = {x[slot].at[0], x[slot].at[1], x[slot].at[2], type[slot], slot};
}

// Distances are float64 in both precisions, so that a list is exact. An atom with
// more neighbours than capacity reports its count, and the host builds again.
KERNEL(buildLists, Count owned, Array<const Cells> grid, Array<const int> starts, Array<const Wide> candidates,
       Array<const Vec> x, Array<const int> type, Count types, Array<const double> reach2, Count stride, Count capacity,
       Array<int> counts, Array<int> neighbours, Array<int> longest) {
  const Count i = threadIndex();
  if (i >= owned) return;
  const Cells &cells = grid[0];
  const Vec own = x[i];
  const Count firstPair = type[i] * types;
  const int nx = cells.count[0], ny = cells.count[1], nz = cells.count[2], s = cells.stencil[0];
  const int cx = cellIndex(cells, 0, own), cy = cellIndex(cells, 1, own), cz = cellIndex(cells, 2, own);
  int count = 0;
  auto search = [&](int row, int firstCell, int endCell) {
    for (int k = starts[row + firstCell], end = starts[row + endCell]; k < end; k++) {
      const Wide other = candidates[k];
      const double dx = own.at[0] - other.x, dy = own.at[1] - other.y, dz = own.at[2] - other.z;
      if (fma(dz, dz, fma(dy, dy, dx * dx)) > reach2[firstPair + other.type] || other.slot == i) continue;
      if (count < capacity) neighbours[count * stride + i] = other.slot;
      count++;
    }
  };
  for (int z = cz - s; z <= cz + s; z++) {
    for (int y = cy - s; y <= cy + s; y++) {
      const int row = ((z + nz) % nz * ny + (y + ny) % ny) * nx, first = cx - s, end = cx + s + 1;
      if (first < 0) search(row, first + nx, nx);
      search(row, first < 0 ? 0 : first, end > nx ? nx : end);
      if (end > nx) search(row, 0, end - nx);
    }
  }
  counts[i] = count;
  if (count > capacity) atomicMax(&longest[0], count);
}
