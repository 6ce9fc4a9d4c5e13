//go:build unix

package job

import (
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"
)

// addressSpace returns how much a run can use under ulimit -v and -d.
// It is read before the first run, whose heap later ones use again.
var addressSpace = sync.OnceValue(func() int64 {
	const mappedPerUsed = 1.5 // the collector maps more than is in use
	var all, data, unused uint64
	statm, _ := os.ReadFile("/proc/self/statm") // without it, nothing is known to be taken
	_, _ = fmt.Sscan(string(statm), &all, &unused, &unused, &unused, &unused, &data)
	left := uint64(math.MaxInt64)
	for resource, pages := range map[int]uint64{syscall.RLIMIT_AS: all, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			left = min(left, limit.Cur-min(pages*uint64(os.Getpagesize()), limit.Cur))
		}
	}
	return int64(float64(left) / mappedPerUsed)
})
