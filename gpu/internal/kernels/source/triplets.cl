// The styles of potential/manybody, with a thread for each atom. engine/translate writes their arithmetic,
// and the next line.
// Variants: SW|Tersoff|Vashishta
#include "centres.h"

typedef JOIN(VARIANT, Term) StyleTerm;

KERNEL(centres)(Count threads, Count elements, ARRAY(const StyleTerm) terms, CHUNK_ARGUMENTS, FIND_ARGUMENTS,
                BOOK_ARGUMENTS) {
  const Count t = threadIndex(), i = first + t;
  if (t >= threads || element[type[i]] < 0) return;
  const BondSlice own = findBonds(t, CHUNK_PARAMETERS, FIND_PARAMETERS);
  const Centre centre = {element[type[i]], (int)elements, sharing != 0};
  // Go has no constant slices, so the table loses its const here. Nothing asks for its length.
  const JOIN(VARIANT, TermSlice) table = {(GLOBAL StyleTerm *)terms, 0, 1};
  book(i, JOIN(manybody_, VARIANT)(table, centre, own), own, BOOK_PARAMETERS);
}
