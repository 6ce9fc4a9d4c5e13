// A program that calls a Kokkos tool as LAMMPS-Kokkos does, from functions with LAMMPS's names.
// Its clock moves only with its copies and kernels, so the times in a recording of it are exact.
// It prints the bytes that it has copied. These variables say what it does:
//
//   RUNS, STEPS    so many runs (default 1) of so many steps (100). With STEPS=0 it never ends
//   THERMO         the interval of output, which takes x and v down (10)
//   HOST_FIX       the interval of a fix at end_of_step, which takes x and v down and changes v
//   GB_PER_S       the link's speed (1)
//   KERNEL_US      each step's kernels (0)
//   SPACE          Kokkos's name for the device's memory (Cuda)
//   PEAK           if it is set, the peak of its memory is printed too
//   STATUS         its exit status (0)
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SLOTS = 50000, X = 0, V = 1, CUDA = 2 << 24 };

typedef struct {
  char name[64];
} Space;

static Space host = {"Host"}, device;
static _Atomic int64_t now_ns = 1;
static int64_t idle_ns, copied[2], thermo, host_fix, kernel_ns;
static double gb_per_s;
static bool stale[2][2]; // by side, and then by array
static char memory[24 * SLOTS];

static void (*begin_copy)(Space, const char *, const void *, Space, const char *, const void *, uint64_t);
static void (*end_copy)(void), (*end_fence)(uint64_t);
static void (*begin_fence)(const char *, uint32_t, uint64_t *);
static void (*begin_launch)(const char *, uint32_t, uint64_t *), (*end_launch)(uint64_t);
static void (*modify)(const char *, const void *, bool);

int clock_gettime(clockid_t clock, struct timespec *time) {
  if (clock != CLOCK_MONOTONIC) return (int)syscall(SYS_clock_gettime, clock, time);
  const int64_t ns = now_ns;
  *time = (struct timespec){ns / 1000000000, ns % 1000000000};
  return 0;
}

static double setting(const char *name, double otherwise) { return getenv(name) ? atof(getenv(name)) : otherwise; }

// Kokkos fences the host's back end, and then the device's.
static void fence(const char *name) {
  for (int on_device = 0; on_device < 2; on_device++) {
    uint64_t handle;
    begin_fence(name, on_device ? CUDA : 0, &handle);
    if (on_device && idle_ns > now_ns) now_ns = idle_ns;
    end_fence(handle);
  }
}

#define METHOD(name, mangled, ...)                                                                                     \
  __attribute__((noinline)) void name(__VA_ARGS__) __asm__("_ZN9LAMMPS_NS" mangled);                                   \
  void name(__VA_ARGS__)

static const char *const labels[2][2] = {{"atom:x_mirror", "atom:v_mirror"}, {"atom:x", "atom:v"}};

METHOD(sync_to, "10AtomKokkos4syncENS_14ExecutionSpaceEj", bool to_device) {
  for (int array = X; array <= V; array++) {
    if (!stale[to_device][array]) continue;
    stale[to_device][array] = false;
    begin_copy(to_device ? device : host, labels[to_device][array], memory, to_device ? host : device,
               labels[!to_device][array], memory, sizeof memory);
    fence("Kokkos::deep_copy: copy between contiguous views, pre view equality check");
    idle_ns = now_ns + (int64_t)(sizeof memory / gb_per_s);
    fence("Kokkos::deep_copy: copy between contiguous views, post deep copy fence");
    end_copy();
    copied[to_device] += sizeof memory;
  }
}

METHOD(modified, "10AtomKokkos8modifiedENS_14ExecutionSpaceEj", bool on_device, int array) {
  stale[!on_device][array] = true;
  modify(labels[on_device][array], memory, on_device);
}

static void launch(int64_t ns) {
  uint64_t handle;
  begin_launch("kernel", CUDA, &handle);
  idle_ns = (idle_ns > now_ns ? idle_ns : now_ns) + ns;
  end_launch(handle);
}

METHOD(initial_integrate, "12ModifyKokkos17initial_integrateEi", void) {
  sync_to(true);
  modified(true, X);
  launch(kernel_ns);
}

METHOD(final_integrate, "12ModifyKokkos15final_integrateEv", void) {
  launch(0);
  modified(true, V);
}

METHOD(end_of_step, "12ModifyKokkos11end_of_stepEv", void) {
  sync_to(false);
  modified(false, V);
}

METHOD(run, "12VerletKokkos3runEi", int64_t steps) {
  for (int64_t step = 1; step <= steps || steps == 0; step++) {
    initial_integrate();
    final_integrate();
    if (host_fix && step % host_fix == 0) end_of_step();
    if (step % thermo == 0 || step == steps) sync_to(false);
    if (steps == 0) usleep(1000);
  }
}

METHOD(setup, "12VerletKokkos5setupEi", void) {
  modified(false, X);
  sync_to(true);
}

int main(void) {
  void *tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW | RTLD_GLOBAL);
  if (!tool || !getenv("KOKKOS_TOOLS_LIBS")) return 99;
  begin_copy = dlsym(tool, "kokkosp_begin_deep_copy"), end_copy = dlsym(tool, "kokkosp_end_deep_copy");
  begin_fence = dlsym(tool, "kokkosp_begin_fence"), end_fence = dlsym(tool, "kokkosp_end_fence");
  begin_launch = dlsym(tool, "kokkosp_begin_parallel_for"), end_launch = dlsym(tool, "kokkosp_end_parallel_for");
  modify = dlsym(tool, "kokkosp_dual_view_modify");
  void (*init)(int, uint64_t, uint32_t, void *) = dlsym(tool, "kokkosp_init_library");
  void (*allocate)(Space, const char *, const void *, uint64_t) = dlsym(tool, "kokkosp_allocate_data");
  void (*finalize)(void) = dlsym(tool, "kokkosp_finalize_library");

  thermo = (int64_t)setting("THERMO", 10), host_fix = (int64_t)setting("HOST_FIX", 0);
  kernel_ns = (int64_t)(1000 * setting("KERNEL_US", 0)), gb_per_s = setting("GB_PER_S", 1);
  snprintf(device.name, sizeof device.name, "%s", getenv("SPACE") ? getenv("SPACE") : "Cuda");
  for (size_t k = 0; k < sizeof memory; k += 4096) ((volatile char *)memory)[k] = 1;
  init(0, 20240906, 0, NULL);
  allocate(device, "atom:mask", memory, 4 * SLOTS);
  for (int k = 0; k < setting("RUNS", 1); k++) {
    setup();
    run((int64_t)setting("STEPS", 100));
  }
  finalize();
  printf("copied %lld down and %lld up\n", (long long)copied[0], (long long)copied[1]);
  char line[256];
  FILE *status = getenv("PEAK") ? fopen("/proc/self/status", "r") : NULL;
  while (status && fgets(line, sizeof line, status))
    if (strncmp(line, "VmHWM", 5) == 0) fputs(line, stderr);
  return (int)setting("STATUS", 0);
}
