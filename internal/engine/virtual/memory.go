package virtual

import (
	"math/bits"
	"sync"
	"syscall"

	"github.com/mdsync/mdsync/internal/fault"
)

// zeros is address space with no memory behind it.
// Every buffer is a slice of it, so that sizes are real and cost nothing.
var zeros struct {
	sync.Mutex
	mapped []byte
}

// Make returns zeros that must not be written.
func (*Rank) Make(bytes int) []byte {
	zeros.Lock()
	defer zeros.Unlock()
	if bytes > len(zeros.mapped) {
		mapped, err := syscall.Mmap(-1, 0, 1<<bits.Len(uint(bytes)),
			syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON)
		if err != nil {
			fault.Raisef("a prediction of this size needs %d bytes of address space (see ulimit -v): %w", bytes, err)
		}
		zeros.mapped = mapped
	}
	return zeros.mapped[:bytes:bytes]
}
