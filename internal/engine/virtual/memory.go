package virtual

import (
	"math/bits"
	"sync"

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
		mapped, err := mapZeros(1 << bits.Len(uint(bytes)))
		if err != nil {
			fault.Raisef("a prediction of this size needs %d bytes of address space (see %s): %w",
				bytes, addressSpaceLimit, err)
		}
		zeros.mapped = mapped
	}
	return zeros.mapped[:bytes:bytes]
}
