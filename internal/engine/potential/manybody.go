package potential

import "github.com/mdsync/mdsync/internal/engine/potential/manybody"

// ManyBody gives each atom an energy from all its bonds at once. Exactly one of SW, Tersoff and SNAP is set.
type ManyBody struct {
	Elements int32
	Element  []int32 // by type, from 1
	// These have a term for each centre, neighbour and other neighbour, the last varying fastest.
	SW      []manybody.SWTerm
	Tersoff []manybody.TersoffTerm
	SNAP    *SNAP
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
