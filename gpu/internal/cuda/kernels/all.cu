// The one translation unit behind kernels.ptx.
#include "atoms.cu"
#include "forces.cu"
#include "halo.cu"
#include "lists.cu"
#include "snap.cu"
#include "styles.cu"
#include "sums.cu"
#include "triplets.cu"
