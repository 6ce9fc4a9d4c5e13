package gpudevice

import (
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// memory implements device.Memory, and keeps track of what Close must release.
type memory struct {
	driver  driver.Driver
	buffers map[any]device.Buffer // by allocation
	pinned  map[*byte][]byte
}

func newMemory(over driver.Driver) memory {
	return memory{over, map[any]device.Buffer{}, map[*byte][]byte{}}
}

func (m *memory) Alloc(bytes int) device.Buffer {
	buffer := m.driver.Alloc(max(bytes, 1))
	m.buffers[buffer.Allocation()] = buffer
	return buffer.First(bytes)
}

func (m *memory) Free(buffer device.Buffer) {
	if buffer != none {
		m.waitForAll()
		delete(m.buffers, buffer.Allocation())
		m.driver.Free(buffer)
	}
}

func (m *memory) AllocPinned(bytes int) []byte {
	buffer := m.driver.AllocPinned(bytes)
	m.pinned[unsafe.SliceData(buffer)] = buffer
	return buffer
}

func (m *memory) FreePinned(buffer []byte) {
	if buffer != nil {
		m.waitForAll()
		delete(m.pinned, unsafe.SliceData(buffer))
		m.driver.FreePinned(buffer)
	}
}

func (m *memory) Upload(to device.Buffer, from []byte) {
	if len(from) > 0 {
		m.driver.Upload(to.First(len(from)), from)
	}
}

func (m *memory) Download(to []byte, from device.Buffer, on device.Stream) {
	if from.Len() > 0 {
		m.driver.Download(to[:from.Len()], from, on)
	}
}

func (m *memory) Copy(to, from device.Buffer) {
	if from.Len() > 0 {
		m.driver.Copy(to.First(from.Len()), from)
	}
}

func (m *memory) zero(buffer device.Buffer) {
	if buffer.Len() > 0 {
		m.driver.Zero(buffer)
	}
}

func (m *memory) Address(buffer device.Buffer) []byte { return m.driver.Address(buffer) }
func (m *memory) NewEvent() device.Event              { return m.driver.NewEvent() }
func (m *memory) Wait()                               { m.driver.Wait(device.Compute) }

func (m *memory) waitForAll() {
	m.driver.Wait(device.Compute)
	m.driver.Wait(device.Side)
}

// Close may be called from any goroutine.
func (m *memory) Close() error {
	return fault.Try(func() {
		defer m.driver.Enter()()
		m.waitForAll()
		for _, buffer := range m.buffers {
			m.driver.Free(buffer)
		}
		for _, buffer := range m.pinned {
			m.driver.FreePinned(buffer)
		}
		m.driver.Close()
	})
}
