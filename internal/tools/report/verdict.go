package report

import (
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/text/words"
)

func runTiming(s *summary.Summary) summary.Timing {
	return summary.TimingOf(s.Seconds.Wall, s.FOM, s.Comparison.FOMs)
}

// doubt says why a comparison's times show nothing about the strategies, or returns "".
func doubt(s *summary.Summary) string {
	if s.Predicted() {
		return ""
	}
	switch {
	case s.Crowding() != "":
		return s.Crowding() + ", so these times mostly show the waiting for a CPU: use fewer to compare them."
	case s.TimedSteps == 0:
		return "No step was timed, so there are no times to compare."
	case len(s.Comparison.FOMs) < 2:
		return "One run of each cannot tell a difference from noise: use --repeats 3 or more to compare times."
	}
	return ""
}

// verdict says what the first strategy costs and why, and what the others do about it, as far as the runs show.
func verdict(runs []*summary.Summary) (lines []string) {
	base, slow := runs[0], runs[0].SlowestCopier()
	if noSpeed(base) {
		return []string{base.Comparison.NoSpeed}
	}
	if slices.ContainsFunc(base.Placements(), placement.Facts.MissedRemote) {
		lines = append(lines,
			"--bind remote could not bind every rank, so nothing here confirms or rules out a stall from placement.")
	}
	copied := fmt.Sprintf("Rank %d copied %s for output, and %.1f%% of that was never read.",
		slow.Rank, Bytes(slow.OutputBytes), 100*float64(slow.UnreadBytes)/float64(max(slow.OutputBytes, 1)))
	if fixesDominate(base) {
		worst := base.Copiers()[0]
		copied = fmt.Sprintf("Most was copied for %s: %s, against %s for all output.",
			worst, bothWays(base.FixBytes[worst]), Bytes(base.TotalOutputBytes()))
	}
	if reason := doubt(base); reason != "" {
		lines = slices.Concat(lines, []string{reason, copied}, imbalance(base, false))
	} else {
		cause, stalled := blame(base)
		lines = slices.Concat(lines, []string{cause, copied}, imbalance(base, true),
			slowHosts(base), writing(base), gains(runs, stalled))
	}
	if base.Predicted() {
		return append(lines, uncertainty(base)...)
	}
	return append(lines, fmt.Sprintf("Every run ended in the same state, bit for bit (%s).",
		base.Comparison.Fingerprint))
}

// imbalance names the other cause of time in Allreduce.
// The atoms are counted, so it is sure even where the times are not.
func imbalance(base *summary.Summary, timed bool) []string {
	fullest, factor := base.Imbalance()
	if factor <= summary.Balanced || base.Predicted() {
		return nil
	}
	line := fmt.Sprintf("The load is uneven: rank %d has %.2f times the mean number of atoms", fullest.Rank, factor)
	others := othersMean(base, map[int]bool{fullest.Rank: true}, func(s summary.Seconds) float64 { return s.Comp })
	if extra := fullest.Seconds.Comp - others; timed && extra > runTiming(base).Spread {
		line += fmt.Sprintf(", and computed %.3f s longer than the others", extra)
	}
	return []string{
		line + ". That wait is not caused by copies, and no strategy wins it back: " +
			"try --set processors.balance=xyz, or fix balance.",
	}
}

// writing says so if it, and no copy, is what holds a run up.
func writing(base *summary.Summary) []string {
	seconds := base.PerRank[0].Seconds.Output
	if seconds > base.SlowestCopier().Seconds.Sync && seconds > 0.25*base.Seconds.Wall {
		return []string{
			fmt.Sprintf("Rank 0 spent longer than any copy took, %.3f s, in gathering and writing. "+
				"With %% in a dump's name, each rank writes its own.", seconds),
		}
	}
	return nil
}

func fixesDominate(s *summary.Summary) bool { return s.TotalFixBytes().Both() > s.TotalOutputBytes() }

// slowRanks marks those whose copies took nearly as long as the slowest's, unless that is all of them.
func slowRanks(s *summary.Summary) (slow map[int]bool) {
	slowest := s.SlowestCopier()
	slow = map[int]bool{}
	for _, rank := range s.PerRank {
		if rank.Seconds.Sync >= 0.9*slowest.Seconds.Sync {
			slow[rank.Rank] = true
		}
	}
	if len(slow) == s.Ranks {
		return map[int]bool{slowest.Rank: true}
	}
	return slow
}

// othersMean averages a time over all ranks but some.
func othersMean(s *summary.Summary, except map[int]bool, of func(summary.Seconds) float64) (mean float64) {
	for _, rank := range s.PerRank {
		if !except[rank.Rank] {
			mean += of(rank.Seconds) / float64(s.Ranks-len(except))
		}
	}
	return mean
}

func waiting(s summary.Seconds) float64 { return s.Allreduce + s.Barrier }

// blame names a rank only if it was the slowest in every repeat, and by more than the spread.
func blame(base *summary.Summary) (line string, stalled bool) {
	slow, copies := base.SlowestCopier(), "output copies"
	if fixesDominate(base) {
		copies = "copies"
	}
	if base.Ranks == 1 {
		return fmt.Sprintf("Under %s, %s blocked the one rank for %s. With more ranks, the others would wait too.",
			base.Sync, copies, words.Seconds(slow.Seconds.Sync)), false
	}
	alike := slowRanks(base)
	extra := slow.Seconds.Sync - othersMean(base, alike, func(s summary.Seconds) float64 { return s.Sync })
	waited := othersMean(base, alike, waiting)
	always := !slices.ContainsFunc(base.Comparison.SlowestCopiers, func(rank int) bool { return rank != slow.Rank })
	if !base.Predicted() && (!always || extra <= runTiming(base).Spread) {
		return fmt.Sprintf("Under %s, these runs cannot tell whether one rank's %s held up the others: "+
			"the longest took %s.", base.Sync, copies, words.Seconds(slow.Seconds.Sync)), false
	}
	if extra <= max(0.02*base.Seconds.Wall, waited/3) {
		return fmt.Sprintf("Under %s, no rank's %s held up the others for long: the longest took %s.",
			base.Sync, copies, words.Seconds(slow.Seconds.Sync)), false
	}
	where, link := "Allreduce", ""
	if base.Barrier {
		where = "the barrier"
	}
	if base.Modelled && !base.Predicted() {
		link = " That comes from the input's model of a slow link, and not from this machine."
	}
	if len(alike) > 1 {
		link = fmt.Sprintf(" %d of the %d ranks are as slow.", len(alike), base.Ranks) + link
	}
	fullest, factor := base.Imbalance()
	if factor > summary.Balanced && fullest.Rank == slow.Rank && !base.Predicted() {
		link += " It also has the most atoms to copy."
	}
	return fmt.Sprintf("Under %s, rank %d's %s took %.3f s longer than those of the other ranks, "+
		"which waited %.3f s for it in %s.%s", base.Sync, slow.Rank, copies, extra, waited, where, link), true
}
