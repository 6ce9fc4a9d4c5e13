//go:build cuda

// Package cuda is the GPU device: host code here, and the kernels in kernels/.
package cuda

import (
	_ "embed"
	"errors"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/internal/atom"
	"github.com/mdsync/mdsync/internal/device"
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
	listState
	haloState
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
	count, err := cu.NumDevices()
	check("cuDeviceGetCount", err)
	if count == 0 {
		return nil, errors.New("no GPU is visible: check CUDA_VISIBLE_DEVICES, or use --device cpu")
	}
	for index := range count {
		_, gpu := describe(index)
		gpus = append(gpus, gpu)
	}
	return gpus, nil
}

// Open makes a device on the GPU of that index.
func Open(index int) (_ device.Device, err error) {
	defer fault.Catch(&err)
	gpu, description := describe(index)
	d := &Device{context: contextOf(gpu), functions: map[string]cu.Function{}}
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

// launch collects one kernel's arguments, in 8-byte slots and without allocating.
type launch struct {
	device   *Device
	name     string
	slots    []uint64
	pointers []unsafe.Pointer
}

// kernel begins a launch. Every kernel's first argument is its number of threads.
func (d *Device) kernel(name string, threads int) *launch {
	l := &d.launching
	l.device, l.name, l.slots = d, name, l.slots[:0]
	return l.counts(threads)
}

func (l *launch) counts(values ...int) *launch {
	for _, value := range values {
		l.slots = append(l.slots, uint64(value))
	}
	return l
}

// arrays adds buffers. A nil one becomes a null pointer.
func (l *launch) arrays(buffers ...device.Buffer) *launch {
	for _, buffer := range buffers {
		l.slots = append(l.slots, uint64(address(buffer)))
	}
	return l
}

func (l *launch) run() {
	const block = 128
	d, threads := l.device, int(l.slots[0])
	if threads == 0 {
		return // an empty grid is an error
	}
	function, loaded := d.functions[l.name]
	if !loaded {
		var err error
		function, err = d.module.Function(l.name)
		check("cuModuleGetFunction "+l.name, err)
		d.functions[l.name] = function
	}
	l.pointers = l.pointers[:0]
	for k := range l.slots {
		l.pointers = append(l.pointers, unsafe.Pointer(&l.slots[k]))
	}
	if err := function.Launch(divideUp(threads, block), 1, 1, block, 1, 1, 0, d.streams[device.Compute], l.pointers); err != nil {
		check("cuLaunchKernel "+l.name, err)
	}
}

func divideUp(n, by int) int { return (n + by - 1) / by }
