//go:build cuda

// Package cuda is the GPU device: host code here, and the kernels in kernels/.
package cuda

import (
	_ "embed"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

//go:embed kernels.ptx
var ptx string

// Device implements device.Device. Its goroutine must be locked to a thread.
type Device struct {
	*memory
	*context
	info      device.Info
	functions map[string]cu.Function
	launching launch

	model  *device.Model
	fields device.Fields
	constants
	owned, ghosts int
	// counters holds the few integers that the host reads.
	counters device.Buffer

	stepState
	forceState
	bondState
	sortState
	listState
	haloState
	callState
}

// context is a GPU with our kernels loaded. It lasts as long as the process, since making one takes long.
type context struct {
	handle cu.CUContext
	module cu.Module
}

var contexts sync.Map // by GPU index

func contextOf(gpu cu.Device) *context {
	once, _ := contexts.LoadOrStore(gpu, sync.OnceValues(func() (c *context, err error) {
		defer fault.Catch(&err)
		c = &context{}
		c.handle, err = gpu.RetainPrimaryCtx()
		check("cuDevicePrimaryCtxRetain", err)
		c.enter()
		c.module, err = cu.LoadData(ptx)
		check("cuModuleLoadData", err)
		return c, nil
	}))
	c, err := once.(func() (*context, error))()
	fault.Raise(err)
	return c
}

func (c *context) enter() { check("cuCtxSetCurrent", cu.SetCurrentContext(c.handle)) }

func describe(index int) (cu.Device, device.GPU) {
	gpu, err := cu.GetDevice(index)
	check("cuDeviceGet", err)
	name, err := gpu.Name()
	check("cuDeviceGetName", err)
	uuid, pci := identify(gpu)
	return gpu, device.GPU{Index: index, UUID: uuid, PCI: pci, Name: strings.TrimRight(name, "\x00")}
}

// Visible lists the GPUs that this process can open, and fails if there are none.
func Visible() (gpus []device.GPU, err error) {
	defer fault.Catch(&err)
	if err := fault.Try(checkInit); err != nil {
		return nil, fmt.Errorf("%w: %w: use --device cpu, or a node with a GPU", device.ErrNoGPU, err)
	}
	count, err := cu.NumDevices()
	check("cuDeviceGetCount", err)
	for index := range count {
		_, gpu := describe(index)
		gpus = append(gpus, gpu)
	}
	return gpus, nil
}

// Open makes a device on options.GPU.
func Open(options device.Options) (_ device.Device, err error) {
	defer fault.Catch(&err)
	gpu, description := describe(options.GPU)
	d := &Device{context: contextOf(gpu), functions: map[string]cu.Function{}}
	d.forcedLanes = options.ThreadsPerAtom
	d.enter()
	free, _, err := cu.MemInfo()
	check("cuMemGetInfo", err)
	d.memory, d.info = newMemory(), device.Info{Kind: "cuda", Name: description.Name, Kernel: "ptx", Memory: free}
	return d, nil
}

func (d *Device) Info() device.Info { return d.info }

// Close may be called from any goroutine.
func (d *Device) Close() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return fault.Try(func() {
		d.enter()
		d.release()
	})
}

func (d *Device) declare(op device.Op) *atom.Arrays {
	atoms := d.fields.Declare(op)
	d.owned, d.ghosts = d.fields.Counts()
	return atoms
}

// resize makes *buffer that many bytes long. A buffer that has to grow loses its contents.
func (d *Device) resize(buffer *device.Buffer, bytes int) device.Buffer {
	*buffer = device.Resized(d, *buffer, bytes)
	return *buffer
}

// readCounters waits for the device.
func (d *Device) readCounters(counters device.Buffer) []int32 {
	return atom.View[int32](d.fields.ReadCounters(counters))
}
