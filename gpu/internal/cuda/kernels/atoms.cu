// Wrapping atoms into the box, and packing them for migration and sorting.
#include "cells.cuh"

// atom.Record in Go. In a buffer, each is followed by the atom's payload and its columns.
struct Record {
  Vec x, v;
  int id, type;
  unsigned mask;
  Image image;
};

constexpr Count recordWords = sizeof(Record) / sizeof(Count);

#define RECORD_ARGUMENTS                                                                                               \
  Count payloadWords, Count keptWords, Array<Count> records, Array<int> id, Array<int> type, Array<unsigned> mask,     \
      Array<Image> image, Array<Vec> x, Array<Vec> v, Array<Count> payload, Array<Count> kept
#define RECORD_PARAMETERS payloadWords, keptWords, records, id, type, mask, image, x, v, payload, kept

HELPER void pack(Count i, Count place, RECORD_ARGUMENTS) {
  const Count first = place * (recordWords + payloadWords + keptWords);
  const Record record = {x[i], v[i], id[i], type[i], mask[i], image[i]};
  Count words[recordWords];
  memcpy(words, &record, sizeof record);
  for (Count w = 0; w < recordWords; w++) records[first + w] = words[w];
  for (Count w = 0; w < payloadWords; w++) records[first + recordWords + w] = payload[i * payloadWords + w];
  for (Count w = 0; w < keptWords; w++) records[first + recordWords + payloadWords + w] = kept[i * keptWords + w];
}

struct alignas(8) Route {
  int home, turn; // the second varies from run to run
};

#define ROUTE_ARGUMENTS Array<Route> routes, Array<int> sources, Array<int> heading

KERNEL(wrapAtoms, Count owned, Array<const Model> model, Array<Counters> counters, Array<const int> id,
       Array<Image> image, Array<Vec> x, Count homeCount, Array<const Box> homes, ROUTE_ARGUMENTS) {
  const Count i = threadIndex();
  if (i >= owned) return;
  Vec position = x[i];
  if (inside(model[0].subdomain, position)) return;
  if (!inside(model[0].bounds, position)) {
    atomicMax(&counters->lostID, id[i]);
    return;
  }
  for (int axis = 0; axis < 3; axis++) {
    const double lo = model[0].box.lo.at[axis], hi = model[0].box.hi.at[axis];
    double &at = position.at[axis];
    if ((at >= lo && at < hi) || model[0].openAxes >> axis & 1) continue;
    double crossings = floor((at - lo) / (hi - lo));
    at -= crossings * (hi - lo);
    if (at >= hi) at -= hi - lo, crossings++;
    at = fmax(at, lo);
    image[i].at[axis] += int(crossings);
  }
  x[i] = position;
  if (inside(model[0].subdomain, position)) return;
  int home = 0;
  while (home < homeCount && !inside(homes[home], position)) home++;
  const int k = atomicAdd(&counters->leavers, 1);
  sources[k] = int(i), routes[k] = {home, atomicAdd(&heading[home], 1)};
}

KERNEL(packLeavers, Count n, ROUTE_ARGUMENTS, RECORD_ARGUMENTS) {
  const Count k = threadIndex();
  if (k >= n) return;
  const Route route = routes[k];
  Count place = route.turn;
  for (int home = 0; home < route.home; home++) place += heading[home];
  pack(sources[k], place, RECORD_PARAMETERS);
}

KERNEL(sortRecords, Count n, BIN_ARGUMENTS, RECORD_ARGUMENTS) {
  const Count i = threadIndex();
  if (i < n && bins[i].cell >= 0) pack(i, sortedPlace(i, bins, starts, keys), RECORD_PARAMETERS);
}

// A sort leaves fewer records than the host expects if an atom is lost, which the host learns only later.
KERNEL(unpackRecords, Count n, Count firstSlot, Array<const int> sorted, RECORD_ARGUMENTS) {
  const Count k = threadIndex(), first = k * (recordWords + payloadWords + keptWords), i = firstSlot + k;
  if (k >= n || (sorted && k >= sorted[0])) return;
  Count words[recordWords];
  for (Count w = 0; w < recordWords; w++) words[w] = records[first + w];
  Record record;
  memcpy(&record, words, sizeof record);
  x[i] = record.x, v[i] = record.v, id[i] = record.id, type[i] = record.type, mask[i] = record.mask,
  image[i] = record.image;
  for (Count w = 0; w < payloadWords; w++) payload[i * payloadWords + w] = records[first + recordWords + w];
  for (Count w = 0; w < keptWords; w++) kept[i * keptWords + w] = records[first + recordWords + payloadWords + w];
}
