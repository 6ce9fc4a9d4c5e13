package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/tools/figure"
)

// stall is a comparison in which rank 1 holds up rank 0.
// Each variant's times are in order: three strategies, and no output.
func stall(walls ...[]float64) (runs []*summary.Summary) {
	foms := func(seconds []float64) (rates []float64) {
		for _, wall := range seconds {
			rates = append(rates, 1/wall)
		}
		return rates
	}
	quiet := walls[3]
	for k, name := range []string{"full", "selective", "reduce"} {
		runs = append(runs, &summary.Summary{
			Sync: name, Ranks: 2, TimedSteps: 10, FOM: 1 / walls[k][0], Seconds: summary.Seconds{Wall: walls[k][0]},
			PerRank: []summary.Rank{
				{
					Rank: 0, Seconds: summary.Seconds{Allreduce: 2},
					Placement: placement.Facts{Threads: 1, CPUs: placement.Set{0, 1}},
				},
				{
					Rank: 1, Seconds: summary.Seconds{Sync: 2},
					Placement: placement.Facts{Threads: 1, CPUs: placement.Set{0, 1}},
				},
			},
			Traffic: &summary.Traffic{Waits: int64(30 - 10*k)},
			Comparison: &summary.Comparison{
				FOMs: foms(walls[k]), SlowestCopiers: slices.Repeat([]int{1}, len(quiet)), QuietFOM: 1 / quiet[0],
				QuietFOMs: foms(quiet), QuietWall: quiet[0],
			},
		})
	}
	return runs
}

func TestVerdictSaysOnlyWhatTheRunsShow(t *testing.T) {
	plain := func() []*summary.Summary {
		return stall([]float64{3, 3.1}, []float64{2, 2.1}, []float64{0.5, 0.6}, []float64{1, 1.1})
	}
	crowded, wavering := plain(), plain()
	crowded[0].PerRank[0].Placement.Threads = 2
	wavering[0].Comparison.SlowestCopiers = []int{1, 0}
	uneven, both := plain(), plain()
	for _, runs := range [][]*summary.Summary{uneven, both} {
		runs[0].Atoms, runs[0].PerRank[0].Atoms, runs[0].PerRank[1].Atoms, runs[0].PerRank[1].Seconds.Comp =
			100, 10, 90, 1.5
	}
	uneven[0].PerRank[1].Seconds.Sync = 0.01
	for name, c := range map[string]struct {
		runs       []*summary.Summary
		want, deny string
	}{
		"a plain stall": {
			plain(),
			"rank 1's output copies took 2.000 s longer|loses 67%|selective wins back 50%|" +
				"reduce    is 6.00 times as fast|full 30, selective 20, reduce 10",
			"125%|uneven|all of",
		},
		"an uneven load": {
			uneven,
			"cannot tell whether one rank's|rank 1 has 1.80 times the mean number of atoms, " +
				"and computed 1.500 s longer",
			"rank 1's",
		},
		"both causes": {
			both, "rank 1's output copies took 2.000 s longer|also has the most atoms|The load is uneven", "no rank's",
		},
		"one repeat": {
			stall([]float64{3}, []float64{2}, []float64{1}, []float64{1}),
			"cannot tell a difference from noise|unknown", "wins back|±|took",
		},
		"a wide spread": {
			stall([]float64{3, 6}, []float64{2, 2}, []float64{1, 1}, []float64{1, 1}),
			"cannot tell what full loses|cannot tell whether one rank's", "wins back|full loses 6|nothing|no rank's",
		},
		"a noisy ideal": {
			stall([]float64{3, 3}, []float64{1.5, 1.5}, []float64{1, 1}, []float64{1.8, 6}),
			"cannot tell what full loses|selective is 2.00 times as fast as full", "nothing|wins back",
		},
		"a gain far from the ideal, within its noise": {
			stall([]float64{20, 20}, []float64{8, 12}, []float64{8, 8}, []float64{1, 6}),
			"selective is 2.50 times as fast as full, and these runs cannot tell|reduce    wins back 63%", "all of",
		},
		"a noisy cure": {
			stall([]float64{3, 3}, []float64{2, 4}, []float64{4, 4}, []float64{1, 1}),
			"selective is within the spread of full, so these runs cannot tell|reduce    is slower than full",
			"wins back",
		},
		"too few cores":         {crowded, "3 threads on 2 ranks share 2 CPUs", "wins back|took"},
		"another rank at times": {wavering, "cannot tell whether one rank's", "rank 1's"},
	} {
		text := Comparison(c.runs)
		for _, part := range strings.Split(c.want+"|"+c.deny, "|") {
			if strings.Contains(text, part) != slices.Contains(strings.Split(c.want, "|"), part) {
				t.Errorf("%s: wrong about %q:\n%s", name, part, text)
			}
		}
	}
}

func TestSpeedChartShowsTheSpreadAndNoRatioWithinIt(t *testing.T) {
	chart := string(SpeedBars(stall([]float64{2, 2}, []float64{1.25, 2.5}, []float64{1, 1}, []float64{1, 1})).SVG())
	for _, want := range []string{"(0.4 to 0.8; cannot tell)", "(1 to 1; 2.00×)"} {
		if !strings.Contains(chart, want) {
			t.Errorf("no %q in:\n%s", want, chart)
		}
	}
	if marks := strings.Count(chart, figure.Spread.Colour); marks != 1+4 || strings.Contains(chart, "1.60×") {
		t.Errorf("%d marks of the spread, want the legend's and one for each bar:\n%s", marks, chart)
	}
}
