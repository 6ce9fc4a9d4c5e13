// The stand-in's GPUs, contexts, modules and errors.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <sstream>

#include "executor.h"

thread_local CUcontext currentContext;
CUresult stickyError = CUDA_SUCCESS;

CUresult call(const char *name, bool needsContext, const std::function<void()> &body) {
  static std::mutex lock;
  static const char *failing = getenv("STANDIN_FAIL");
  const std::lock_guard<std::mutex> guard(lock);
  if (failing && !strcmp(failing, name)) return CUDA_ERROR_UNKNOWN;
  if (needsContext && !currentContext) return CUDA_ERROR_INVALID_CONTEXT;
  try {
    if (stickyError == CUDA_SUCCESS) body();
  } catch (const Fault &fault) {
    return fault.code;
  }
  return stickyError;
}

void note(const char *kind, const std::string &what) {
  static FILE *log = getenv("STANDIN_LOG") ? fopen(getenv("STANDIN_LOG"), "w") : nullptr;
  if (log) fprintf(log, "%s %s\n", kind, what.c_str()), fflush(log);
}

// The physical number of each GPU that this process sees.
static std::vector<int> visible() {
  const char *count = getenv("STANDIN_GPUS"), *chosen = getenv("CUDA_VISIBLE_DEVICES");
  const int physical = count ? atoi(count) : 1;
  std::vector<int> numbers;
  std::istringstream list(chosen ? chosen : "");
  for (std::string word; getline(list, word, ',') && atoi(word.c_str()) < physical;)
    numbers.push_back(atoi(word.c_str()));
  for (int number = 0; !chosen && number < physical; number++) numbers.push_back(number);
  return numbers;
}

static int physicalNumber(CUdevice device) {
  require(device >= 0 && size_t(device) < visible().size(), CUDA_ERROR_INVALID_DEVICE);
  return visible()[device];
}

static int cardOf(CUdevice device) { return getenv("STANDIN_MIG") ? 0 : physicalNumber(device); }

CUresult cuInit(unsigned) { return visible().empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }

CUresult cuDriverGetVersion(int *version) {
  return call("cuDriverGetVersion", false, [&] { *version = 12040; });
}

CUresult cuDeviceGetCount(int *count) {
  return call("cuDeviceGetCount", false, [&] { *count = visible().size(); });
}

CUresult cuDeviceGet(CUdevice *device, int index) {
  return call("cuDeviceGet", false, [&] { physicalNumber(*device = index); });
}

CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  return call("cuDeviceGetName", false, [&] { strncpy(name, "stand-in GPU", size); });
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  return call("cuDeviceGetUuid", false, [&] { memset(uuid, 0x11 * (physicalNumber(device) + 1), sizeof *uuid); });
}

CUresult cuDeviceGetPCIBusId(char *address, int size, CUdevice device) {
  return call("cuDeviceGetPCIBusId", false, [&] { snprintf(address, size, "0000:%02X:00.0", 0x1A + cardOf(device)); });
}

static char contexts[64];

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return call("cuDevicePrimaryCtxRetain", false,
              [&] { *context = reinterpret_cast<CUcontext>(&contexts[physicalNumber(device) % 64]); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call("cuCtxSetCurrent", false, [&] { currentContext = context; });
}

// For tests: the physical number of this thread's GPU, or -1.
extern "C" int standin_current_gpu() {
  return currentContext ? reinterpret_cast<char *>(currentContext) - contexts : -1;
}

struct CUmod_st {
  std::vector<Kernel> kernels;
};

static std::map<std::string, CUmod_st> &modules() {
  static std::map<std::string, CUmod_st> byText;
  return byText;
}

bool enrol(const char *ptx, std::vector<Kernel> kernels) {
  return modules().emplace(ptx, CUmod_st{std::move(kernels)}).second;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return call("cuModuleLoadData", true, [&] {
    const auto found = modules().find(static_cast<const char *>(image));
    if (found == modules().end())
      fputs("stand-in: this PTX has not been translated: run scripts/build-standin\n", stderr);
    require(found != modules().end(), CUDA_ERROR_INVALID_PTX);
    *module = &found->second;
  });
}

// Only a load that has failed is tried again with options, for its log.
CUresult cuModuleLoadDataEx(CUmodule *, const void *, unsigned count, CUjit_option *options, void **values) {
  if (count != 2 || options[0] != CU_JIT_ERROR_LOG_BUFFER || options[1] != CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
    return CUDA_ERROR_INVALID_VALUE;
  snprintf(static_cast<char *>(values[0]), reinterpret_cast<size_t>(values[1]), "the stand-in's compiler gave up");
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return call("cuModuleGetFunction", true, [&] {
    const auto found = std::ranges::find(module->kernels, std::string(name), &Kernel::name);
    require(found != module->kernels.end(), CUDA_ERROR_NOT_FOUND);
    *function = reinterpret_cast<CUfunction>(&*found);
  });
}

CUresult cuGetErrorName(CUresult code, const char **name) {
#define NAMED(error) {error, #error}
  static const std::map<CUresult, const char *> names = {
      NAMED(CUDA_ERROR_INVALID_VALUE),   NAMED(CUDA_ERROR_OUT_OF_MEMORY),      NAMED(CUDA_ERROR_INVALID_DEVICE),
      NAMED(CUDA_ERROR_INVALID_CONTEXT), NAMED(CUDA_ERROR_INVALID_HANDLE),     NAMED(CUDA_ERROR_NOT_FOUND),
      NAMED(CUDA_ERROR_ILLEGAL_ADDRESS), NAMED(CUDA_ERROR_MISALIGNED_ADDRESS), NAMED(CUDA_ERROR_NOT_SUPPORTED),
      NAMED(CUDA_ERROR_UNKNOWN),         NAMED(CUDA_ERROR_LAUNCH_FAILED),      NAMED(CUDA_ERROR_INVALID_PTX),
      NAMED(CUDA_ERROR_NO_DEVICE)};
  if (!names.count(code)) return CUDA_ERROR_INVALID_VALUE;
  *name = names.at(code);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult, const char **description) {
  *description = "from the stand-in driver";
  return CUDA_SUCCESS;
}
