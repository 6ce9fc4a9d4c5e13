// Package driver is all that the GPU device needs of CUDA or of OpenCL. A failure is raised as a fault.
package driver

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// Driver has two streams on one GPU. No size is ever 0, and memory is freed only while both streams are idle.
// Whatever names no stream is queued on device.Compute.
type Driver interface {
	Properties() Properties
	// Enter lets the calling goroutine use the driver. The one that opened it, locked to its thread, need not call it.
	Enter() (leave func())

	Alloc(bytes int) device.Buffer
	Free(device.Buffer)
	AllocPinned(bytes int) []byte
	FreePinned([]byte)
	// Address is device.Memory's.
	Address(device.Buffer) []byte

	// These have finished with host memory when they return, unless it is pinned.
	Upload(to device.Buffer, from []byte)
	Download(to []byte, from device.Buffer, on device.Stream)

	Copy(to, from device.Buffer)
	// Zero clears a whole number of 4-byte words.
	Zero(device.Buffer)
	// Launch runs so many blocks of layout.BlockThreads.
	Launch(kernel string, blocks int, arguments []Argument)

	NewEvent() device.Event
	Wait(device.Stream)
	// Close destroys the streams and the events.
	Close()
}

// Properties describes a driver's GPU.
type Properties struct {
	device.Info
	kernels.Backend
	// FillingThreads is the threads that keep the GPU busy. A smaller system gives each atom several.
	FillingThreads int
}

// GPUFillingThreads is from LAMMPS-Kokkos, which found that several threads an atom help an H100 at 16,000 atoms,
// tie at 32,000 and hurt from 64,000. scripts/gpu-check times every choice.
const GPUFillingThreads = 32_000

// Argument is one of a kernel's: a buffer, or else 8 bytes. The zero value is also a null pointer.
type Argument struct {
	Bits uint64
	// Allocation is the buffer's. OpenCL 1.2 cannot pass a part of one.
	Allocation any
}

// WithLog adds what a driver's compiler has said to its error. The lines are indented, as part of that one message.
func WithLog(err error, log string) error {
	log = cmp.Or(strings.TrimSpace(log), "(The log is empty.)")
	return fmt.Errorf("%w. The compiler's log follows.\n    %s", err, strings.ReplaceAll(log, "\n", "\n    "))
}
