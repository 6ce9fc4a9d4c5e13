// Finds the LAMMPS functions on the stack.
//
// Unwinding takes microseconds, and a step can have dozens of callbacks. So each stack is unwound once, and
// we note where its return addresses lie. If the stack has the same depth and those words are the same,
// it is the same chain of calls.
#include "tables.h"

#include <errno.h>
#include <string.h>
#include <unwind.h>

enum { MAX_FRAMES = 48, MAX_STACKS = 4096, BUCKETS = 1024 };

// A copy empties the processor's caches, so the time goes by the memory that is touched, and these are kept small.
typedef struct {
  const char *top;
  Caller caller;
  uint16_t hint, frames, next;
  struct {
    uint32_t depth, low_bits;
  } returns[MAX_FRAMES];
} Stack;

static Stack known[MAX_STACKS]; // from 1
static uint16_t bucket[BUCKETS], stacks;

typedef struct {
  Stack stack;
  Site site;
  int callers;
  bool checkable; // every return address was where this processor keeps it
  const uintptr_t *frame_record;
} Walk;

// return_slot gives the word from which the unwinder has read this frame's address, or NULL.
static const uintptr_t *return_slot(struct _Unwind_Context *context, Walk *walk) {
  const uintptr_t *slot = NULL;
  uintptr_t signature = 0;
#if defined(__x86_64__)
  slot = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
#elif defined(__aarch64__)
  // It follows the frame pointer in the callee's frame record, and may be signed in its top bits.
  if (walk->frame_record) slot = walk->frame_record + 1;
  walk->frame_record = (const uintptr_t *)_Unwind_GetGR(context, 29);
  signature = ~(uintptr_t)0 << 48;
#endif
  // A function with no frame record leaves any value in that register, so only the stack itself is read.
  if ((uintptr_t)slot < (uintptr_t)walk || (uintptr_t)slot >= _Unwind_GetCFA(context)) return NULL;
  return (*slot & ~signature) == _Unwind_GetIP(context) ? slot : NULL;
}

static int call_at(uintptr_t address) {
  static uintptr_t calls[MAX_CALLS];
  int k = 0;
  while (k < MAX_CALLS - 1 && calls[k] && calls[k] != address) k++;
  calls[k] = address;
  return k;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
  Walk *walk = argument;
  Stack *stack = &walk->stack;
  const uintptr_t *slot = return_slot(context, walk), address = _Unwind_GetIP(context);
  if (!address) return _URC_END_OF_STACK;
  if (_Unwind_GetCFA(context) <= (uintptr_t)stack->top) return _URC_NO_REASON; // a frame of this file
  walk->checkable = walk->checkable && (uintptr_t)slot >= (uintptr_t)stack->top;
  stack->returns[stack->frames].depth = slot ? (uint32_t)((const char *)slot - stack->top) : 0;
  stack->returns[stack->frames++].low_bits = (uint32_t)address;

  // Every integrator and minimizer has its loop in a method run(int).
  const char *function = function_at((const char *)address - 1);
  if (function && strstr(function, "3runEi")) {
    stack->caller.loop = function;
    walk->site.call = stack->caller.call = call_at(address);
    return _URC_END_OF_STACK;
  }
  if (function) {
    // The outer ones say more, so the innermost makes room.
    if (walk->callers == MAX_CALLERS)
      memmove(walk->site.callers, walk->site.callers + 1, (size_t)--walk->callers * sizeof function);
    walk->site.callers[walk->callers++] = function;
  }
  return stack->frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// site_number gives the last number to all that do not fit.
static int site_number(const Site *site) {
  for (int k = 1; k < tables.sites; k++)
    if (memcmp(site, &tables.site[k], sizeof *site) == 0) return k;
  if (tables.sites < MAX_SITES) tables.sites++;
  tables.site[tables.sites - 1] = tables.sites < MAX_SITES ? *site : (Site){.call = NONE};
  return tables.sites - 1;
}

// Going outwards, each match shows that the next word is still on the stack.
static bool is_present(const Stack *stack) {
  for (int k = 0; k < stack->frames; k++)
    if ((uint32_t)*(const uintptr_t *)(stack->top + stack->returns[k].depth) != stack->returns[k].low_bits)
      return false;
  return true;
}

static unsigned bucket_of(const void *top, unsigned hint) {
  return (unsigned)((uintptr_t)top / 16 + 97 * hint) % BUCKETS;
}

__attribute__((noinline)) static Caller unwind(const void *top, unsigned hint) {
  const int saved = errno;
  Walk walk = {.stack = {.top = top, .hint = (uint16_t)hint}, .checkable = true};
  _Unwind_Backtrace(visit, &walk);
  if (walk.stack.caller.loop) walk.stack.caller.site = site_number(&walk.site);
  if (stacks == MAX_STACKS - 1) {
    stacks = 0;
    memset(bucket, 0, sizeof bucket);
  }
  if (walk.checkable) {
    uint16_t *first = &bucket[bucket_of(top, hint)];
    walk.stack.next = *first;
    *first = ++stacks;
    known[stacks] = walk.stack;
  }
  errno = saved;
  return walk.stack.caller;
}

__attribute__((noinline)) Caller find_caller(unsigned hint) {
  const void *top = __builtin_frame_address(0);
  for (const Stack *stack = &known[bucket[bucket_of(top, hint)]]; stack != known; stack = &known[stack->next])
    if (stack->top == top && stack->hint == hint && is_present(stack)) return stack->caller;
  const volatile Caller caller = unwind(top, hint); // not a tail call, which would give up this frame
  return caller;
}
