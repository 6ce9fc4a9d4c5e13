//go:build cuda

package cuda

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// Built reports whether this build has CUDA.
const Built = true

//go:embed kernels.ptx
var ptx string

// context is a GPU with our kernels loaded. It lasts as long as the process, since making one takes long.
type context struct {
	handle    cu.CUContext
	functions map[string]cu.Function
}

var contexts sync.Map // by GPU index

func contextOf(gpu cu.Device) *context {
	once, _ := contexts.LoadOrStore(gpu, sync.OnceValues(func() (c *context, err error) {
		defer fault.Catch(&err)
		c = &context{}
		c.handle, err = gpu.RetainPrimaryCtx()
		check("cuDevicePrimaryCtxRetain", err)
		c.makeCurrent()
		c.functions = loadKernels()
		return c, nil
	}))
	return fault.Must(once.(func() (*context, error))())
}

// loadKernels looks up every one now, since a driver may put off loading a kernel until then.
func loadKernels() map[string]cu.Function {
	module, err := cu.LoadData(ptx)
	if err = fault.Try(func() { check("cuModuleLoadData", err) }); err != nil {
		fault.Raise(driver.WithLog(fmt.Errorf("the CUDA driver could not load the kernels: %w", err), loadLog(ptx)))
	}
	functions := map[string]cu.Function{}
	for _, program := range kernels.Programs() {
		for _, kernel := range program.Kernels {
			functions[kernel.Name], err = module.Function(kernel.Name)
			check("cuModuleGetFunction "+kernel.Name, err)
		}
	}
	return functions
}

func (c *context) makeCurrent() { check("cuCtxSetCurrent", cu.SetCurrentContext(c.handle)) }

func describe(index int) (cu.Device, device.GPU) {
	gpu, err := cu.GetDevice(index)
	check("cuDeviceGet", err)
	name, err := gpu.Name()
	check("cuDeviceGetName", err)
	uuid, pci := identify(gpu)
	return gpu, device.GPU{
		Index: index, UUID: uuid, PCI: pci, Name: strings.TrimRight(name, "\x00"), Vendor: device.NVIDIA,
		Driver: driverVersion(),
	}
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

// Select makes a GPU the calling thread's.
func Select(index int) error {
	return fault.Try(func() {
		gpu, _ := describe(index)
		contextOf(gpu).makeCurrent()
	})
}
