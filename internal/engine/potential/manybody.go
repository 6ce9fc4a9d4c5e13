package potential

import "github.com/mdsync/mdsync/internal/engine/potential/manybody"

// ManyBody gives each atom an energy from all its bonds at once. Either Triplets or SNAP is set.
type ManyBody struct {
	Elements int32
	Element  []int32 // by type, from 1
	Triplets manybody.Terms
	// UnevenPairs is false if it cannot matter which bonds are manybody.Reversed.
	UnevenPairs bool
	SNAP        *SNAP
}

// NoElement stands for a type that a many-body part leaves alone.
const NoElement = -1

func (*ManyBody) work() Work { return ManyBodyForces }

// Closest2 returns the square of the shortest bond. As in LAMMPS, SNAP does not see an atom in the centre's own place.
func (m *ManyBody) Closest2() float64 {
	if m.SNAP != nil {
		return 1e-20
	}
	return 0
}
