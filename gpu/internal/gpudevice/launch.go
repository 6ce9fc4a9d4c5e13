package gpudevice

import (
	"math"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// launch collects one kernel's arguments, without allocating.
type launch struct {
	driver    driver.Driver
	name      string
	arguments []driver.Argument
}

// kernel names one for mixed precision, and for double.
type kernel [2]string

// begin starts a launch. Every kernel's first argument is its number of threads.
func (d *Device) begin(k kernel) *launch {
	l := &d.launching
	l.driver, l.name, l.arguments = d.driver, k[0], l.arguments[:0]
	if d.model.Double {
		l.name = k[1]
	}
	return l
}

func (l *launch) bits(value uint64)  { l.arguments = append(l.arguments, driver.Argument{Bits: value}) }
func (l *launch) count(value int)    { l.bits(uint64(value)) }
func (l *launch) real(value float64) { l.bits(math.Float64bits(value)) }

func (l *launch) array(buffer device.Buffer) {
	if buffer.Offset() != 0 {
		panic(l.name + " is given a buffer that does not start its allocation")
	}
	l.arguments = append(l.arguments, driver.Argument{Allocation: buffer.Allocation()})
}

func (l *launch) run() {
	if threads := int(l.arguments[0].Bits); threads > 0 { // an empty grid is an error
		l.driver.Launch(l.name, divideUp(threads, layout.BlockThreads), l.arguments)
	}
}

func divideUp(n, by int) int { return (n + by - 1) / by }

// bytesOf returns the size of so many of a layout's structs.
func bytesOf[T any](n int) int {
	var one T
	return n * int(unsafe.Sizeof(one))
}
