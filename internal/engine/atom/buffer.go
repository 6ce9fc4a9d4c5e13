package atom

import (
	"unsafe"

	"github.com/mdsync/mdsync/md"
)

// Buffer is a range of a device's memory. The host can measure one and take parts of it, but cannot read it.
// The zero value is no memory at all.
type Buffer struct {
	allocation               any
	offset, length, capacity int
}

// NewBuffer is for a device's Alloc. The allocation is whatever that device knows its memory by.
func NewBuffer(allocation any, bytes int) Buffer { return Buffer{allocation, 0, bytes, bytes} }

// Allocation returns what NewBuffer was given, or nil.
func (b Buffer) Allocation() any { return b.allocation }

// Offset returns the bytes between the start of the allocation and that of the buffer.
func (b Buffer) Offset() int { return b.offset }

func (b Buffer) Len() int { return b.length }
func (b Buffer) Cap() int { return b.capacity }

// First returns so many leading bytes, up to the capacity.
func (b Buffer) First(bytes int) Buffer {
	if uint(bytes) > uint(b.capacity) {
		panic("a device buffer is too short")
	}
	b.length = bytes
	return b
}

// From returns what follows so many bytes.
func (b Buffer) From(bytes int) Buffer {
	if uint(bytes) > uint(b.length) {
		panic("a device buffer is too short")
	}
	return Buffer{b.allocation, b.offset + bytes, b.length - bytes, b.capacity - bytes}
}

// FromStart returns the buffer with all that comes before it in its allocation.
func (b Buffer) FromStart() Buffer {
	return Buffer{b.allocation, 0, b.offset + b.length, b.offset + b.capacity}
}

// InHostMemory makes a buffer for a device that keeps its atoms in the host's memory, as the CPU device does.
func InHostMemory(data []byte) Buffer {
	return Buffer{unsafe.SliceData(data), 0, len(data), cap(data)}
}

// HostMemory is the inverse of InHostMemory. It panics for any other device's buffer.
func HostMemory(b Buffer) []byte {
	if b.allocation == nil {
		return nil
	}
	return unsafe.Slice(b.allocation.(*byte), b.offset+b.capacity)[b.offset:][:b.length]
}

// Buffers holds a device's buffer for each field. Absent fields have the zero value.
type Buffers [Fields]Buffer

func (b *Buffers) Get(field md.Field) Buffer         { return b[Index(field)] }
func (b *Buffers) Put(field md.Field, buffer Buffer) { b[Index(field)] = buffer }

// InHostMemory returns the contents of the CPU device's buffers.
func (b *Buffers) InHostMemory() (arrays Arrays) {
	for index := range b {
		arrays[index] = HostMemory(b[index])
	}
	return arrays
}
