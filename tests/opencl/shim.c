// An OpenCL library for tests, which stands in front of a real one. It shows that one's first device as some vendor's
// GPUs, and plants faults. The kernels still run on the real runtime.
//
//   SHIM_GPUS     a letter for each GPU: a for AMD, i for Intel, n for NVIDIA, and u for an integrated one of Intel's
//   SHIM_DRIVER   the driver's version
//   SHIM_LACKS    an extension to hide
//   SHIM_FROM, SHIM_TO   a text to replace in each program's source
//   SHIM_MEMORY   the bytes that can be allocated. With SHIM_LAZY, only the next launch reports more
//   SHIM_LARGEST  the bytes of the largest buffer
//   SHIM_REFUSES  if set, no binary is accepted
//   SHIM_LOG      a file that gets a line for each program and each kernel
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { mostGPUs = 16, uuidQuery = 0x106A, busInfoQuery = 0x410F };

static cl_device_id realDevice;
static char handles[mostGPUs]; // their addresses are the GPUs' handles
static size_t allocated;

static int numberOf(cl_device_id device) {
  const size_t number = (char *)device - handles;
  return number < mostGPUs ? (int)number : -1;
}

static cl_device_id real(cl_device_id device) { return numberOf(device) < 0 ? device : realDevice; }

static void note(const char *kind, const char *what) {
  FILE *log = getenv("SHIM_LOG") ? fopen(getenv("SHIM_LOG"), "a") : NULL;
  if (log) fprintf(log, "%s %s\n", kind, what), fclose(log);
}

// Applies a vendor's mask, as its driver does.
cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count) {
  const char *gpus = getenv("SHIM_GPUS");
  if (!gpus) return REAL(clGetDeviceIDs)(platform, type, room, ids, count);
  REAL(clGetDeviceIDs)(platform, type, 1, &realDevice, NULL);
  const char *mask = getenv(*gpus == 'a'   ? "ROCR_VISIBLE_DEVICES"
                            : *gpus == 'n' ? "CUDA_VISIBLE_DEVICES"
                                           : "ZE_AFFINITY_MASK");
  cl_uint shown = 0;
  for (size_t number = 0; number < strlen(gpus); number++) {
    if (mask && !strchr(mask, '0' + number)) continue;
    if (shown < room) ids[shown] = (cl_device_id)&handles[number];
    shown++;
  }
  if (count) *count = shown;
  return shown ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

#define ANSWER(from, bytes) return answer(from, bytes, room, into, size)
#define ANSWER_WITH(T, ...) ANSWER(((T[]){__VA_ARGS__}), sizeof((T[]){__VA_ARGS__}))

static cl_int answer(const void *from, size_t bytes, size_t room, void *into, size_t *size) {
  if (into && room < bytes) return CL_INVALID_VALUE;
  if (into) memcpy(into, from, bytes);
  if (size) *size = bytes;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *into, size_t *size) {
  const int number = numberOf(device), bus = 0x1a + number;
  const char vendor = number < 0 ? 0 : getenv("SHIM_GPUS")[number], *driver = getenv("SHIM_DRIVER");
  if (query == CL_DRIVER_VERSION && driver) ANSWER(driver, strlen(driver) + 1);
  if (query == CL_DEVICE_MAX_MEM_ALLOC_SIZE && getenv("SHIM_LARGEST"))
    ANSWER_WITH(cl_ulong, atol(getenv("SHIM_LARGEST")));
  if (!vendor) return REAL(clGetDeviceInfo)(device, query, room, into, size);

  char text[200];
  switch (query) {
  case CL_DEVICE_EXTENSIONS:
    sprintf(text, "cl_khr_fp64 cl_khr_int64_base_atomics %s",
            vendor == 'a'   ? "cl_amd_device_attribute_query"
            : vendor == 'n' ? "cl_nv_device_attribute_query cl_khr_device_uuid"
                            : "cl_khr_pci_bus_info cl_khr_device_uuid");
    if (getenv("SHIM_LACKS")) *strstr(text, getenv("SHIM_LACKS")) = 'x';
    ANSWER(text, strlen(text) + 1);
  case CL_DEVICE_NAME:
    sprintf(text, "shim-%c", vendor);
    ANSWER(text, strlen(text) + 1);
  case uuidQuery:
    if (vendor == 'a') return CL_INVALID_VALUE;
    ANSWER(memset(text, 0x11 * (number + 1), 16), 16);
  case CL_DEVICE_TOPOLOGY_AMD:
    ANSWER_WITH(cl_uchar, [0] = 1, [21] = bus, [23] = 0);
  case CL_DEVICE_TYPE:
    ANSWER_WITH(cl_device_type, CL_DEVICE_TYPE_GPU);
  case CL_DEVICE_VENDOR_ID:
    ANSWER_WITH(cl_uint, vendor == 'a' ? 0x1002 : vendor == 'n' ? 0x10de : 0x8086);
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    ANSWER_WITH(cl_bool, vendor == 'u');
  case busInfoQuery:
    ANSWER_WITH(cl_uint, 1, bus, 0, 0);
  case 0x4008: // NVIDIA's bus, slot and domain
    ANSWER_WITH(cl_uint, bus);
  case 0x4009:
  case 0x400A:
    ANSWER_WITH(cl_uint, 0);
  }
  return REAL(clGetDeviceInfo)(realDevice, query, room, into, size);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status) {
  return REAL(clCreateContext)(properties, count, (cl_device_id[]){real(*devices)}, notify, data, status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *status) {
  return REAL(clCreateCommandQueue)(context, real(device), properties, status);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *status) {
  note("program", "from source");
  const char *from = getenv("SHIM_FROM"), *at = from ? strstr(*texts, from) : NULL;
  char *changed = NULL;
  if (at && asprintf(&changed, "%.*s%s%s", (int)(at - *texts), *texts, getenv("SHIM_TO"), at + strlen(from)) < 0)
    abort();
  const cl_program program =
      REAL(clCreateProgramWithSource)(context, count, at ? (const char **)&changed : texts, lengths, status);
  free(changed);
  return program;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *each,
                                     cl_int *status) {
  note("program", "from binary");
  if (getenv("SHIM_REFUSES")) return *status = CL_INVALID_BINARY, NULL;
  return REAL(clCreateProgramWithBinary)(context, count, (cl_device_id[]){real(*devices)}, lengths, binaries, each,
                                         status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
  return REAL(clBuildProgram)(program, count, (cl_device_id[]){real(*devices)}, options, notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info query, size_t room,
                             void *into, size_t *size) {
  return REAL(clGetProgramBuildInfo)(program, real(device), query, room, into, size);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
  note("kernel", name);
  return REAL(clCreateKernel)(program, name, status);
}

static int exhausted(void) { return getenv("SHIM_MEMORY") && allocated > (size_t)atol(getenv("SHIM_MEMORY")); }

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status) {
  allocated += bytes;
  if (exhausted() && !getenv("SHIM_LAZY")) return *status = CL_MEM_OBJECT_ALLOCATION_FAILURE, NULL;
  return REAL(clCreateBuffer)(context, flags, bytes, host, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *threads, const size_t *block, cl_uint count, const cl_event *after,
                              cl_event *event) {
  if (exhausted()) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, threads, block, count, after, event);
}
