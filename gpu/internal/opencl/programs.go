package opencl

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cache"
	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/internal/fault"
)

// Some drivers print their warnings among our output.
const buildOptions = "-cl-std=CL1.2 -w"

const programBinarySizes, programBinaries, programBuildLog = 0x1165, 0x1166, 0x1183

// context is a device with the programs that have been built for it. It lasts as long as the process.
type context struct {
	device *found
	handle uintptr

	// Not every driver's compiler is safe for two threads.
	building sync.Mutex
	programs map[*kernels.Program]uintptr
}

func (f *found) newContext() (c *context, err error) {
	const contextPlatform = 0x1084
	properties := [...]uintptr{contextPlatform, f.platform, 0}
	c = &context{device: f, programs: map[*kernels.Program]uintptr{}}
	c.handle, err = createContext.create(uintptr(unsafe.Pointer(&properties)), 1,
		uintptr(unsafe.Pointer(&f.handle)), 0, 0)
	return c, err
}

// program builds one at its first use, from the cache if that has it.
func (c *context) program(p *kernels.Program) uintptr {
	c.building.Lock()
	defer c.building.Unlock()
	if c.programs[p] != 0 {
		return c.programs[p]
	}
	source := p.Source(kernels.OpenCL)
	entry := cache.For(p.Kernels[0].Name, c.device.compiler, buildOptions, source)
	built := c.fromBinary(entry.Load())
	if built == 0 {
		built = c.fromSource(p, source)
		entry.Store(binaryOf(built))
	}
	c.programs[p] = built
	return built
}

func (c *context) build(program uintptr) status {
	return buildProgram.try(program, 1, uintptr(unsafe.Pointer(&c.device.handle)),
		uintptr(unsafe.Pointer(terminated(buildOptions))), 0, 0)
}

// fromBinary returns 0 if there is none, or if the driver refuses it.
func (c *context) fromBinary(binary []byte) uintptr {
	if len(binary) == 0 {
		return 0
	}
	size, start := uintptr(len(binary)), &binary[0]
	program, err := createProgramWithBinary.create(c.handle, 1, uintptr(unsafe.Pointer(&c.device.handle)),
		uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&start)), 0)
	defer runtime.KeepAlive(binary) // a driver may read it as late as the build
	if err != nil || c.build(program) != success {
		return 0
	}
	return program
}

func (c *context) fromSource(p *kernels.Program, source string) uintptr {
	start := terminated(source)
	program := fault.Must(createProgramWithSource.create(c.handle, 1, uintptr(unsafe.Pointer(&start)), 0))
	if err := c.build(program).of(buildProgram.name); err != nil {
		err = fmt.Errorf("the kernels in %v could not be built for %s (%s): %w", p, c.device.Name, c.device.Driver, err)
		fault.Raise(driver.WithLog(err, text(getProgramBuildInfo.query(program, c.device.handle, programBuildLog))))
	}
	return program
}

// binaryOf returns nothing if the driver gives none.
func binaryOf(program uintptr) []byte {
	var size uintptr
	if getProgramInfo.try(program, programBinarySizes, 8, uintptr(unsafe.Pointer(&size)), 0) != success || size == 0 {
		return nil
	}
	binary := make([]byte, size)
	start := &binary[0]
	if getProgramInfo.try(program, programBinaries, 8, uintptr(unsafe.Pointer(&start)), 0) != success {
		return nil
	}
	return binary
}
