package mdsync

import "github.com/mdsync/mdsync/internal/engine/summary"

// Result holds the JSON summary's values of the same names. It may gain fields, as may its parts.
type Result struct {
	Atoms, Steps int64
	FOM          float64 // Matom-steps/s
	Modelled     bool    // a link model shaped the times
	Thermo       []map[string]float64
	OutputBytes  map[string]int64 // by field, and "sums"
	LinkBytes    map[string]int64 // by purpose and direction, such as "fix_up"

	Sync    string  // the strategy's name
	Wrong   string  // why, if Options.Forget made it so
	Seconds Seconds // of the mean rank
	Traffic Traffic
	PerRank []Rank
}

// Seconds says where the time went: Wall = Comp + Comm + Sync + Output, and Comm = P2P + Coll + Barrier.
// Send is part of P2P, and Allreduce of Coll. Sync is the time blocked on copies.
type Seconds struct {
	Wall, Comp, Comm, P2P, Send, Coll, Allreduce, Barrier, Sync, Output float64
}

// Traffic adds up all that the ranks moved and waited for. It is the same in every run.
type Traffic struct {
	BytesDown, BytesUp                 int64 // between host and device
	Messages, MessageBytes, Reductions int64 // between ranks
	Waits                              int64 // for either
}

// Rank is one rank's share of a run.
type Rank struct {
	Atoms, Slots             int
	Seconds                  Seconds
	CopySeconds              float64 // that output's copies took, overlapped or not
	OutputBytes, UnreadBytes int64
	FixBytesDown, FixBytesUp int64
}

func resultOf(s *summary.Summary) *Result {
	if s == nil {
		return nil
	}
	result := &Result{
		Atoms: s.Atoms, Steps: s.Steps, FOM: s.FOM, Modelled: s.Modelled, Thermo: s.Thermo,
		OutputBytes: s.OutputBytes, LinkBytes: s.LinkBytes, Sync: s.Sync, Wrong: s.Wrong,
		Seconds: Seconds(s.Seconds), Traffic: Traffic(*s.Traffic),
	}
	for _, rank := range s.PerRank {
		result.PerRank = append(result.PerRank, Rank{
			Atoms: rank.Atoms, Slots: rank.Slots, Seconds: Seconds(rank.Seconds), CopySeconds: rank.CopySeconds,
			OutputBytes: rank.OutputBytes, UnreadBytes: rank.UnreadBytes,
			FixBytesDown: rank.FixBytes.Down, FixBytesUp: rank.FixBytes.Up,
		})
	}
	return result
}
