// The functions that Kokkos calls. A step can have two hundred calls, so the common ways through them avoid libc.
#include "tables.h"

#include <errno.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

Tables tables; // all zero, so that it takes no room in the file, and memory only where it is used

typedef struct {
  char name[NAME_BYTES];
} Space;

// A copy's latency is small beside the time of this many bytes, so such copies give the link's speed.
enum { LARGE_COPY = 256 << 10 };

static struct {
  bool under_way, fenced;
  int way, array, site;
  int64_t bytes, called_ns, start_ns;
  const void *host;
} copy;

// Outside copies, the host waits for kernels in fences, and in launches that need the previous kernel's buffers.
static struct {
  int depth; // a launch may hold fences
  int64_t start_ns;
} waiting;

// Kokkos gives each end of a fence or a launch the handle that its start has set.
enum { IGNORED, WAIT, BEFORE_COPY };

// Of the present loop: how often each of its calls was entered, the most of those, and the last call.
static int64_t entries[MAX_CALLS], steps;
static int last_call;

static int span_limit;
static int64_t slots;
static Total setup[2]; // since the last loop

static uintptr_t this_thread(void) {
  uintptr_t self;
#if defined(__x86_64__)
  __asm__("mov %%fs:0, %0" : "=r"(self));
#elif defined(__aarch64__)
  __asm__("mrs %0, tpidr_el0" : "=r"(self));
#else
  self = (uintptr_t)pthread_self();
#endif
  return self;
}

// LAMMPS calls Kokkos from the thread that started it, so no other is followed.
static uintptr_t first_thread;
static bool is_ours(void) { return this_thread() == first_thread; }

static bool is_active(void) { return atomic_load_explicit(&tables.active, memory_order_relaxed) && is_ours(); }

// after returns the rest of a text that starts with a prefix, or NULL.
static const char *after(const char *text, const char *prefix) {
  while (*prefix && *text == *prefix) text++, prefix++;
  return *prefix ? NULL : text;
}

static bool is_text(const char *text, const char *wanted) {
  const char *rest = after(text, wanted);
  return rest && !*rest;
}

static bool is_per_atom(const char *label) { return after(label, "atom:"); }

// Managed memory is left out, since the driver moves its pages unseen.
static bool is_device(const char *space) {
  return is_text(space, "Cuda") || is_text(space, "HIP") || is_text(space, "SYCLDeviceUSM") ||
         is_text(space, "OpenMPTargetSpace") || is_text(space, "OpenACCSpace");
}

// Filling a view with one value is reported as a copy, but it is a kernel.
static bool is_fill(const char *from_label) { return is_text(from_label, "Scalar") || is_text(from_label, "(none)"); }

// The top byte of a device's number is its back end. Serial, OpenMP, HPX and Threads run on the host.
static bool runs_on_host(uint32_t device) {
  const uint32_t back_end = device >> 24;
  return back_end <= 1 || back_end == 5 || back_end == 6;
}

static int new_array(const char *name, size_t length) {
  Array *array = &tables.array[tables.arrays];
  memcpy(array->name, name, length);
  array->changed_at = array->last_row = NONE;
  return tables.arrays++;
}

// array_named gives a view, its mirror and any mirror of that one entry. Entry 0 takes those that do not fit.
static int array_named(const char *label) {
  enum { BUCKETS = 1024 };
  static uint16_t bucket[BUCKETS];
  size_t length = 0;
  unsigned at = 0;
  for (; label[length] && length < NAME_BYTES - 1; length++) {
    if (after(label + length, "_mirror")) break;
    at = 31 * at + (unsigned char)label[length];
  }
  for (at %= BUCKETS; bucket[at]; at = (at + 1) % BUCKETS) {
    const char *name = tables.array[bucket[at]].name;
    size_t same = 0;
    while (same < length && name[same] == label[same]) same++;
    if (same == length && !name[length]) return bucket[at];
  }
  return bucket[at] = (uint16_t)(tables.arrays < MAX_ARRAYS ? new_array(label, length) : 0);
}

static Run *present_run(void) { return &tables.run[tables.runs - 1]; }

static void extend_loop(int64_t now_ns) {
  if (now_ns < tables.last_ns) return;
  present_run()->ns += now_ns - tables.last_ns;
  tables.last_ns = now_ns;
}

static void start_loop(const char *function, int64_t now_ns) {
  tables.last_ns = now_ns;
  if (tables.runs < MAX_RUNS) {
    tables.run[tables.runs++] = (Run){.function = function, .start_ns = tables.last_ns};
    for (int k = 0; k < tables.arrays; k++) tables.array[k].last_row = NONE;
    span_limit = tables.spans + (MAX_SPANS - tables.spans) / 2;
  }
  Run *run = present_run();
  run->loops++;
  run->slots = slots;
  for (int way = DOWN; way <= UP; way++) add(&run->setup[way], setup[way]);
  memset(setup, 0, sizeof setup);
  memset(entries, 0, sizeof entries);
  steps = 0;
  last_call = NONE;
}

enum { NOW = -1 }; // saves reading the clock where the time is seldom needed

// follow_loop returns the caller's site. It counts the steps without reading LAMMPS's memory:
// the loop makes none of its calls twice in a step, and some in every step.
static int follow_loop(unsigned hint, int64_t now_ns) {
  const Caller caller = find_caller(hint);
  if (caller.loop && !tables.in_loop) start_loop(caller.loop, now_ns == NOW ? elapsed_ns() : now_ns);
  tables.in_loop = caller.loop != NULL;
  if (tables.in_loop && caller.call != last_call) {
    last_call = caller.call;
    if (++entries[last_call] > steps) {
      steps++;
      present_run()->steps++;
      extend_loop(now_ns == NOW ? elapsed_ns() : now_ns);
    }
  }
  return caller.site;
}

// row_of returns NONE if the table is full.
static int row_of(int site, int array, int way) {
  int *last = &tables.array[array].last_row;
  for (int k = *last; k != NONE; k = tables.row[k].earlier)
    if (tables.row[k].site == site && tables.row[k].way == way) return k;
  if (tables.rows == MAX_ROWS) return NONE;
  tables.row[tables.rows] = (Row){.run = tables.runs - 1, .site = site, .array = array, .way = way, .earlier = *last};
  return *last = tables.rows++;
}

static int speed_bin(Total one) {
  const uint64_t speed = ((uint64_t)one.bytes << 16) / (uint64_t)(one.ns + 1) + 2;
  const int octave = 63 - __builtin_clzll(speed), bin = 2 * octave + (int)(speed >> (octave - 1) & 1);
  return bin < SPEED_BINS ? bin : SPEED_BINS - 1;
}

static void count_in_loop(Total one) {
  const int64_t wait_ns = copy.start_ns - copy.called_ns;
  add(&present_run()->copies[copy.way], one);
  present_run()->kernel_wait_ns += wait_ns;
  extend_loop(copy.start_ns + one.ns);
  const int row = row_of(copy.site, copy.array, copy.way);
  if (row == NONE) return;
  add(&tables.row[row].total, one);
  if (tables.spans < span_limit && one.bytes >= 1024)
    tables.span[tables.spans++] = (Span){row, steps, copy.start_ns, wait_ns, one.ns, one.bytes};
}

EXPORT void kokkosp_begin_deep_copy(Space to, const char *to_label, const void *to_data, Space from,
                                    const char *from_label, const void *from_data, uint64_t bytes) {
  const bool up = is_device(to.name);
  if (!is_active() || bytes == 0 || up == is_device(from.name) || is_fill(from_label)) return;
  copy.way = up ? UP : DOWN;
  copy.bytes = (int64_t)bytes;
  copy.host = up ? from_data : to_data;
  lock();
  copy.array = array_named(up ? to_label : from_label);
  copy.site = follow_loop((unsigned)copy.array, NOW);
  // An upload is made for the next kernel, but it is caused by the host code that changed the array.
  Array *array = &tables.array[copy.array];
  if (up && array->changed_at != NONE) copy.site = array->changed_at;
  array->changed_at = NONE;
  unlock();
  copy.under_way = true;
  copy.fenced = false;
  copy.start_ns = copy.called_ns = elapsed_ns();
}

EXPORT void kokkosp_end_deep_copy(void) {
  if (!is_ours() || !copy.under_way) return;
  copy.under_way = false;
  const Total one = {1, copy.bytes, elapsed_ns() - copy.start_ns};
  lock();
  Array *array = &tables.array[copy.array];
  if (tables.in_loop) {
    count_in_loop(one);
  } else {
    add(&setup[copy.way], one);
    add(&array->outside[copy.way], one);
  }
  // With no fence before it, a copy's time may hold kernels, or end before the data has arrived.
  if (one.bytes >= LARGE_COPY && copy.fenced) add(&tables.speed[copy.way][speed_bin(one)], one);
  if (one.bytes >= LARGE_COPY && is_per_atom(array->name) && tables.wants_pages) {
    tables.wants_pages = false;
    sample_pages(copy.host, (uint64_t)one.bytes);
  }
  unlock();
}

static uint64_t begin_wait(uint32_t device) {
  if (runs_on_host(device) || !is_active() || copy.under_way) return IGNORED;
  if (waiting.depth++ == 0) waiting.start_ns = elapsed_ns();
  return WAIT;
}

static void end_wait(uint64_t handle) {
  if (handle != WAIT || --waiting.depth > 0) return;
  const int64_t now_ns = elapsed_ns();
  lock();
  if (follow_loop(0, waiting.start_ns) != 0) {
    present_run()->kernel_wait_ns += now_ns - (waiting.start_ns > tables.last_ns ? waiting.start_ns : tables.last_ns);
    extend_loop(now_ns);
  }
  unlock();
}

// A copy's first fence of the device waits for earlier kernels. The one after the copy is part of it.
EXPORT void kokkosp_begin_fence(const char *name, uint32_t device, uint64_t *handle) {
  (void)name;
  const bool first = is_active() && copy.under_way && !copy.fenced && !runs_on_host(device);
  *handle = first ? BEFORE_COPY : begin_wait(device);
}

EXPORT void kokkosp_end_fence(uint64_t handle) {
  if (handle == BEFORE_COPY) {
    copy.start_ns = elapsed_ns();
    copy.fenced = true;
  }
  end_wait(handle);
}

#define LAUNCH_CALLBACKS(kind)                                                                                         \
  EXPORT void kokkosp_begin_parallel_##kind(const char *name, uint32_t device, uint64_t *handle) {                     \
    (void)name;                                                                                                        \
    *handle = begin_wait(device);                                                                                      \
  }                                                                                                                    \
  EXPORT void kokkosp_end_parallel_##kind(uint64_t handle) { end_wait(handle); }

LAUNCH_CALLBACKS(for)
LAUNCH_CALLBACKS(reduce)
LAUNCH_CALLBACKS(scan)

EXPORT void kokkosp_dual_view_modify(const char *label, const void *data, bool on_device) {
  (void)data;
  if (on_device || !is_per_atom(label) || !is_active()) return;
  lock();
  const int at = array_named(label);
  if (tables.array[at].changed_at == NONE) tables.array[at].changed_at = follow_loop((unsigned)at, NOW);
  unlock();
}

// The masks have four bytes a slot in every build, and the memory space of the first says where the atoms are.
EXPORT void kokkosp_allocate_data(Space space, const char *label, const void *data, uint64_t bytes) {
  (void)data;
  if (!is_active() || !is_text(label, "atom:mask")) return;
  lock();
  if (!tables.placement.space[0]) memcpy(tables.placement.space, space.name, NAME_BYTES - 1);
  slots = (int64_t)(bytes / 4);
  follow_loop(0, NOW);
  if (tables.in_loop) present_run()->slots = slots;
  unlock();
}

// The settings start with whether Kokkos must fence around each launch, which it does unless it is told not to.
EXPORT void kokkosp_request_tool_settings(uint32_t count, bool *settings) {
  if (count > 0) settings[0] = false;
}

EXPORT void kokkosp_init_library(int sequence, uint64_t version, uint32_t devices, void *device_list) {
  (void)sequence, (void)version, (void)devices, (void)device_list;
  if (tables.start_ns) return;
  const int saved = errno;
  tables.start_ns = clock_ns(CLOCK_MONOTONIC);
  tables.start_unix_ns = clock_ns(CLOCK_REALTIME);
  first_thread = this_thread();
  tables.sites = 1;
  new_array("other", 5);
  find_placement();
  find_job();
  tables.active = tables.wants_pages = true;
  start_writer();
  errno = saved;
}

EXPORT void kokkosp_finalize_library(void) { stop_writer(); }

// LAMMPS may leave by exit, without finalizing Kokkos.
__attribute__((destructor)) static void at_exit(void) { stop_writer(); }
