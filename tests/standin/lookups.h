// A model of a kernel's L1 look-ups: the n-th time that a warp's threads each make one
// load is one request, which costs a look-up for every 128-byte line that it touches.
#pragma once

#include "executor.h"

extern bool countingLookups;

void beginLookups(const Kernel &kernel);
void noteLoad(const Thread &thread, int line, uint64_t address);
void tallyLookups(); // of the warp that has just run
void endLookups();
