package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/tools/figure"
)

// energyPlot draws the total energy, or else the first energy or temperature that thermo has.
// It returns nil if there is none.
func energyPlot(run *summary.Summary) *figure.Figure {
	for _, keyword := range []string{"etotal", "pe", "epair", "temp"} {
		var curve figure.Curve
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, row := range run.Thermo {
			if value, ok := row[keyword]; ok {
				curve.Points = append(curve.Points, [2]float64{row["step"], value})
				lo = min(lo, value)
				hi = max(hi, value)
			}
		}
		if curve.Points == nil {
			continue
		}
		// An axis that fitted the last digits would make a conserved energy look wild.
		size := max(math.Abs(lo), math.Abs(hi), 1e-300)
		f := &figure.Figure{Name: "energy", Title: "Energy", Caption: fmt.Sprintf(
			"Over the run, %s varies by %.2g%% of its size.", keyword, 100*(hi-lo)/size)}
		f.Plot(figure.Plot{
			X: figure.Axis{Label: "step"}, Y: figure.Axis{Label: keyword}, Curves: []figure.Curve{curve},
			Headroom: 0.1 * size,
		})
		return f
	}
	return nil
}

// sweptAxis has a tick for each case. It is logarithmic if the swept values are all positive numbers, and else even.
func sweptAxis(groups [][]*summary.Summary) figure.Axis {
	key, _, _ := strings.Cut(sweepOf(groups[0][0]), "=")
	even, logarithmic := figure.Axis{Label: key}, figure.Axis{Label: key, Logarithmic: true}
	for k, group := range groups {
		_, swept, _ := strings.Cut(sweepOf(group[0]), "=")
		even.Ticks = append(even.Ticks, figure.Tick{Value: float64(k), Label: swept})
		if value, err := textfile.Positive(strings.TrimSpace(swept)); err == nil {
			logarithmic.Ticks = append(logarithmic.Ticks, figure.Tick{Value: value, Label: figure.Short(value)})
		}
	}
	if len(logarithmic.Ticks) == len(groups) {
		return logarithmic
	}
	return even
}

// strategyPlot has a curve for each strategy over the swept values. ranges may be nil.
func strategyPlot(
	groups [][]*summary.Summary, y figure.Axis, value func(*summary.Summary) float64,
	ranges func(*summary.Summary) []float64,
) figure.Plot {
	y.Label = qualified(y.Label, groups[0][0])
	p := figure.Plot{X: sweptAxis(groups), Y: y}
	order := make([]int, len(groups))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.X.Ticks[a].Value, p.X.Ticks[b].Value) })
	for strategy, run := range groups[0] {
		curve := figure.Curve{Name: run.Sync}
		for _, k := range order {
			own := groups[k][strategy]
			curve.Points = append(curve.Points, [2]float64{p.X.Ticks[k].Value, value(own)})
			if ranges != nil {
				curve.Ranges = append(curve.Ranges, [2]float64{slices.Min(ranges(own)), slices.Max(ranges(own))})
			}
		}
		p.Curves = append(p.Curves, curve)
	}
	return p
}

func sweepPlot(groups [][]*summary.Summary) *figure.Figure {
	f := &figure.Figure{Name: "sweep", Title: "Speed across the sweep"}
	if len(groups[0][0].Comparison.FOMs) > 1 {
		f.Caption = "Each upright line goes from the slowest run to the fastest."
	}
	f.Plot(strategyPlot(groups, figure.Axis{Label: "Matom-steps/s", Logarithmic: true},
		func(s *summary.Summary) float64 { return s.FOM },
		func(s *summary.Summary) []float64 { return s.Comparison.FOMs }))
	return f
}

func scalingPlots(groups [][]*summary.Summary) []*figure.Figure {
	percent, best := func(s *summary.Summary) float64 { return 100 * s.Comparison.Efficiency }, 100.0
	for _, run := range slices.Concat(groups...) {
		best = max(best, percent(run))
	}
	f := &figure.Figure{
		Name: "efficiency", Title: "Efficiency",
		Caption: "Each strategy's speed for each rank, against its own at the first count.",
	}
	f.Plot(strategyPlot(groups, figure.Axis{Label: "efficiency, %", Hi: best}, percent, nil))
	return []*figure.Figure{sweepPlot(groups), f}
}
