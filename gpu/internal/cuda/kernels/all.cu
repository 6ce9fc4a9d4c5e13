// The one translation unit behind kernels.ptx and the stand-in driver.
#include "atoms.cu"
#include "halo.cu"
#include "lists.cu"
#include "step.cu"
#include "sums.cu"
