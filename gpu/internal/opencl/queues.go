package opencl

import (
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// queues implements driver.Driver, with an in-order command queue for each stream.
type queues struct {
	*context
	handles [2]uintptr
	events  []*event
	pinned  []mapping
	kernels map[string]*kernel
	untimed func(work func())
	// launches counts those since the compute queue was last idle.
	launches int
}

// Open makes a driver on the device that has the index options.GPU.
func Open(options device.Options) (_ driver.Driver, err error) {
	defer fault.Catch(&err)
	q := &queues{kernels: map[string]*kernel{}, untimed: options.Untimed}
	if q.untimed == nil {
		q.untimed = func(work func()) { work() }
	}
	q.context = fault.Must(fault.Must(devices())[options.GPU].context())
	for k := range q.handles {
		q.handles[k] = fault.Must(createCommandQueue.create(q.handle, q.device.handle, 0))
	}
	return q, nil
}

func (q *queues) Properties() driver.Properties {
	p := driver.Properties{Backend: kernels.OpenCL, Info: device.Info{
		Kind: "opencl", Name: q.device.Name, Driver: q.device.Driver, Kernel: "opencl",
		Memory: int64(q.device.number(globalMemSize)),
	}}
	if q.device.IsGPU() { // any number of atoms fills a CPU
		p.FillingThreads = driver.GPUFillingThreads
	}
	return p
}

// Enter has nothing to do, since any thread may use a queue.
func (q *queues) Enter() (leave func()) { return func() {} }

func (q *queues) Wait(on device.Stream) {
	finish.call(q.handles[on])
	if on == device.Compute {
		q.launches = 0
	}
}

func (q *queues) Close() {
	for _, e := range q.events {
		e.release()
	}
	for _, k := range q.kernels {
		releaseKernel.call(k.handle)
	}
	for _, queue := range q.handles {
		releaseCommandQueue.call(queue)
	}
}

// event is the last marker that was recorded, since an OpenCL event serves only once.
type event struct {
	*queues
	marker uintptr
}

func (q *queues) NewEvent() device.Event {
	q.events = append(q.events, &event{queues: q})
	return q.events[len(q.events)-1]
}

func (e *event) release() {
	if e.marker != 0 {
		releaseEvent.call(e.marker)
		e.marker = 0
	}
}

// Record flushes, since a driver need not start on a queue before that, whoever waits for its marker.
func (e *event) Record(on device.Stream) {
	e.release()
	enqueueMarker.call(e.handles[on], 0, 0, uintptr(unsafe.Pointer(&e.marker)))
	flush.call(e.handles[on])
}

func (e *event) Hold(on device.Stream) {
	enqueueBarrier.call(e.handles[on], 1, uintptr(unsafe.Pointer(&e.marker)), 0)
}

func (e *event) Reached() bool {
	const executionStatus, complete = 0x11D3, 0
	var state status // negative for a failure
	getEventInfo.call(e.marker, executionStatus, 4, uintptr(unsafe.Pointer(&state)), 0)
	fault.Raise(min(state, success).of("a queued command"))
	return state == complete
}

func (e *event) Wait() { waitForEvents.call(1, uintptr(unsafe.Pointer(&e.marker))) }
