package recording

import (
	"cmp"
	"slices"
)

// Links compares the ranks' links between host and GPU.
type Links struct {
	// Usual is the speed in GB/s, for each Way, that the fastest tenth of the ranks reach. It is 0 if it is unknown.
	Usual [2]float64
	Slow  []SlowRank // from the one that costs most
}

// SlowRank is a rank that copies much more slowly than others do.
type SlowRank struct {
	*Rank
	Way    Way     // Down, unless it is slow only the other way
	GBPerS float64 // in that way
	// LostSeconds is how much longer it copied than a typical rank that is not slow. All others wait for that long.
	LostSeconds float64
}

// A rank is slow below slowFactor of the usual speed if that costs a noticeable share of the time,
// and below verySlowFactor in any case. Smaller differences come and go with the host's load.
const (
	slowFactor     = 0.5
	verySlowFactor = 0.25
	// Noticeable is a share of the loops' time.
	Noticeable = 0.02
)

// Timed returns the copies that hold up the loops, and the loops' seconds.
// Where no loop was seen, those are the whole job's.
func (r *Rank) Timed() (copies Totals, seconds float64) {
	if len(r.Runs) == 0 {
		return r.Outside, r.NS / 1e9
	}
	for _, run := range r.Runs {
		seconds += run.Seconds()
	}
	return r.InLoops(), seconds
}

func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}

// sustainedGBPerS is the median speed, unless some copies were so slow that they took seconds in all.
func (r *Rank) sustainedGBPerS(way Way) float64 {
	const longSeconds = 2
	median, large := r.GBPerS(way), r.Large(way)
	if median > 0 && large.Seconds() > longSeconds && large.Bytes()/large.Seconds() < verySlowFactor*median*1e9 {
		return large.Bytes() / large.Seconds() / 1e9
	}
	return median
}

func (r *Recording) Links() (links Links) {
	for way := range links.Usual {
		var speeds []float64
		for _, rank := range r.Ranks {
			if speed := rank.sustainedGBPerS(Way(way)); speed > 0 {
				speeds = append(speeds, speed)
			}
		}
		links.Usual[way] = quantile(speeds, 0.9)
	}
	var behind []SlowRank
	var healthySeconds []float64
	for _, rank := range r.Ranks {
		var worst SlowRank
		for _, way := range []Way{Up, Down} {
			if speed := rank.sustainedGBPerS(way); speed > 0 && speed < slowFactor*links.Usual[way] {
				worst = SlowRank{Rank: rank, Way: way, GBPerS: speed}
			}
		}
		copies, _ := rank.Timed()
		if worst.Rank == nil {
			healthySeconds = append(healthySeconds, copies.Both().Seconds())
		} else {
			behind = append(behind, worst)
		}
	}
	typical := quantile(healthySeconds, 0.5)
	for _, slow := range behind {
		copies, seconds := slow.Timed()
		slow.LostSeconds = max(copies.Both().Seconds()-typical, 0)
		if slow.LostSeconds >= Noticeable*seconds || slow.GBPerS < verySlowFactor*links.Usual[slow.Way] {
			links.Slow = append(links.Slow, slow)
		}
	}
	slices.SortStableFunc(links.Slow, func(a, b SlowRank) int { return cmp.Compare(b.LostSeconds, a.LostSeconds) })
	return links
}
