// Returning the forces that bonds put on ghosts.
#include "common.h"

// Adds the rows of some ghosts, which start at a word of rows, to their owners. A thread takes one word.
KERNEL(returnReverseForces)(Count threads, Count words, Count first, ARRAY(const Ghost) ghosts, ARRAY(const Word) rows,
                        Count firstWord, ARRAY(Word) reverseForces) {
  const Count t = threadIndex();
  if (t >= threads) return;
  atomicAddWord(&reverseForces[ghosts[first + t / words].source * words + t % words], rows[firstWord + t]);
}
