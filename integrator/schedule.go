package integrator

import (
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
)

// Ranks must all stop at the same step, so they vote at least this often.
const longestWithoutVote = 100

// schedule decides when to rebuild the lists, by LAMMPS's rules, and when to stop early.
type schedule struct {
	*Rank
	ballot [2]float64
}

// due reports whether this step rebuilds. After an interrupt it also makes this step the last.
func (s *schedule) due(step int64) bool {
	s.ListAge++
	allowed, forced := s.ListAge >= s.Delay && s.ListAge%s.Every == 0, s.Fixes.RebuildEvery()
	if !allowed && !forced && s.ListAge%longestWithoutVote != 0 && s.World.Size() > 1 {
		return false
	}
	rebuild, stop := s.vote(forced || allowed && (!s.Model.Check || s.Device.Moved()), s.Context.Err() != nil)
	if stop {
		s.Last = step
	}
	return rebuild
}

// vote carries each motion that any rank is for.
func (s *schedule) vote(rebuild, stop bool) (bool, bool) {
	if s.World.Size() == 1 {
		return rebuild, stop
	}
	s.ballot = [2]float64{}
	for motion, inFavour := range [...]bool{rebuild, stop} {
		if inFavour {
			s.ballot[motion] = 1
		}
	}
	s.World.BeforeCollective()
	defer s.World.Record.Enter(profile.Vote).Leave()
	s.World.Reduce(comm.Max, s.ballot[:])
	return s.ballot[0] > 0, s.ballot[1] > 0
}
