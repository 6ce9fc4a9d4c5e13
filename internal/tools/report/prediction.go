package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/summary"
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
		return fmt.Sprintf("from %d rank(s)", least)
	}
	return fmt.Sprintf("from %d rank(s) up to %d", least, most)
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
	rows := grid{{"remedy, each by itself", "fom", "gain"}}
	for _, remedy := range base.Comparison.Remedies {
		rows = append(rows, []string{remedy.Change, fmt.Sprintf("%.2f", remedy.FOM), fmt.Sprintf("%.2f×", remedy.Gain)})
	}
	return rows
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
