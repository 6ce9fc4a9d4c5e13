package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/tools/figure"
)

var phaseFills = [profile.Phases]figure.Fill{
	profile.Comp: figure.Compute, profile.Exchange: figure.Halo, profile.Send: figure.Halo, profile.Sync: figure.Copy,
	profile.Output: figure.Write, profile.Vote: figure.Wait, profile.Allreduce: figure.Wait,
	profile.Barrier: figure.Wait,
}

// Window is the time that a timeline shows. The zero value has one step's copies, and two steps on either side.
type Window struct {
	Zoom  int     // each one halves the time
	Shift float64 // of the middle, in lengths of the unzoomed window
}

// mostLanes is the ranks up to which each has a lane.
const mostLanes = 4

// copiesAt returns when a run's ranks began the copies of a step, and when they had finished its sums and output.
func copiesAt(s *summary.Summary, step int64) (start, end time.Duration) {
	start = time.Duration(1 << 62)
	for _, rank := range s.PerRank {
		for _, span := range rank.Spans {
			if span.Step == step && span.Phase == profile.Sync {
				start = min(start, span.Start)
			}
			if span.Step == step && span.Phase >= profile.Allreduce {
				end = max(end, span.End)
			}
		}
	}
	return min(start, end), end
}

// typicalStep returns the step whose copies took the median time, or false if no timed step has any.
func typicalStep(s *summary.Summary) (step int64, ok bool) {
	blocked := map[int64]time.Duration{}
	for _, span := range s.SlowestCopier().Spans {
		if span.Phase == profile.Sync {
			blocked[span.Step] += span.End - span.Start
		}
	}
	steps := slices.Sorted(maps.Keys(blocked))
	if len(steps) == 0 {
		return 0, false
	}
	steps = steps[:max(len(steps)-1, 1)] // nothing follows the last
	slices.SortStableFunc(steps, func(a, b int64) int { return cmp.Compare(blocked[a], blocked[b]) })
	return steps[len(steps)/2], true
}

// Timeline is a picture of every run around one step that copies, all to one scale. It is nil if there is none.
func Timeline(runs []*summary.Summary, w Window) *figure.Figure {
	step, ok := typicalStep(runs[0])
	if !ok {
		return nil
	}
	var longest, stepTime time.Duration
	for _, run := range runs {
		start, end := copiesAt(run, step)
		longest = max(longest, end-start)
		stepTime = max(stepTime, time.Duration((run.Seconds.Comp+run.Seconds.P2P)/float64(run.TimedSteps)*1e9))
	}
	usual := float64(longest + 4*stepTime + 1)
	window := max(time.Duration(math.Ldexp(usual, -w.Zoom)), 1)
	from := time.Duration((0.5+w.Shift)*usual) - window/2 - 2*stepTime

	f := &figure.Figure{Name: "timeline", Title: "What the ranks do around the copies of one step", Height: 4}
	waiting := map[bool]string{false: "Allreduce", true: "barrier, Allreduce"}[runs[0].Barrier]
	f.Legend(figure.Key{Fill: figure.Compute, Meaning: "compute"}, figure.Key{Fill: figure.Halo, Meaning: "halo"},
		figure.Key{Fill: figure.Write, Meaning: "write"}, figure.Key{Fill: figure.Copy, Meaning: "copy"},
		figure.Key{Fill: figure.Wait, Meaning: waiting})
	lanes := lanesOf(runs[0])
	for _, run := range runs {
		start, _ := copiesAt(run, step)
		f.Bold(1, fmt.Sprintf("%s: %s Matom-steps/s", strategyLabel(run), speed(run.FOM)), figure.Start)
		f.Height += 21
		for _, lane := range lanes {
			f.Text(1, lane.name, figure.Start)
			addLane(f, run.PerRank[lane.rank], start+from, window)
		}
		f.Height += 4
	}
	f.Across(figure.Axis{
		Label: fmt.Sprintf("ms from the copies of step %d", step), Lo: 1e3 * from.Seconds(),
		Hi: 1e3 * (from + window).Seconds(),
	})
	f.Caption = "The halo is the exchange of atoms with neighbouring ranks, and Allreduce the sum over all ranks. " +
		"A thin bar is a copy that goes on beside the computing. Point at any bar to see what it is."
	if runs[0].Ranks > mostLanes {
		addHeatStrips(f, runs)
		f.Caption += " A strip has a cell for each rank, or for the slowest of several: " +
			"the darker it is, the longer that rank copied."
	}
	return f
}

type lane struct {
	name string
	rank int
}

// lanesOf picks every rank, or of many the slowest and the median at copying.
func lanesOf(run *summary.Summary) (lanes []lane) {
	if run.Ranks <= mostLanes {
		for rank := range run.Ranks {
			lanes = append(lanes, lane{fmt.Sprint("rank ", rank), rank})
		}
		return lanes
	}
	sorted := slices.SortedStableFunc(slices.Values(run.PerRank), func(a, b summary.Rank) int {
		return cmp.Compare(a.Seconds.Sync, b.Seconds.Sync)
	})
	// In a prediction, only the first of those that are alike has spans.
	median := slices.IndexFunc(run.PerRank, func(r summary.Rank) bool {
		return r.Seconds == sorted[run.Ranks/2].Seconds
	})
	return []lane{{"slowest", run.SlowestCopier().Rank}, {"median", median}}
}

// merged lets each span absorb the following ones that are of its phase, or too short to see.
func merged(spans []profile.Span, shortest time.Duration) (long []profile.Span) {
	for _, span := range spans {
		if last := len(long) - 1; last >= 0 && (span.Phase == long[last].Phase || span.End-span.Start < shortest) {
			long[last].End = span.End
		} else {
			long = append(long, span)
		}
	}
	return long
}

func addLane(f *figure.Figure, rank summary.Rank, from, window time.Duration) {
	bar := func(start, end time.Duration, y, height int, fill figure.Fill, tip string) {
		left, right := max(start-from, 0), min(end-from, window)
		scale := (figure.Right - figure.Gutter) / float64(window)
		if right > left {
			f.Boxes = append(f.Boxes, figure.Box{
				X: figure.Gutter + scale*float64(left), Width: scale * float64(right-left), Y: y, Height: height,
				Fill: fill, Tip: fmt.Sprintf("%s, %v", tip, end-start),
			})
		}
	}
	for _, span := range merged(rank.Spans, window/1000) {
		bar(span.Start, span.End, f.Height, 18, phaseFills[span.Phase],
			fmt.Sprintf("rank %d, step %d: %v", rank.Rank, span.Step, span.Phase))
	}
	for _, move := range rank.Transfers {
		if move.Overlapped {
			bar(move.Start, move.End, f.Height+19, 3, figure.Copy,
				fmt.Sprintf("side stream: %s, %s", move.What, Bytes(move.Bytes)))
		} else if move.Purpose == profile.ForFix {
			bar(move.Start, move.End, f.Height, 18, figure.Copy,
				fmt.Sprintf("%s %s for %s, %s", move.What, move.Way(), move.Asker, Bytes(move.Bytes)))
		}
	}
	f.Height += 24
}

// addHeatStrips shades each rank by its time in copies, from nearly white to the colour of a copy.
func addHeatStrips(f *figure.Figure, runs []*summary.Summary) {
	const mostCells = 64
	ranks, most := runs[0].Ranks, 1e-300
	for _, run := range runs {
		most = max(most, run.SlowestCopier().Seconds.Sync)
	}
	f.Height += 6
	f.Bold(1, "Each rank's time in copies, over the whole run", figure.Start)
	f.Height += 21
	width := (figure.Right - figure.Gutter) / float64(ranks)
	for _, run := range runs {
		f.Text(1, run.Sync, figure.Start)
		for cell := range slices.Chunk(run.PerRank, (ranks+mostCells-1)/mostCells) {
			slowest := slices.MaxFunc(cell, func(a, b summary.Rank) int {
				return cmp.Compare(a.Seconds.Sync, b.Seconds.Sync)
			})
			tip := fmt.Sprintf("rank %d copied for %.3g s", slowest.Rank, slowest.Seconds.Sync)
			f.Boxes = append(f.Boxes, figure.Box{
				X: figure.Gutter + width*float64(cell[0].Rank), Width: 0.94 * width * float64(len(cell)),
				Y: f.Height + 3, Height: 13, Fill: figure.Copy, Faded: 0.92 * (1 - slowest.Seconds.Sync/most),
				Tip: tip,
			})
		}
		f.Height += 16
	}
	f.Height += 2
	f.Text(figure.Gutter, "rank 0", figure.Start)
	f.Text(figure.Right, fmt.Sprint("rank ", ranks-1), figure.End)
	f.Height += 22
}
