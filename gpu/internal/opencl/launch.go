package opencl

import (
	"slices"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// kernel is one driver's own, since it holds its arguments from launch to launch.
type kernel struct {
	name      string
	handle    uintptr
	arguments []driver.Argument

	// What the library reads through a pointer.
	value         uint64
	threads, size uintptr
}

// mostLaunches bounds a queue, which would otherwise grow for as long as a run needs nothing from the device.
const mostLaunches = 4096

func (q *queues) Launch(name string, blocks int, arguments []driver.Argument) {
	if q.kernels[name] == nil {
		q.Wait(device.Compute) // the earlier work belongs on the clock
		q.untimed(func() { q.prepare(name, blocks, arguments) })
	}
	q.kernels[name].enqueue(q.handles[device.Compute], blocks, arguments)
	q.launches++
	if q.launches >= mostLaunches {
		q.Wait(device.Compute)
	}
}

// prepare builds a kernel, and runs it with no threads at work, since some drivers compile at the first launch.
func (q *queues) prepare(name string, blocks int, arguments []driver.Argument) {
	program := q.program(kernels.ProgramOf(name))
	k := &kernel{name: name, size: layout.BlockThreads}
	k.handle = fault.Must(createKernel.create(program, uintptr(unsafe.Pointer(terminated(name)))))
	q.kernels[name] = k

	idle := slices.Clone(arguments)
	idle[0].Bits = 0
	q.building.Lock()
	defer q.building.Unlock()
	k.enqueue(q.handles[device.Compute], blocks, idle)
	q.Wait(device.Compute)
}

func (k *kernel) enqueue(queue uintptr, blocks int, arguments []driver.Argument) {
	for place, argument := range arguments {
		if place >= len(k.arguments) || argument != k.arguments[place] {
			k.set(place, argument)
		}
	}
	k.arguments, k.threads = append(k.arguments[:0], arguments...), uintptr(blocks*layout.BlockThreads)
	outcome := enqueueNDRangeKernel.try(queue, k.handle, 1, 0, uintptr(unsafe.Pointer(&k.threads)),
		uintptr(unsafe.Pointer(&k.size)), 0, 0, 0)
	if outcome != success {
		fault.Raise(outcome.of(enqueueNDRangeKernel.name + " " + k.name))
	}
	flush.call(queue) // so that the device works while the host does
}

func (k *kernel) set(place int, argument driver.Argument) {
	k.value = argument.Bits
	if buffer, ok := argument.Allocation.(*object); ok {
		k.value = uint64(buffer.handle)
	}
	setKernelArg.call(k.handle, uintptr(place), 8, uintptr(unsafe.Pointer(&k.value)))
}
