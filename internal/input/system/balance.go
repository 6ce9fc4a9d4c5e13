package system

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/comm"
)

// Imbalance returns the fullest rank's atoms over the mean. A counting system's is 1.
func (s *System) Imbalance() float64 {
	if s.CountOnly || s.Count == 0 {
		return 1
	}
	return s.World.ReduceOne(comm.Max, float64(len(s.Atoms().ID()))) * float64(s.World.Size()) / float64(s.Count)
}

// Recut divides an axis anew, evenly for nil. Settle must follow.
func (s *System) Recut(axis int, cuts []float64) {
	if !s.CountOnly { // a prediction spreads its atoms evenly
		s.Grid.Cuts[axis] = cuts
	}
}

// Balance moves the cuts along some axes so that the slabs hold the same
// number of atoms, and gives each atom to its owner.
func (s *System) Balance(axes []int) {
	s.Settle()
	if s.CountOnly {
		return
	}
	box := s.Grid.Box
	for _, axis := range axes {
		counts := make([]float64, s.Grid.Bins(axis))
		for _, x := range s.Atoms().X() {
			bin := math.Floor((x[axis] - box.Lo[axis]) / box.Edges()[axis] * float64(len(counts)))
			counts[int(min(max(bin, 0), float64(len(counts)-1)))]++
		}
		s.addUp(counts)
		s.Recut(axis, s.Grid.EvenCuts(axis, counts))
	}
	s.Settle()
}
