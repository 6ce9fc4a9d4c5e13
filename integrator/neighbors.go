package integrator

import (
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// updateNeighbors sends the ghosts after the atoms, or if it is time builds the neighbour lists again.
func (r *Rank) updateNeighbors() {
	if r.rebuildIsDue() {
		r.rebuild()
	} else {
		r.Exchange.SendGhosts(md.X)
	}
}

func (r *Rank) rebuild() {
	r.Fixes.Apply(style.PreNeighbor)
	r.Exchange.Redistribute()
	r.Tracker.BuildLists()
	r.Rebuilds, r.ListAge = r.Rebuilds+1, 0
}

// Ranks must all stop at the same step, so they vote at least this often.
const longestWithoutVote = 100

// rebuildIsDue goes by LAMMPS's rules. After an interrupt it also makes this step the last.
func (r *Rank) rebuildIsDue() bool {
	r.ListAge++
	allowed, forced := r.ListAge >= r.Delay && r.ListAge%r.Every == 0, r.Fixes.NeedsRebuild()
	if !allowed && !forced && r.ListAge%longestWithoutVote != 0 && r.World.Size() > 1 {
		return false
	}
	rebuild, stop := r.onAnyRank(forced || allowed && (!r.Model.Check || r.Tracker.Moved()), r.Context.Err() != nil)
	if stop {
		r.Last = r.step
	}
	return rebuild
}

func (r *Rank) onAnyRank(rebuild, stop bool) (bool, bool) {
	if r.World.Size() == 1 {
		return rebuild, stop
	}
	r.votes = [2]float64{float64(peratom.Flag(rebuild)), float64(peratom.Flag(stop))}
	r.World.BeforeCollective()
	defer r.World.Record.Enter(profile.Vote).Leave()
	r.World.Reduce(comm.Max, r.votes[:])
	return r.votes[0] > 0, r.votes[1] > 0
}
