// Wrapping atoms into the box, and packing them for migration and sorting.
#include "cells.h"

enum { recordWords = sizeof(Record) / sizeof(Count) };

// In a buffer, each record is followed by the atom's payload and its columns.
typedef union {
  Record record;
  Count words[recordWords];
} Packed;

#define RECORD_ARGUMENTS                                                                                               \
  Count payloadWords, Count stateWords, ARRAY(Count) records, ARRAY(int) id, ARRAY(int) type, ARRAY(unsigned) mask,    \
      ARRAY(Image) image, ARRAY(Vec) x, ARRAY(Vec) v, ARRAY(Count) payload, ARRAY(Count) state
#define RECORD_PARAMETERS payloadWords, stateWords, records, id, type, mask, image, x, v, payload, state

HELPER void pack(Count i, Count place, RECORD_ARGUMENTS) {
  const Count first = place * (recordWords + payloadWords + stateWords);
  Packed own;
  own.record.x = x[i], own.record.v = v[i];
  own.record.id = id[i], own.record.type = type[i], own.record.mask = mask[i];
  for (int axis = 0; axis < 3; axis++) own.record.image[axis] = image[i].at[axis];
  for (Count w = 0; w < recordWords; w++) records[first + w] = own.words[w];
  for (Count w = 0; w < payloadWords; w++) records[first + recordWords + w] = payload[i * payloadWords + w];
  for (Count w = 0; w < stateWords; w++) records[first + recordWords + payloadWords + w] = state[i * stateWords + w];
}

#define ROUTE_ARGUMENTS ARRAY(Route) routes, ARRAY(int) sources, ARRAY(int) heading

KERNEL(wrapAtoms)(Count owned, ARRAY(const Model) model, ARRAY(int) counters, ARRAY(const int) id, ARRAY(Image) image,
                  ARRAY(Vec) x, Count homeCount, ARRAY(const Box) homes, ROUTE_ARGUMENTS) {
  const Count i = threadIndex();
  if (i >= owned) return;
  Vec position = x[i];
  if (inside(&model->subdomain, position)) return;
  if (!inside(&model->bounds, position)) {
    atomicMaxInt(&counters[lostIDCounter], id[i]);
    return;
  }
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const double lo = model->box.lo.at[axis], hi = model->box.hi.at[axis];
    double at = position.at[axis];
    if ((at >= lo && at < hi) || model->openAxes >> axis & 1) continue;
    double crossings = floor((at - lo) / (hi - lo));
    at -= crossings * (hi - lo);
    if (at >= hi) at -= hi - lo, crossings++;
    position.at[axis] = fmax(at, lo);
    image[i].at[axis] += toInt(crossings);
  }
  x[i] = position;
  if (inside(&model->subdomain, position)) return;
  int home = 0;
  while (home < homeCount && !inside(&homes[home], position)) home++;
  const int k = atomicAddInt(&counters[leaverCounter], 1);
  sources[k] = (int)i;
  routes[k] = MAKE(Route){home, atomicAddInt(&heading[home], 1)};
}

KERNEL(packLeavers)(Count n, ROUTE_ARGUMENTS, RECORD_ARGUMENTS) {
  const Count k = threadIndex();
  if (k >= n) return;
  const Route route = routes[k];
  Count place = route.turn;
  for (int home = 0; home < route.home; home++) place += heading[home];
  pack(sources[k], place, RECORD_PARAMETERS);
}

KERNEL(sortRecords)(Count n, BIN_ARGUMENTS, RECORD_ARGUMENTS) {
  const Count i = threadIndex();
  if (i < n && bins[i].cell >= 0) pack(i, sortedPlace(i, bins, starts, keys), RECORD_PARAMETERS);
}

// A sort leaves fewer records than the host expects if an atom is lost, which the host learns only later.
// The start that follows the last cell's has their number. Arrivals come with null starts.
KERNEL(unpackRecords)(Count n, Count firstSlot, ARRAY(const int) starts, Count cells, RECORD_ARGUMENTS) {
  const Count k = threadIndex(), first = k * (recordWords + payloadWords + stateWords), i = firstSlot + k;
  if (k >= n || (starts && k >= starts[cells])) return;
  Packed own;
  for (Count w = 0; w < recordWords; w++) own.words[w] = records[first + w];
  x[i] = own.record.x, v[i] = own.record.v;
  id[i] = own.record.id, type[i] = own.record.type, mask[i] = own.record.mask;
  for (int axis = 0; axis < 3; axis++) image[i].at[axis] = own.record.image[axis];
  for (Count w = 0; w < payloadWords; w++) payload[i * payloadWords + w] = records[first + recordWords + w];
  for (Count w = 0; w < stateWords; w++) state[i * stateWords + w] = records[first + recordWords + payloadWords + w];
}
