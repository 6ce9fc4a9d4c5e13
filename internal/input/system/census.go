package system

import (
	"math/bits"

	"github.com/mdsync/mdsync/internal/engine/comm"
)

// Census counts the whole system's atoms.
type Census struct {
	Types  []float64
	Groups [32]float64 // by their bit
}

// Census is kept until the atoms change.
func (s *System) Census() *Census {
	if s.census == nil {
		atoms := s.Atoms()
		s.census = &Census{Types: make([]float64, len(s.Masses))}
		for i, atomType := range atoms.Type() {
			s.census.Types[atomType]++
			for mask := atoms.Mask()[i]; mask != 0; mask &= mask - 1 {
				s.census.Groups[bits.TrailingZeros32(mask)]++
			}
		}
		s.addUp(s.census.Types)
		s.addUp(s.census.Groups[:])
	}
	return s.census
}

// addUp sums over the ranks. A counting system must not wait for them, since only one may have refused an earlier line.
func (s *System) addUp(values []float64) {
	if !s.CountOnly {
		s.World.Reduce(comm.Sum, values)
	}
}

// TotalMass returns the mass of the whole system.
func (s *System) TotalMass() (mass float64) {
	for atomType, count := range s.Census().Types {
		mass += float64(count * s.Masses[atomType])
	}
	return mass
}

// Recount comes after atoms have gone.
func (s *System) Recount() {
	ids := s.Atoms().ID()
	s.Count, s.census = int64(s.World.ReduceOne(comm.Sum, float64(len(ids)))), nil
	highest := int32(0)
	for _, id := range ids {
		highest = max(highest, id)
	}
	s.highest = int64(s.World.ReduceOne(comm.Max, float64(highest)))
}
