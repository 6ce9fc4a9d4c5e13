//go:build cuda

package cuda

import (
	"math"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// As in kernels/types.cuh.
const blockThreads, warpThreads = 128, 32

// launch collects one kernel's arguments, in 8-byte slots and without allocating.
type launch struct {
	device   *Device
	name     string
	slots    []uint64
	pointers []unsafe.Pointer
}

// kernel names one in the PTX: for mixed precision, and for double.
type kernel [2]string

// begin starts a launch. Every kernel's first argument is its number of threads.
func (d *Device) begin(k kernel) *launch {
	l := &d.launching
	l.device, l.name, l.slots = d, k[0], l.slots[:0]
	if d.model.Double {
		l.name = k[1]
	}
	return l
}

func (l *launch) count(value int)    { l.slots = append(l.slots, uint64(value)) }
func (l *launch) real(value float64) { l.slots = append(l.slots, math.Float64bits(value)) }

// array adds a buffer. A nil one becomes a null pointer.
func (l *launch) array(buffer device.Buffer) { l.slots = append(l.slots, uint64(address(buffer))) }

func (l *launch) run() {
	d, threads := l.device, int(l.slots[0])
	if threads == 0 {
		return // an empty grid is an error
	}
	function, loaded := d.functions[l.name]
	if !loaded {
		var err error
		function, err = d.module.Function(l.name)
		check("cuModuleGetFunction "+l.name, err)
		d.functions[l.name] = function
	}
	l.pointers = l.pointers[:0]
	for k := range l.slots {
		l.pointers = append(l.pointers, unsafe.Pointer(&l.slots[k]))
	}
	err := function.Launch(divideUp(threads, blockThreads), 1, 1,
		blockThreads, 1, 1, 0, d.streams[device.Compute], l.pointers)
	if err != nil {
		check("cuLaunchKernel "+l.name, err)
	}
}

func divideUp(n, by int) int { return (n + by - 1) / by }
