package opencl

import (
	"slices"
	"unsafe"

	"github.com/dustin/go-humanize"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

const readWrite, allocHostPointer = 1 << 0, 1 << 4

// object is a buffer's allocation. A driver may give a freed handle out again, but no two objects are the same.
type object struct{ handle uintptr }

func handleOf(b device.Buffer) uintptr { return b.Allocation().(*object).handle }

func (q *queues) newObject(flags uintptr, bytes int) uintptr {
	if most := q.device.number(maxMemAllocSize); uint64(bytes) > most {
		fault.Raisef("the OpenCL device is out of memory: the run needs one buffer of %s, and %s allows at most %s: %s",
			humanize.IBytes(uint64(bytes)), q.device.Name, humanize.IBytes(most), needLessMemory)
	}
	return fault.Must(createBuffer.create(q.handle, flags, uintptr(bytes), 0))
}

func (q *queues) Alloc(bytes int) device.Buffer {
	return atom.NewBuffer(&object{q.newObject(readWrite, bytes)}, bytes)
}

func (q *queues) Free(b device.Buffer) { releaseMemObject.call(handleOf(b)) }

func (q *queues) Address(device.Buffer) []byte {
	fault.Raisef("no MPI library can take an OpenCL buffer")
	return nil
}

// mapping is pinned memory. OpenCL has no call for that, but drivers pin a buffer that they allocate on the host.
type mapping struct {
	handle uintptr
	data   []byte
}

func start(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

func (q *queues) AllocPinned(bytes int) []byte {
	const blocking, mapReadWrite = 1, 3
	handle := q.newObject(readWrite|allocHostPointer, bytes)
	address := fault.Must(enqueueMapBuffer.create(q.handles[device.Side], handle, blocking, mapReadWrite,
		0, uintptr(bytes), 0, 0, 0))
	data := unsafe.Slice((*byte)(unsafe.Add(nil, address)), bytes)
	q.pinned = append(q.pinned, mapping{handle, data})
	return data
}

// mappingOf returns the index of the mapping that holds some memory, or −1.
func (q *queues) mappingOf(data []byte) int {
	return slices.IndexFunc(q.pinned, func(m mapping) bool { return start(data)-start(m.data) < uintptr(len(m.data)) })
}

func (q *queues) FreePinned(data []byte) {
	k := q.mappingOf(data)
	enqueueUnmapMemObject.call(q.handles[device.Side], q.pinned[k].handle, start(data), 0, 0, 0)
	q.Wait(device.Side)
	releaseMemObject.call(q.pinned[k].handle)
	q.pinned = slices.Delete(q.pinned, k, k+1)
}

// transfer blocks unless the host's side is pinned, since Go may free any other memory.
func (q *queues) transfer(how *function, on device.Stream, b device.Buffer, host []byte) {
	var blocking uintptr
	if q.mappingOf(host) < 0 {
		blocking = 1
	}
	how.call(q.handles[on], handleOf(b), blocking, uintptr(b.Offset()), uintptr(len(host)),
		uintptr(unsafe.Pointer(&host[0])), 0, 0, 0)
}

func (q *queues) Upload(to device.Buffer, from []byte) {
	q.transfer(enqueueWriteBuffer, device.Compute, to, from)
}

func (q *queues) Download(to []byte, from device.Buffer, on device.Stream) {
	q.transfer(enqueueReadBuffer, on, from, to)
}

func (q *queues) Copy(to, from device.Buffer) {
	enqueueCopyBuffer.call(q.handles[device.Compute], handleOf(from), handleOf(to),
		uintptr(from.Offset()), uintptr(to.Offset()), uintptr(from.Len()), 0, 0, 0)
}

var zeroWord uint32

func (q *queues) Zero(b device.Buffer) {
	enqueueFillBuffer.call(q.handles[device.Compute], handleOf(b), uintptr(unsafe.Pointer(&zeroWord)), 4,
		uintptr(b.Offset()), uintptr(b.Len()), 0, 0, 0)
}
