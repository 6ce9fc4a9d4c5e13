package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
)

var phaseColours = [profile.Phases]string{
	profile.Comp: computeColour, profile.Exchange: haloColour, profile.Send: haloColour, profile.Sync: copyColour,
	profile.Output: writeColour, profile.Vote: waitColour, profile.Allreduce: waitColour,
	profile.Barrier: waitColour,
}

// mostLanes is the ranks up to which each has a lane.
const mostLanes = 4

// outputAt returns when a run's ranks first turned to the output of a step.
func outputAt(s *summary.Summary, step int64) (start, end time.Duration) {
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

// typicalOutput returns the output step of median length, or false if no timed step has output.
func typicalOutput(s *summary.Summary) (step int64, ok bool) {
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

// timeline is a picture of every run around one output step, all to one scale. It is nil if no timed step has output.
func timeline(runs []*summary.Summary) *figure {
	step, ok := typicalOutput(runs[0])
	if !ok {
		return nil
	}
	var longest, stepTime time.Duration
	for _, run := range runs {
		start, end := outputAt(run, step)
		longest = max(longest, end-start)
		stepTime = max(stepTime, time.Duration((run.Seconds.Comp+run.Seconds.P2P)/float64(run.TimedSteps)*1e9))
	}
	before, window := 2*stepTime, longest+4*stepTime+1

	d := &drawing{Name: "timeline", Title: "What the ranks do around one output", Height: 4}
	d.legend(computeColour, "compute", haloColour, "halo", writeColour, "write", copyColour, "copy",
		waitColour, map[bool]string{false: "Allreduce", true: "barrier, Allreduce"}[runs[0].Barrier])
	lanes := lanesOf(runs[0])
	for _, run := range runs {
		start, _ := outputAt(run, step)
		d.text(1, fmt.Sprintf("%s: %s Matom-steps/s", strategyLabel(run), speed(run.FOM)), "bold", "start")
		d.Height += 21
		for _, lane := range lanes {
			d.text(1, lane.name, "normal", "start")
			d.lane(run.PerRank[lane.rank], start-before, window)
		}
		d.Height += 6
	}
	d.text(gutter, "0", "normal", "start")
	d.text((100+gutter)/2, fmt.Sprint("around step ", step), "normal", "middle")
	d.text(99, fmt.Sprintf("%.3g ms", window.Seconds()*1e3), "normal", "end")
	d.Height += 22
	caption := "A thin bar is a copy on the side stream. Point at any bar to see what it is."
	if runs[0].Ranks > mostLanes {
		d.heatStrips(runs)
		caption += " A strip has a cell for each rank, or for the slowest of several: " +
			"the deeper its colour, the longer that rank copied."
	}
	return d.figure(caption)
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

func (d *drawing) lane(rank summary.Rank, from, window time.Duration) {
	bar := func(start, end time.Duration, y, height int, colour, tip string) {
		left, right := max(start-from, 0), min(end-from, window)
		scale := (99 - gutter) / float64(window)
		if right > left {
			d.Shapes = append(d.Shapes, shape{
				gutter + scale*float64(left), scale * float64(right-left), y, height, colour,
				fmt.Sprintf("%s, %v", tip, end-start),
			})
		}
	}
	for _, span := range merged(rank.Spans, window/1000) {
		bar(span.Start, span.End, d.Height, 18, phaseColours[span.Phase],
			fmt.Sprintf("rank %d, step %d: %v", rank.Rank, span.Step, span.Phase))
	}
	for _, move := range rank.Transfers {
		if move.Overlapped {
			bar(move.Start, move.End, d.Height+19, 3, copyColour,
				fmt.Sprintf("side stream: %s, %s", move.What, Bytes(move.Bytes)))
		} else if move.Purpose == profile.ForFix {
			bar(move.Start, move.End, d.Height, 18, copyColour,
				fmt.Sprintf("%s %s for %s, %s", move.What, move.Way(), move.Asker, Bytes(move.Bytes)))
		}
	}
	d.Height += 24
}

// heatStrips shades each rank by its time in copies, from nearly white to the colour of a copy.
func (d *drawing) heatStrips(runs []*summary.Summary) {
	const mostCells = 64
	ranks, most := runs[0].Ranks, 1e-300
	for _, run := range runs {
		most = max(most, run.SlowestCopier().Seconds.Sync)
	}
	d.Height += 6
	d.text(1, "Each rank's time in copies, over the whole run", "bold", "start")
	d.Height += 21
	width := (99 - gutter) / float64(ranks)
	for _, run := range runs {
		d.text(1, run.Sync, "normal", "start")
		for cell := range slices.Chunk(run.PerRank, (ranks+mostCells-1)/mostCells) {
			slowest := slices.MaxFunc(cell, func(a, b summary.Rank) int {
				return cmp.Compare(a.Seconds.Sync, b.Seconds.Sync)
			})
			shade := fmt.Sprintf("%s%02x", copyColour, 20+int(235*slowest.Seconds.Sync/most))
			tip := fmt.Sprintf("rank %d copied for %.3g s", slowest.Rank, slowest.Seconds.Sync)
			d.Shapes = append(d.Shapes, shape{
				gutter + width*float64(cell[0].Rank), 0.94 * width * float64(len(cell)), d.Height + 3, 13, shade, tip,
			})
		}
		d.Height += 16
	}
	d.Height += 2
	d.text(gutter, "rank 0", "normal", "start")
	d.text(99, fmt.Sprint("rank ", ranks-1), "normal", "end")
	d.Height += 22
}
