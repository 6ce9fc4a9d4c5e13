package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/text/words"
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

// spread gives half the range of the repeats' figures of merit. One run has none.
func spread(foms []float64, median float64) string {
	if len(foms) < 2 {
		return "unknown"
	}
	return fmt.Sprintf("±%.1f%%", 50*(slices.Max(foms)-slices.Min(foms))/max(median, 1e-300))
}

func size(s *summary.Summary) string {
	return fmt.Sprintf("%s, %s, %s",
		words.Count(s.Atoms, "atom"), words.Count(s.TimedSteps, "timed step"), words.Count(s.Ranks, "rank"))
}

// Comparison prints a table and a verdict for each case.
// A sweep of ranks gets one table, and the verdict of its last case.
func Comparison(runs []*summary.Summary) string {
	const units = "The speed, fom, is in Matom-steps/s. Times are in seconds, as the mean over the ranks."
	var t text
	first, groups := runs[0], cases(runs)
	title := first.Input.Name + ":"
	if sweepOf(first) == "" {
		title += " " + size(first) + ","
	}
	t.linef("%s %s", title, site(first))
	if noSpeed(first) {
		t.linef("%sTimes are the mean over the ranks, and bytes are their total.", ModelNote(first))
	} else if first.Predicted() {
		t.linef("%s%s", ModelNote(first), units)
	} else {
		t.WriteString(GPUs(first.Placements()))
		if modelled := slices.IndexFunc(runs, func(s *summary.Summary) bool { return s.Modelled }); modelled >= 0 {
			t.WriteString(ModelNote(runs[modelled]))
		}
		if repeats := len(first.Comparison.FOMs); repeats > 1 {
			t.linef("These are the medians of %d interleaved runs. %s", repeats, units)
		} else {
			t.linef("Each row is of one run. %s", units)
		}
	}
	if scales(first) {
		t.linef("\n%v\n%s", scalingTable(groups), strings.Join(scalingVerdict(groups), "\n"))
		groups = groups[len(groups)-1:]
	}
	for _, group := range groups {
		if sweep := sweepOf(group[0]); sweep != "" {
			t.linef("\n%s: %s", sweep, size(group[0]))
		}
		if exact := counts(group); exact != nil {
			t.linef("\n%s", strings.Join(exact, "\n"))
		}
		t.linef("\n%v\n%s", table(group), strings.Join(verdict(group), "\n"))
		if remedies := remediesTable(group[0]); remedies != nil {
			t.WriteString("\n" + remedies.String())
		}
	}
	if first.Predicted() {
		t.linef("\nThis prediction assumes that:\n  - %s", strings.Join(assumptions(runs), "\n  - "))
	}
	return words.Printable(t.String())
}

func site(s *summary.Summary) string {
	if s.Predicted() {
		return "predicted for the machine " + s.Machine
	}
	return fmt.Sprintf("%s device (%s, %s)", s.Device, s.Kernel, s.Precision)
}

// grid is a table whose first row is its headings. Its first column is text, and the rest are figures.
type grid [][]string

func (g grid) String() string {
	var t text
	widths := make([]int, len(g[0]))
	for _, row := range g {
		for k, cell := range row {
			widths[k] = max(widths[k], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range g {
		line := fmt.Sprintf("%-*s", widths[0], row[0])
		for k, cell := range row[1:] {
			line += fmt.Sprintf("  %*s", widths[k+1], cell)
		}
		t.linef("%s", line)
	}
	return t.String()
}

func table(runs []*summary.Summary) grid {
	first, c := runs[0], runs[0].Comparison
	if noSpeed(first) {
		return copiesTable(runs)
	}
	rows := grid{
		slices.Concat([]string{"strategy", "fom", "spread"},
			summary.SecondsNames, []string{"bytes", "fix down", "fix up"}),
	}
	for _, run := range runs {
		row := []string{run.Sync, fmt.Sprintf("%.2f", run.FOM), spread(run.Comparison.FOMs, run.FOM)}
		for _, seconds := range run.Seconds.Values() {
			row = append(row, fmt.Sprintf("%.4f", seconds))
		}
		rows = append(rows, append(row, fmt.Sprint(run.TotalOutputBytes()),
			fmt.Sprint(run.TotalFixBytes().Down), fmt.Sprint(run.TotalFixBytes().Up)))
	}
	quiet := make([]string, len(rows[0]))
	copy(quiet, []string{
		"no output", fmt.Sprintf("%.2f", c.QuietFOM), spread(c.QuietFOMs, c.QuietFOM), fmt.Sprintf("%.4f", c.QuietWall),
	})
	rows = append(rows, quiet)

	noFixes := !slices.ContainsFunc(runs, func(s *summary.Summary) bool { return s.TotalFixBytes().Both() > 0 })
	hidden := map[string]bool{
		"spread": first.Predicted(), "barrier": !first.Barrier, "fix down": noFixes, "fix up": noFixes,
	}
	for column, heading := range slices.Backward(slices.Clone(rows[0])) {
		for k := 0; hidden[heading] && k < len(rows); k++ {
			rows[k] = slices.Delete(rows[k], column, column+1)
		}
	}
	return rows
}

// CSV writes a row for each run of a comparison.
func CSV(out io.Writer, runs []*summary.Summary) error {
	rows := [][]string{slices.Concat(
		[]string{
			"sweep", "strategy", "modelled", "fom", "fom_min", "fom_max", "fom_without_output",
		}, summary.SecondsNames,
		[]string{"bytes", "fix_down", "fix_up", "ranks", "atoms", "efficiency", "clock", "machine", "assumed"},
	)}
	for _, run := range runs {
		c, efficiency := run.Comparison, ""
		if scales(run) {
			efficiency = fmt.Sprint(c.Efficiency)
		}
		row := []string{inert(c.Sweep), run.Sync, fmt.Sprint(run.Modelled)}
		for _, value := range append([]float64{run.FOM, slices.Min(c.FOMs), slices.Max(c.FOMs), c.QuietFOM},
			run.Seconds.Values()...) {
			row = append(row, fmt.Sprint(value))
			if noSpeed(run) && value == 0 {
				row[len(row)-1] = ""
			}
		}
		for _, count := range []int64{
			run.TotalOutputBytes(), run.TotalFixBytes().Down, run.TotalFixBytes().Up, int64(run.Ranks), run.Atoms,
		} {
			row = append(row, fmt.Sprint(count))
		}
		rows = append(rows,
			append(row, efficiency, run.Clock, inert(run.Machine), inert(strings.Join(run.Assumed, "; "))))
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// inert keeps a spreadsheet from taking text for a formula.
func inert(cell string) string {
	if strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
