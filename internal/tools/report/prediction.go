package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/text/words"
)

// scales reports whether a run is part of a predicted sweep of ranks.
func scales(s *summary.Summary) bool { return s.Comparison != nil && s.Comparison.Efficiency > 0 }

// assumptions lists those of all runs, each once.
func assumptions(runs []*summary.Summary) (all []string) {
	for _, run := range runs {
		for _, assumption := range run.Assumed {
			if !slices.Contains(all, assumption) {
				all = append(all, assumption)
			}
		}
	}
	return all
}

// syncShare is the part of a run's time that output and the styles' copies cost, with the waiting that they cause.
func syncShare(s *summary.Summary) float64 { return max(1-s.Comparison.QuietWall/s.Seconds.Wall, 0) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func scalingTable(groups [][]*summary.Summary) grid {
	rows := grid{{"ranks", "atoms"}}
	for _, run := range groups[0] {
		rows[0] = append(rows[0], run.Sync, "efficiency")
	}
	rows[0] = append(rows[0], "sync in "+groups[0][0].Sync)
	for _, group := range groups {
		row := []string{fmt.Sprint(group[0].Ranks), fmt.Sprint(group[0].Atoms)}
		for _, run := range group {
			row = append(row, fmt.Sprintf("%.1f", run.FOM), percent(run.Comparison.Efficiency))
		}
		rows = append(rows, append(row, percent(syncShare(group[0]))))
	}
	return rows
}

// where says on which rank counts something holds, or returns "".
func where(groups [][]*summary.Summary, holds func(*summary.Summary) bool) string {
	least, most, largest := math.MaxInt, 0, 0
	for _, group := range groups {
		largest = max(largest, group[0].Ranks)
		if holds(group[0]) {
			least, most = min(least, group[0].Ranks), max(most, group[0].Ranks)
		}
	}
	switch most {
	case 0:
		return ""
	case largest:
		return "from " + words.Count(least, "rank")
	}
	return fmt.Sprintf("from %s up to %d", words.Count(least, "rank"), most)
}

func scalingVerdict(groups [][]*summary.Summary) []string {
	name := groups[0][0].Sync
	lines := []string{
		fmt.Sprintf("Under %s, sync never dominates: copies and the waiting for them take under half of the time.",
			name),
	}
	if ranks := where(groups, func(s *summary.Summary) bool { return syncShare(s) > 0.5 }); ranks != "" {
		lines[0] = fmt.Sprintf(
			"Under %s, sync dominates %s: copies and the waiting for them take over half of the time.", name, ranks,
		)
	}
	if ranks := where(groups, func(s *summary.Summary) bool { return s.Seconds.P2P > s.Seconds.Comp }); ranks != "" {
		lines = append(lines, fmt.Sprintf("Halos take longer than computing %s, which no strategy changes.", ranks))
	}
	return lines
}

// remediesTable returns nil unless the run is predicted.
func remediesTable(base *summary.Summary) grid {
	if base.Comparison == nil || base.Comparison.Remedies == nil {
		return nil
	}
	return append(remedies(base, false), remedies(base, true)...)
}

const userRemedies, sourceRemedies = "remedy, each by itself", "if LAMMPS itself were changed"

func remedies(base *summary.Summary, inLAMMPS bool) grid {
	heading := map[bool]string{false: userRemedies, true: sourceRemedies}[inLAMMPS]
	rows := grid{{heading, "fom", "gain"}}
	if noSpeed(base) {
		rows[0] = []string{heading, "copies, ms a step", "saved"}
	}
	for _, remedy := range base.Comparison.Remedies {
		row := []string{remedy.Change, fmt.Sprintf("%.2f", remedy.FOM), fmt.Sprintf("%.2f×", remedy.Gain)}
		if noSpeed(base) {
			row[1], row[2] = perStep(base, remedy.Seconds.Sync),
				percent(max(1-remedy.Seconds.Sync/max(base.Seconds.Sync, 1e-300), 0))
		}
		if remedy.ChangesLAMMPS == inLAMMPS {
			rows = append(rows, row)
		}
	}
	return rows
}

func noSpeed(s *summary.Summary) bool { return s.Comparison != nil && s.Comparison.NoSpeed != "" }

func perStep(s *summary.Summary, seconds float64) string {
	return fmt.Sprintf("%.3f", 1e3*seconds/float64(max(s.TimedSteps, 1)))
}

// copiesTable stands for the table of a prediction that has no speed.
func copiesTable(runs []*summary.Summary) grid {
	rows := grid{{"strategy", "copies, ms a step", "bytes", "fix down", "fix up"}}
	for _, run := range runs {
		rows = append(rows, []string{
			run.Sync, perStep(run, run.Seconds.Sync), fmt.Sprint(run.TotalOutputBytes()),
			fmt.Sprint(run.TotalFixBytes().Down), fmt.Sprint(run.TotalFixBytes().Up),
		})
	}
	return rows
}

// uncertainty says how little one log tells of another size, or returns nil.
func uncertainty(base *summary.Summary) []string {
	const more = " Logs from two or more counts of ranks give a fit."
	switch span := base.Comparison.FOMRange; {
	case span == nil:
		return nil
	case span[0] == 0:
		return []string{fmt.Sprintf("These speeds are an upper bound, since the log has no time for messages between "+
			"ranks: %s reaches at most %s.", base.Sync, speed(span[1])) + more}
	default:
		return []string{fmt.Sprintf("One log gives only a range for %s, from %s to %s. Its time in Comm may be "+
			"fixed, or shrink with the halo, or be mostly the wait for kernels.", base.Sync, speed(span[0]),
			speed(span[1])) + more}
	}
}

// slowHosts says where the time goes that binding would win back, or returns nil.
func slowHosts(base *summary.Summary) []string {
	at := slices.IndexFunc(base.Comparison.Remedies, func(r summary.Remedy) bool { return r.Change == summary.Bind })
	if at < 0 || base.Comparison.Remedies[at].Gain < 1.01 {
		return nil
	}
	bound := base.Comparison.Remedies[at]
	lost := base.Seconds.Wall - bound.Seconds.Wall
	return []string{
		fmt.Sprintf("The slow hosts take the speed from %s to %s. "+
			"Of the time lost, %s is their copying and %s the others' waiting.",
			speed(bound.FOM), speed(base.FOM), percent((base.Seconds.Sync-bound.Seconds.Sync)/lost),
			percent((base.Seconds.Comm-bound.Seconds.Comm)/lost)),
	}
}
