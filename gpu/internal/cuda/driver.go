//go:build cuda

package cuda

import (
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/gpu/internal/kernels"
	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// streams implements driver.Driver. A buffer's allocation is its cu.DevicePtr.
type streams struct {
	*context
	info    device.Info
	handles [2]cu.Stream
	events  []driverEvent

	// A launch's arguments, kept so that it allocates nothing.
	values   []uint64
	pointers []unsafe.Pointer
}

// Open makes a driver on options.GPU. The calling goroutine must be locked to its thread.
func Open(options device.Options) (_ driver.Driver, err error) {
	defer fault.Catch(&err)
	gpu, description := describe(options.GPU)
	s := &streams{context: contextOf(gpu)}
	s.makeCurrent()
	free, _, err := cu.MemInfo()
	check("cuMemGetInfo", err)
	s.info = device.Info{Kind: "cuda", Name: description.Name, Driver: description.Driver, Kernel: "ptx", Memory: free}
	for k := range s.handles {
		s.handles[k], err = cu.MakeStream(cu.NonBlocking)
		check("cuStreamCreate", err)
	}
	return s, nil
}

func (s *streams) Properties() driver.Properties {
	return driver.Properties{Info: s.info, Backend: kernels.CUDA, FillingThreads: driver.GPUFillingThreads}
}

func (s *streams) Enter() (leave func()) {
	runtime.LockOSThread() // a context belongs to a thread
	s.makeCurrent()
	return runtime.UnlockOSThread
}

func pointer(data []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }

func address(b device.Buffer) cu.DevicePtr {
	start, _ := b.Allocation().(cu.DevicePtr) // else null
	return start + cu.DevicePtr(b.Offset())
}

func (s *streams) Alloc(bytes int) device.Buffer {
	start, err := cu.MemAlloc(int64(bytes))
	check("cuMemAlloc", err)
	return atom.NewBuffer(start, bytes)
}

// Address makes a slice over a device address, which Go's collector ignores.
func (s *streams) Address(b device.Buffer) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(nil, address(b))), b.Len())
}

func (s *streams) Free(b device.Buffer)         { check("cuMemFree", cu.MemFree(address(b))) }
func (s *streams) AllocPinned(bytes int) []byte { return allocPinned(bytes) }
func (s *streams) FreePinned(data []byte)       { check("cuMemFreeHost", cu.MemFreeHost(pointer(data))) }
func (s *streams) Wait(on device.Stream)        { synchronize(s.handles[on]) }

func (s *streams) Upload(to device.Buffer, from []byte) {
	check("cuMemcpyHtoDAsync",
		cu.MemcpyHtoDAsync(address(to), pointer(from), int64(len(from)), s.handles[device.Compute]))
}

func (s *streams) Download(to []byte, from device.Buffer, on device.Stream) {
	check("cuMemcpyDtoHAsync", cu.MemcpyDtoHAsync(pointer(to), address(from), int64(len(to)), s.handles[on]))
}

func (s *streams) Copy(to, from device.Buffer) {
	check("cuMemcpyDtoDAsync",
		cu.MemcpyDtoDAsync(address(to), address(from), int64(from.Len()), s.handles[device.Compute]))
}

func (s *streams) Zero(b device.Buffer) {
	check("cuMemsetD8Async", cu.MemsetD8Async(address(b), 0, int64(b.Len()), s.handles[device.Compute]))
}

func (s *streams) Launch(kernel string, blocks int, arguments []driver.Argument) {
	function, known := s.functions[kernel]
	if !known {
		fault.Raise(kernels.Missing(kernel))
	}
	s.values, s.pointers = s.values[:0], s.pointers[:0]
	for _, argument := range arguments {
		if start, isBuffer := argument.Allocation.(cu.DevicePtr); isBuffer {
			argument.Bits = uint64(start)
		}
		s.values = append(s.values, argument.Bits)
	}
	for k := range s.values {
		s.pointers = append(s.pointers, unsafe.Pointer(&s.values[k]))
	}
	err := function.Launch(blocks, 1, 1, layout.BlockThreads, 1, 1, 0, s.handles[device.Compute], s.pointers)
	if err != nil {
		check("cuLaunchKernel "+kernel, err)
	}
}

type event struct {
	driverEvent
	streams *[2]cu.Stream
}

func (s *streams) NewEvent() device.Event {
	s.events = append(s.events, newDriverEvent())
	return event{s.events[len(s.events)-1], &s.handles}
}

func (e event) Record(on device.Stream) { e.record(e.streams[on]) }
func (e event) Hold(on device.Stream)   { e.hold(e.streams[on]) }

func (s *streams) Close() {
	for _, event := range s.events {
		event.destroy()
	}
	for k := range s.handles {
		check("cuStreamDestroy", s.handles[k].Destroy())
	}
}
