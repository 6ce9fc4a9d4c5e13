// Stands in front of the toolkit's cuda.h. CUDA 13 changed five calls that
// gorgonia.org/cu wraps. We use none of them, so they only have to compile.
#include_next <cuda.h>

#if CUDA_VERSION >= 13000 && !defined(MDSYNC_CUDA_COMPAT)
#define MDSYNC_CUDA_COMPAT
#define UNUSED_CALL(name, ...) static inline CUresult name(__VA_ARGS__) { return CUDA_ERROR_NOT_SUPPORTED; }

#undef cuCtxCreate
#undef cuMemAdvise
#undef cuMemPrefetchAsync
#undef cuGraphAddDependencies
#undef cuGraphGetEdges

UNUSED_CALL(cuCtxCreate, CUcontext *context, unsigned flags, CUdevice device)
UNUSED_CALL(cuMemAdvise, CUdeviceptr at, size_t bytes, CUmem_advise advice, CUdevice device)
UNUSED_CALL(cuMemPrefetchAsync, CUdeviceptr at, size_t bytes, CUdevice device, CUstream stream)
UNUSED_CALL(cuGraphAddDependencies, CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count)
UNUSED_CALL(cuGraphGetEdges, CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count)
#endif
