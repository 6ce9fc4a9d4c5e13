// The recording library is a Kokkos tool: Kokkos loads it, and calls it around each copy and each fence.
// It only counts, times and writes. docs/record.md describes the files, and package recording reads them.
//
// Every table has a fixed size. What does not fit is still counted in its run's totals.
#pragma once
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
  FORMAT = 1,
  MAX_RUNS = 100, // later ones are added to the last
  MAX_ARRAYS = 400,
  MAX_SITES = 1024,
  MAX_CALLERS = 8,
  MAX_CALLS = 256,
  MAX_ROWS = 8192,
  MAX_SPANS = 4096,
  SPEED_BINS = 64,
  MAX_WORDS = 1024,
  PAGE_SAMPLES = 16,
  NAME_BYTES = 64,
};

enum { NONE = -1 };
enum { DOWN, UP }; // to the host, and to the device

typedef struct {
  int64_t count, bytes, ns;
} Total;

static inline void add(Total *sum, Total more) {
  sum->count += more.count;
  sum->bytes += more.bytes;
  sum->ns += more.ns;
}

typedef struct {
  char name[NAME_BYTES];
  Total outside[2]; // of any loop
  int changed_at;   // the site that made the device's copy stale, or NONE
  int last_row;     // of the present run, or NONE
} Array;

// A Site is the LAMMPS functions on the stack of a copy in a loop, from the innermost.
// Site 0 has none, and stands for all that is outside the loops.
typedef struct {
  intptr_t call;                    // as in a Caller. It is as wide as a pointer, so that sites compare as bytes
  const char *callers[MAX_CALLERS]; // as the linker names them, and then NULL
} Site;

typedef struct {
  int run, site, array, way;
  Total total;
  int earlier; // the same array's row before this one in the run, or NONE
} Row;

typedef struct {
  int row;
  int64_t step, start_ns, wait_ns, ns, bytes;
} Span;

typedef struct {
  const char *function; // that holds the loop
  int64_t loops, steps, slots, start_ns, ns, kernel_wait_ns;
  Total copies[2], setup[2];
} Run;

typedef struct {
  char host[256], gpu_uuid[33], visible_gpus[1024], space[NAME_BYTES];
  int rank, ranks, local_rank, gpu_index, gpu_node, cpu_node, page_nodes[PAGE_SAMPLES];
} Placement;

typedef struct {
  atomic_bool locked; // for all of this, between LAMMPS's thread and the writer's
  atomic_bool active, wants_pages;
  int64_t start_ns, start_unix_ns;

  bool in_loop;
  int64_t last_ns; // up to which the present loop's time is counted
  int runs, arrays, sites, rows, spans;
  Total speed[2][SPEED_BINS]; // of large copies, by half an octave of their speed
  Run run[MAX_RUNS];
  Array array[MAX_ARRAYS];
  Site site[MAX_SITES];
  Row row[MAX_ROWS];
  Span span[MAX_SPANS];
  Placement placement;
} Tables;

extern Tables tables;

static inline int64_t clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline int64_t elapsed_ns(void) { return clock_ns(CLOCK_MONOTONIC) - tables.start_ns; }

// A step takes the lock dozens of times, and a mutex would cost it a microsecond.
static inline bool try_lock(void) { return !atomic_exchange_explicit(&tables.locked, true, memory_order_acquire); }

static inline void pause_briefly(void) { nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL); }

static inline void lock(void) {
  while (!try_lock()) pause_briefly();
}

static inline void unlock(void) { atomic_store_explicit(&tables.locked, false, memory_order_release); }

// A Caller says where in LAMMPS a callback came from.
typedef struct {
  const char *loop; // the function that holds the loop, or NULL outside one
  int call;         // which of that function's calls is under way, from 0 to MAX_CALLS - 1
  int site;
} Caller;

// stack.c. The hint is any number that helps to tell stacks of the same depth apart.
Caller find_caller(unsigned hint);

// symbols.c. It returns NULL unless the address is in a function of LAMMPS's.
const char *function_at(const char *address);

// placement.c
void find_placement(void);
void sample_pages(const void *host_array, uint64_t bytes);

// format.c
void print_recording(FILE *out, bool finished);

// writer.c
void start_writer(void);
void stop_writer(void);

// job.c. The command line's words end with NULL.
extern char job_directory[];
extern const char *job_words[];
void find_job(void);
int keep_script(FILE *out);
int keep_log(FILE *out);
