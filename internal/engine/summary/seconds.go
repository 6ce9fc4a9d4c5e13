package summary

import (
	"fmt"
	"slices"
	"time"

	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Seconds is a timing breakdown: wall = comp + comm + sync + output, and comm = p2p + coll + barrier.
type Seconds struct {
	Wall      float64 `json:"wall"`
	Comp      float64 `json:"comp"`
	Comm      float64 `json:"comm"`
	P2P       float64 `json:"p2p"`
	Send      float64 `json:"send"`
	Coll      float64 `json:"coll"`
	Allreduce float64 `json:"allreduce"`
	Barrier   float64 `json:"barrier"`
	Sync      float64 `json:"sync"`
	Output    float64 `json:"output"`
}

// SecondsNames are the keys of Seconds, in the order of Values.
var SecondsNames = []string{"wall", "comp", "comm", "p2p", "send", "coll", "allreduce", "barrier", "sync", "output"}

// Values lists the times.
func (s Seconds) Values() []float64 {
	return []float64{s.Wall, s.Comp, s.Comm, s.P2P, s.Send, s.Coll, s.Allreduce, s.Barrier, s.Sync, s.Output}
}

// Breakdown groups some ranks' phases into the mean rank's seconds.
func Breakdown(ranks ...[profile.Phases]time.Duration) Seconds {
	in := func(phase profile.Phase) (sum float64) {
		for _, times := range ranks {
			sum += times[phase].Seconds()
		}
		return sum / float64(len(ranks))
	}
	s := Seconds{
		Comp: in(profile.Comp), P2P: in(profile.Exchange) + in(profile.Send), Send: in(profile.Send),
		Coll: in(profile.Vote) + in(profile.Allreduce), Allreduce: in(profile.Allreduce),
		Barrier: in(profile.Barrier), Sync: in(profile.Sync), Output: in(profile.Output),
	}
	s.Comm = s.P2P + s.Coll + s.Barrier
	s.Wall = s.Comp + s.Comm + s.Sync + s.Output
	return s
}

// Timing is the median seconds of some repeats, and their range.
type Timing struct{ Median, Spread float64 }

// TimingOf takes the median repeat's seconds and speed, and the speeds of all.
func TimingOf(wall, fom float64, foms []float64) Timing {
	work := wall * fom
	return Timing{wall, work/slices.Min(foms) - work/slices.Max(foms)}
}

// SlowerThan reports a difference that the two spreads together do not explain.
func (t Timing) SlowerThan(other Timing) bool { return t.Median-other.Median > t.Spread+other.Spread }

// Crowding says so if a host had more threads than CPUs, and else returns "".
func (s *Summary) Crowding() string {
	ranks := s.Placements()
	for _, host := range placement.ByHost(ranks) {
		if threads, cpus := host.Load(ranks); threads > cpus && cpus > 0 {
			return fmt.Sprintf("%d threads on %s share %s",
				threads, words.Count(len(host.Ranks), "rank"), words.Count(cpus, "CPU"))
		}
	}
	return ""
}
