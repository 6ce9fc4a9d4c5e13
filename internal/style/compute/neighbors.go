package compute

import (
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
)

// types is a range of them.
type types struct{ lo, hi int32 }

var everyType = types{1, potential.MaxTypes}

func readTypes(d *style.Definition) types {
	lo, hi := d.Types()
	if lo > hi {
		fault.Raisef("the range of types from %d to %d is empty", lo, hi)
	}
	return types{int32(lo), int32(hi)}
}

// checkRadius refuses one that the ghosts do not cover.
func checkRadius(s *style.Resolver, radius float64) {
	if radius > s.Cutoff {
		fault.Raisef("its cutoff, %v, is beyond the pair style's, %v", radius, s.Cutoff)
	}
}
