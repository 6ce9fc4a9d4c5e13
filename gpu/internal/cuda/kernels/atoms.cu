// Wrapping atoms into the box, and packing them for migration and sorting.
#include "types.cuh"

// atom.Record in Go. In a buffer, each is followed by the atom's payload.
struct Record {
  Vec x, v;
  int id, type;
  unsigned mask;
  Image image;
};

enum { LeaverCount, LostID };

KERNEL(wrapAtoms, Count owned, Array<const Model> model, Array<const int> id, Array<Vec> x, Array<Image> image,
       Array<int> leavers, Array<int> counters) {
  const Count i = threadIndex();
  if (i >= owned) return;
  Vec position = x[i];
  if (inside(model[0].subdomain, position)) return;
  if (!inside(model[0].bounds, position)) {
    atomicMax(&counters[LostID], id[i]);
    return;
  }
  for (int axis = 0; axis < 3; axis++) {
    const double lo = model[0].box.lo.at[axis], hi = model[0].box.hi.at[axis];
    double &at = position.at[axis];
    if (at >= lo && at < hi) continue;
    double crossings = floor((at - lo) / (hi - lo));
    at -= crossings * (hi - lo);
    if (at >= hi) at -= hi - lo, crossings++;
    at = fmax(at, lo);
    image[i].at[axis] += int(crossings);
  }
  x[i] = position;
  if (!inside(model[0].subdomain, position)) leavers[atomicAdd(&counters[LeaverCount], 1)] = int(i);
}

#define CARRIED                                                                                                        \
  Array<int> id, Array<int> type, Array<unsigned> mask, Array<Image> image, Array<Vec> x, Array<Vec> v, Array<Count> payload

constexpr Count recordWords = sizeof(Record) / sizeof(Count);

KERNEL(packRecords, Count n, Array<const int> chosen, Count payloadWords, Array<Count> buffer, CARRIED) {
  const Count k = threadIndex(), first = k * (recordWords + payloadWords);
  if (k >= n) return;
  const Count i = chosen[k];
  const Record record = {x[i], v[i], id[i], type[i], mask[i], image[i]};
  Count words[recordWords];
  memcpy(words, &record, sizeof record);
  for (Count w = 0; w < recordWords; w++) buffer[first + w] = words[w];
  for (Count w = 0; w < payloadWords; w++) buffer[first + recordWords + w] = payload[i * payloadWords + w];
}

KERNEL(unpackRecords, Count n, Count firstSlot, Count payloadWords, Array<const Count> buffer, CARRIED) {
  const Count k = threadIndex(), first = k * (recordWords + payloadWords), i = firstSlot + k;
  if (k >= n) return;
  Count words[recordWords];
  for (Count w = 0; w < recordWords; w++) words[w] = buffer[first + w];
  Record record;
  memcpy(&record, words, sizeof record);
  x[i] = record.x, v[i] = record.v, id[i] = record.id, type[i] = record.type, mask[i] = record.mask, image[i] = record.image;
  for (Count w = 0; w < payloadWords; w++) payload[i * payloadWords + w] = buffer[first + recordWords + w];
}
