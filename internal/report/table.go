package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/summary"
)

// cases splits a comparison's runs by the swept value.
func cases(runs []*summary.Summary) (groups [][]*summary.Summary) {
	for k, run := range runs {
		if k == 0 || run.Sync == runs[0].Sync {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], run)
	}
	return groups
}

func sweepOf(s *summary.Summary) string {
	if s.Comparison == nil {
		return ""
	}
	return s.Comparison.Sweep
}

// spread returns half the range of the repeats' figures of merit, as a percentage.
func spread(s *summary.Summary) float64 {
	return 50 * (slices.Max(s.Comparison.FOMs) - slices.Min(s.Comparison.FOMs)) / max(s.FOM, 1e-300)
}

// Comparison prints a table and a verdict for each case.
func Comparison(runs []*summary.Summary) string {
	var t text
	first := runs[0]
	t.linef("%s: %d atoms, %d timed steps, %d rank(s), %s device (%s, %s)", first.Input.Name, first.Atoms, first.TimedSteps, first.Ranks, first.Device, first.Kernel, first.Precision)
	t.WriteString(GPUs(first.Placements()))
	if modelled := slices.IndexFunc(runs, func(s *summary.Summary) bool { return s.Modelled }); modelled >= 0 {
		t.WriteString(ModelNote(runs[modelled]))
	}
	t.linef("Medians of %d interleaved runs. fom is in Matom-steps/s; times are the mean rank's seconds.", len(first.Comparison.FOMs))
	for _, group := range cases(runs) {
		if sweep := sweepOf(group[0]); sweep != "" {
			t.linef("\n%s", sweep)
		}
		t.WriteString(table(group))
		t.linef("\n%s", strings.Join(verdict(group), "\n"))
	}
	return t.String()
}

func table(runs []*summary.Summary) string {
	var t text
	shown := func(name string) bool { return name != "barrier" || runs[0].Barrier }
	header := fmt.Sprintf("\n%-10s %8s %7s", "strategy", "fom", "spread")
	for _, name := range summary.SecondsNames {
		if shown(name) {
			header += fmt.Sprintf(" %*s", max(len(name), 7), name)
		}
	}
	t.linef("%s %11s", header, "bytes")
	for _, run := range runs {
		row := fmt.Sprintf("%-10s %8.2f %7s", run.Sync, run.FOM, fmt.Sprintf("±%.1f%%", spread(run)))
		for k, name := range summary.SecondsNames {
			if shown(name) {
				row += fmt.Sprintf(" %*.4f", max(len(name), 7), run.Seconds.Values()[k])
			}
		}
		t.linef("%s %11d", row, run.TotalOutputBytes())
	}
	t.linef("%-10s %8.2f %7s %7.4f", "no output", runs[0].Comparison.QuietFOM, "", runs[0].Comparison.QuietWall)
	return t.String()
}

// slowestCopier returns the rank that output copies blocked longest.
func slowestCopier(s *summary.Summary) summary.Rank {
	return slices.MaxFunc(s.PerRank, func(a, b summary.Rank) int { return cmp.Compare(a.Seconds.Sync, b.Seconds.Sync) })
}

// othersMean averages a time over all ranks but one.
func othersMean(s *summary.Summary, except int, of func(summary.Seconds) float64) (mean float64) {
	for _, rank := range s.PerRank {
		if rank.Rank != except {
			mean += of(rank.Seconds) / float64(s.Ranks-1)
		}
	}
	return mean
}

// verdict says what the first strategy costs and why, and what the others do about it.
func verdict(runs []*summary.Summary) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	base, slow := runs[0], slowestCopier(runs[0])
	waiting, where := func(s summary.Seconds) float64 { return s.Allreduce + s.Barrier }, "Allreduce"
	if base.Barrier {
		where = "the barrier"
	}
	extra := slow.Seconds.Sync - othersMean(base, slow.Rank, func(s summary.Seconds) float64 { return s.Sync })
	waited := othersMean(base, slow.Rank, waiting)
	stalled := base.Ranks > 1 && extra > 0.02*base.Seconds.Wall && extra > waited/3
	switch {
	case stalled:
		say("Under %s, rank %d's output copies took %.3f s longer than the others', who waited %.3f s for it in %s.", base.Sync, slow.Rank, extra, waited, where)
	case base.Ranks > 1:
		say("Under %s, no rank's output copies held up the others: the longest took %.3f s, on rank %d.", base.Sync, slow.Seconds.Sync, slow.Rank)
	default:
		say("Under %s, output copies blocked the one rank for %.3f s. Use --ranks to see others wait for it.", base.Sync, slow.Seconds.Sync)
	}
	say("Rank %d copied %s, and nobody read %s of it (%.1f%%).", slow.Rank, Bytes(slow.OutputBytes), Bytes(slow.UnreadBytes), 100*float64(slow.UnreadBytes)/float64(max(slow.OutputBytes, 1)))

	lost := base.Seconds.Wall - base.Comparison.QuietWall
	if lost > 0.05*base.Seconds.Wall {
		say("%s loses %.0f%% of the speed of a run with no output.", base.Sync, 100*lost/base.Seconds.Wall)
		for _, run := range runs[1:] {
			line := fmt.Sprintf("  %-9s wins back %.0f%% of that time", run.Sync, 100*(base.Seconds.Wall-run.Seconds.Wall)/lost)
			if stalled {
				line += fmt.Sprintf(", and the others wait %.4f s", othersMean(run, slow.Rank, waiting))
			}
			say("%s.", line)
		}
	}
	say("Every run ended in the same state, bit for bit (%s).", base.Comparison.Fingerprint)
	return lines
}

// CSV writes a row for each run of a comparison.
func CSV(out io.Writer, runs []*summary.Summary) error {
	rows := [][]string{slices.Concat([]string{"sweep", "strategy", "modelled", "fom", "fom_min", "fom_max", "fom_without_output"}, summary.SecondsNames, []string{"bytes"})}
	for _, run := range runs {
		c := run.Comparison
		// A sweep starts with a key of ours, so no spreadsheet takes it for a formula.
		row := []string{c.Sweep, run.Sync, fmt.Sprint(run.Modelled)}
		for _, value := range append([]float64{run.FOM, slices.Min(c.FOMs), slices.Max(c.FOMs), c.QuietFOM}, run.Seconds.Values()...) {
			row = append(row, fmt.Sprint(value))
		}
		rows = append(rows, append(row, fmt.Sprint(run.TotalOutputBytes())))
	}
	return csv.NewWriter(out).WriteAll(rows)
}
