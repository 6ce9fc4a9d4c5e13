package report

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

// smallLoss is the share of a run's time that is not worth a remedy.
const smallLoss = 0.05

func quietTiming(s *summary.Summary) summary.Timing {
	return summary.TimingOf(s.Comparison.QuietWall, s.Comparison.QuietFOM, s.Comparison.QuietFOMs)
}

// counts gives what no clock enters, and so is the same on a busy machine.
func counts(runs []*summary.Summary) (lines []string) {
	if runs[0].Predicted() {
		return nil
	}
	var bytes, waits []string
	for _, run := range runs {
		bytes = append(bytes, run.Sync+" "+Bytes(run.TotalOutputBytes()+run.TotalFixBytes().Both()))
		waits = append(waits, fmt.Sprint(run.Sync, " ", run.Traffic.Waits))
	}
	return []string{
		"Counted exactly, the bytes copied for output and fixes are: " + strings.Join(bytes, ", ") + ".",
		"The number of times that a rank had to wait for its device or another rank is: " +
			strings.Join(waits, ", ") + ".",
	}
}

// gains says what the first strategy loses, and what the others win back.
// Noise can hide a difference of any size, so one within the spread is never called none or all.
func gains(runs []*summary.Summary, stalled bool) (lines []string) {
	first := runs[0]
	base, quiet := runTiming(first), quietTiming(first)
	lost, ideal := base.Median-quiet.Median, "a run with no output"
	if fixesDominate(first) {
		ideal += " and the input's fixes on the device"
	}
	switch {
	case first.Predicted() && lost < smallLoss*base.Median:
		return []string{
			fmt.Sprintf("%s is within 5%% of %s, so these runs show nothing to win back.", first.Sync, ideal),
		}
	case base.SlowerThan(quiet):
		lines = []string{fmt.Sprintf("%s loses %.0f%% of the speed of %s.", first.Sync, 100*lost/base.Median, ideal)}
	default:
		lines = []string{fmt.Sprintf("These runs cannot tell what %s loses against %s: their times vary too much. "+
			"Use a quieter machine, or more steps.", first.Sync, ideal)}
	}
	for _, run := range runs[1:] {
		text := gain(run, first)
		if stalled {
			text += fmt.Sprintf("; the others wait %.4f s", othersMean(run, slowRanks(first), waiting))
		}
		lines = append(lines, fmt.Sprintf("  %-9s %s.", run.Sync, text))
	}
	return lines
}

func gain(run, first *summary.Summary) string {
	own, base, quiet := runTiming(run), runTiming(first), quietTiming(first)
	faster := fmt.Sprintf("is %.2f times as fast as %s", run.FOM/first.FOM, first.Sync)
	switch {
	case own.SlowerThan(base):
		return "is slower than " + first.Sync
	case first.Predicted() && !base.SlowerThan(own):
		return "is as fast as " + first.Sync
	case !base.SlowerThan(own):
		return "is within the spread of " + first.Sync + ", so these runs cannot tell which is faster"
	case !base.SlowerThan(quiet):
		return faster
	case own.SlowerThan(quiet):
		return fmt.Sprintf("wins back %.0f%% of that time", 100*(base.Median-own.Median)/(base.Median-quiet.Median))
	case first.Predicted():
		return "wins back all of that time"
	}
	return faster + ", and these runs cannot tell how much it still loses"
}
