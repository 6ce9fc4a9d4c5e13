// Finds the process's rank, its GPU, and the NUMA nodes of its CPU and its arrays. What is unknown is NONE or empty.
#include "tables.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int number_in(const char *variable) {
  const char *text = getenv(variable);
  return text && isdigit((unsigned char)text[0]) ? atoi(text) : NONE;
}

// The launchers are those of comm.LaunchedJob, in its order. Asking MPI would tie the library to one MPI.
static void find_rank(Placement *p) {
  static const struct {
    const char *rank, *ranks, *local_rank;
  } launchers[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
      {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
      {"PALS_RANKID", "", "PALS_LOCAL_RANKID"},
      {"PMI_ID", "", "PMI_LOCAL_RANK"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
      {"PMIX_RANK", "", ""},
  };
  p->rank = p->ranks = p->local_rank = NONE;
  for (size_t k = 0; k < sizeof launchers / sizeof *launchers; k++) {
    const int rank = number_in(launchers[k].rank), ranks = number_in(launchers[k].ranks);
    // A batch script has a Slurm rank too, with no step behind it.
    const bool in_batch_script = ranks == NONE && strcmp(launchers[k].rank, "SLURM_PROCID") == 0;
    if (p->rank == NONE && rank != NONE && !in_batch_script) {
      p->rank = rank;
      p->ranks = ranks;
    }
    if (p->local_rank == NONE) p->local_rank = number_in(launchers[k].local_rank);
  }
  if (p->rank == NONE) p->rank = 0;
}

// driver_function looks only in what the job has loaded already.
static void *driver_function(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name), *cuda = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!function && cuda) function = dlsym(cuda, name);
  if (cuda) dlclose(cuda);
  dlerror(); // or the job would find our failure there
  return function;
}

static int node_of_bus(const char *bus) {
  char path[96];
  snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/numa_node", bus);
  FILE *file = fopen(path, "re");
  int node = NONE;
  if (file && fscanf(file, "%d", &node) != 1) node = NONE;
  if (file) fclose(file);
  return node;
}

// Kokkos has chosen its device before it starts a tool. CUDA's and HIP's functions take the same arguments.
static bool find_gpu(Placement *p, const char *index_name, const char *uuid_name, const char *bus_name) {
  int (*get_index)(int *) = (int (*)(int *))driver_function(index_name);
  int (*get_uuid)(unsigned char *, int) = (int (*)(unsigned char *, int))driver_function(uuid_name);
  int (*get_bus)(char *, int, int) = (int (*)(char *, int, int))driver_function(bus_name);
  int index = NONE;
  if (!get_index || get_index(&index) != 0 || index < 0) return false;
  p->gpu_index = index;
  unsigned char uuid[16] = {0}, blank[16] = {0};
  if (get_uuid && get_uuid(uuid, index) == 0 && memcmp(uuid, blank, sizeof uuid) != 0)
    for (size_t k = 0; k < sizeof uuid; k++) snprintf(p->gpu_uuid + 2 * k, 3, "%02x", uuid[k]);
  char bus[32] = "";
  if (get_bus && get_bus(bus, sizeof bus - 1, index) == 0 && bus[0]) {
    for (char *c = bus; *c; c++) *c = (char)tolower((unsigned char)*c);
    p->gpu_node = node_of_bus(bus);
  }
  return true;
}

void find_placement(void) {
  Placement *p = &tables.placement;
  p->gpu_index = p->gpu_node = p->cpu_node = NONE;
  for (int k = 0; k < PAGE_SAMPLES; k++) p->page_nodes[k] = NONE;
  gethostname(p->host, sizeof p->host - 1);
  find_rank(p);
  static const char *const lists[] = {"ZE_AFFINITY_MASK", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                      "CUDA_VISIBLE_DEVICES"};
  for (size_t k = 0; k < sizeof lists / sizeof *lists; k++)
    if (getenv(lists[k])) snprintf(p->visible_gpus, sizeof p->visible_gpus, "%s", getenv(lists[k]));
  if (!find_gpu(p, "cuCtxGetDevice", "cuDeviceGetUuid_v2", "cuDeviceGetPCIBusId"))
    find_gpu(p, "hipGetDevice", "hipDeviceGetUuid", "hipDeviceGetPCIBusId");
}

// Given no nodes to move them to, move_pages only says where pages are.
void sample_pages(const void *host_array, uint64_t bytes) {
  const int saved = errno;
  const uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
  uintptr_t pages[PAGE_SAMPLES];
  for (unsigned k = 0; k < PAGE_SAMPLES; k++)
    pages[k] = ((uintptr_t)host_array + bytes / PAGE_SAMPLES * k) / page_bytes * page_bytes;
  syscall(SYS_move_pages, 0, (unsigned long)PAGE_SAMPLES, pages, NULL, tables.placement.page_nodes, 0);
  unsigned cpu, node;
  if (syscall(SYS_getcpu, &cpu, &node, NULL) == 0) tables.placement.cpu_node = (int)node;
  errno = saved;
}
