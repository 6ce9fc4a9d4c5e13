// Package cuda is the driver for NVIDIA's GPUs that can hand its buffers to MPI. It needs the cuda build tag.
package cuda
