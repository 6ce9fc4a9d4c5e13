// Package gpudevice is the GPU device, over any driver. It launches the kernels of package kernels.
package gpudevice

import (
	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// Device implements device.Device.
type Device struct {
	memory
	properties driver.Properties
	launching  launch

	model *device.Model
	link  device.Link
	constants
	owned, ghosts int
	// counters holds the few integers that the host reads.
	counters device.Buffer

	stepState
	forceState
	bondState
	sortState
	listState
	haloState
	callState
}

// none is a kernel's null pointer.
var none device.Buffer

// New makes a device that owns a driver.
func New(over driver.Driver, options device.Options) *Device {
	d := &Device{memory: newMemory(over), properties: over.Properties()}
	d.forcedLanes = options.ThreadsPerAtom
	return d
}

func (d *Device) Info() device.Info {
	info := d.properties.Info
	info.MaxSlots = device.MaxSlots
	return info
}

// count comes first in each operation.
func (d *Device) count(atoms *device.Atoms) { d.owned, d.ghosts = atoms.Owned, atoms.Ghosts }

// resize makes *buffer that many bytes long. A buffer that has to grow loses its contents.
func (d *Device) resize(buffer *device.Buffer, bytes int) device.Buffer {
	*buffer = device.Resized(d, *buffer, bytes)
	return *buffer
}

// readCounters waits for the device.
func (d *Device) readCounters(counters device.Buffer) []int32 {
	return atom.View[int32](d.link.ReadCounters(counters))
}

// warps returns how many hold so many threads.
func (d *Device) warps(threads int) int { return divideUp(threads, d.properties.WarpThreads) }

// wholeWarps rounds a number of threads up.
func (d *Device) wholeWarps(threads int) int { return d.warps(threads) * d.properties.WarpThreads }
