//go:build !cuda

// Package cuda is the GPU device. It needs the cuda build tag.
package cuda

import (
	"github.com/mdsync/mdsync/internal/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// Open fails: this build has no CUDA.
func Open(int) (device.Device, error) {
	return nil, fault.Inputf("--device cuda: this build has no CUDA: build with -tags cuda, or use --device cpu")
}

// Visible finds no GPUs.
func Visible() ([]device.GPU, error) { return nil, nil }
