//go:build cuda

package cuda

import (
	"unsafe"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// memory implements device.Memory. A buffer is a slice over a device address,
// which Go's collector ignores and nothing on the host dereferences.
type memory struct {
	streams [2]cu.Stream
	buffers map[cu.DevicePtr]bool
	pinned  map[unsafe.Pointer]bool
	events  []driverEvent
}

func newMemory() *memory {
	m := &memory{buffers: map[cu.DevicePtr]bool{}, pinned: map[unsafe.Pointer]bool{}}
	for k := range m.streams {
		stream, err := cu.MakeStream(cu.NonBlocking)
		check("cuStreamCreate", err)
		m.streams[k] = stream
	}
	return m
}

func pointer(data []byte) unsafe.Pointer   { return unsafe.Pointer(unsafe.SliceData(data)) }
func address(b device.Buffer) cu.DevicePtr { return cu.DevicePtr(uintptr(pointer(b))) }

func (m *memory) Alloc(bytes int) device.Buffer {
	start, err := cu.MemAlloc(int64(max(bytes, 1)))
	check("cuMemAlloc", err)
	m.buffers[start] = true
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), bytes)
}

func (m *memory) Free(buffer device.Buffer) {
	if buffer != nil {
		m.waitForAll()
		delete(m.buffers, address(buffer))
		check("cuMemFree", cu.MemFree(address(buffer)))
	}
}

func (m *memory) AllocPinned(bytes int) []byte {
	buffer := allocPinned(bytes)
	m.pinned[pointer(buffer)] = true
	return buffer
}

func (m *memory) FreePinned(buffer []byte) {
	if buffer != nil {
		m.waitForAll()
		delete(m.pinned, pointer(buffer))
		check("cuMemFreeHost", cu.MemFreeHost(pointer(buffer)))
	}
}

func (m *memory) Upload(to device.Buffer, from []byte) {
	if len(from) > 0 {
		check("cuMemcpyHtoDAsync",
			cu.MemcpyHtoDAsync(address(to[:len(from)]), pointer(from), int64(len(from)), m.streams[device.Compute]))
	}
}

func (m *memory) Download(to []byte, from device.Buffer, on device.Stream) {
	if len(from) > 0 {
		check("cuMemcpyDtoHAsync",
			cu.MemcpyDtoHAsync(pointer(to[:len(from)]), address(from), int64(len(from)), m.streams[on]))
	}
}

func (m *memory) Copy(to, from device.Buffer) {
	if len(from) > 0 {
		check("cuMemcpyDtoDAsync",
			cu.MemcpyDtoDAsync(address(to[:len(from)]), address(from), int64(len(from)), m.streams[device.Compute]))
	}
}

func (m *memory) zero(buffer device.Buffer) {
	if len(buffer) == 0 {
		return
	}
	check("cuMemsetD8Async", cu.MemsetD8Async(address(buffer), 0, int64(len(buffer)), m.streams[device.Compute]))
}

func (m *memory) Wait() { synchronize(m.streams[device.Compute]) }

func (m *memory) waitForAll() {
	for _, stream := range m.streams {
		synchronize(stream)
	}
}

type event struct {
	driverEvent
	streams *[2]cu.Stream
}

func (m *memory) NewEvent() device.Event {
	m.events = append(m.events, newDriverEvent())
	return event{m.events[len(m.events)-1], &m.streams}
}

func (e event) Record(on device.Stream) { e.record(e.streams[on]) }
func (e event) Hold(on device.Stream)   { e.hold(e.streams[on]) }

func (m *memory) release() {
	m.waitForAll()
	for _, event := range m.events {
		event.destroy()
	}
	for buffer := range m.buffers {
		check("cuMemFree", cu.MemFree(buffer))
	}
	for buffer := range m.pinned {
		check("cuMemFreeHost", cu.MemFreeHost(buffer))
	}
	for k := range m.streams {
		check("cuStreamDestroy", m.streams[k].Destroy())
	}
}
