// The one translation unit behind kernels.ptx.
#include "atoms.cu"
#include "halo.cu"
#include "lists.cu"
#include "step.cu"
#include "sums.cu"
