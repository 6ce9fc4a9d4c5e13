package profile

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32       = windows.NewLazySystemDLL("kernel32.dll")
	counter        = kernel32.NewProc("QueryPerformanceCounter")
	ticksPerSecond = query(kernel32.NewProc("QueryPerformanceFrequency"))
	firstTime      = time.Now()
	firstTick      = query(counter)
)

func query(function *windows.LazyProc) (value int64) {
	_, _, _ = function.Call(uintptr(unsafe.Pointer(&value))) // neither of the two can fail
	return value
}

// Now is time.Now, on a clock that can time a microsecond. Go's own moves only every 0.5 to 16 ms on Windows.
func Now() time.Time {
	return firstTime.Add(time.Duration(float64(query(counter)-firstTick) / float64(ticksPerSecond) * 1e9))
}

func Since(start time.Time) time.Duration { return Now().Sub(start) }
