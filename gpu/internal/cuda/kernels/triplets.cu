// Stillinger-Weber and Tersoff, with a thread for each atom. Their arithmetic is translated from Go.
#include "centres.cuh"

#define CENTRES_KERNEL(Style)                                                                                          \
  KERNEL(centres##Style, Count threads, Count elements, Array<const bonds::Style##Term> terms, CHUNK_ARGUMENTS,        \
         FIND_ARGUMENTS, BOOK_ARGUMENTS) {                                                                             \
    const Count t = threadIndex(), i = first + t;                                                                      \
    if (t >= threads || element[type[i]] < 0) return;                                                                  \
    const Slice<bonds::Bond> own = findBonds(t, CHUNK_PARAMETERS, FIND_PARAMETERS);                                    \
    const bonds::Centre centre = {id[i], element[type[i]], int(elements), sharing != 0};                               \
    book(i, bonds::Style(table(terms), centre, own), own, BOOK_PARAMETERS);                                            \
  }
CENTRES_KERNEL(SW)
CENTRES_KERNEL(Tersoff)
