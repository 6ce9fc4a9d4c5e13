// Package backend finds and opens devices. It is the only way to the packages that implement them.
//
// It takes internal types, and is exported only so that the rest of mdsync can reach it.
package backend

import (
	"github.com/mdsync/mdsync/gpu/internal/cache"
	"github.com/mdsync/mdsync/gpu/internal/cpu"
	"github.com/mdsync/mdsync/gpu/internal/cuda"
	"github.com/mdsync/mdsync/gpu/internal/gpudevice"
	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/gpu/internal/opencl"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// HasCUDA reports whether this build does.
const HasCUDA = cuda.Built

// Open opens the device that options name, and never another in its place.
// Only the calling goroutine may use it, and for cuda it must be locked to its thread.
func Open(options device.Options) (device.Device, error) {
	open := opencl.Open
	switch options.Kind {
	case "cpu":
		return cpu.Open(options)
	case "cuda":
		open = cuda.Open
	}
	opened, err := open(options)
	if err != nil {
		return nil, err
	}
	return gpudevice.New(opened, options), nil
}

// Visible lists the devices of a kind, cuda or opencl, that ranks are spread over. It fails if there are none.
// An index that is not negative asks for that one of OpenCLDevices.
func Visible(kind string, index int) ([]device.GPU, error) {
	if kind == "cuda" {
		return cuda.Visible()
	}
	return opencl.Visible(index)
}

// SelectCUDA makes a GPU the calling thread's, for a library that looks for one as it starts.
func SelectCUDA(index int) error { return cuda.Select(index) }

// OpenCLDevices lists all that this process can see, or says why there are none.
func OpenCLDevices() ([]device.GPU, error) { return opencl.Devices() }

// CheckOnce runs a check of a GPU, unless its model has passed it before with this driver and these kernels.
func CheckOnce(kind string, gpu device.GPU, check func() error) error {
	entry := cache.For("checked", kind, gpu.Name, gpu.Driver, kernels.Digest())
	if entry.Load() != nil {
		return nil
	}
	err := check()
	if err == nil {
		entry.Store([]byte("passed"))
	}
	return err
}
