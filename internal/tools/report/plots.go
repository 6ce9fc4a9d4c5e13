package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

// Chart is some curves.
type Chart struct {
	X, Y   string // the axes' labels
	Curves []Curve
	// Ticks, if there are any, label each curve's points, and y then starts from 0.
	Ticks    []string
	Headroom float64 // above and below the curves
}

// Curve has marks and a place in the legend if it has a name.
type Curve struct {
	Name   string
	Points [][2]float64
	Ranges [][2]float64 // if there are any, the least and the most y of each point's repeats
}

// Painter turns a chart into SVG.
type Painter func(Chart) string

func (paint Painter) figure(c Chart, name, title, caption string) *figure {
	return &figure{Name: name, Title: title, Caption: caption, File: svgURL(paint(c))}
}

// energyPlot draws the total energy, or else the first energy or temperature that thermo has.
// It returns nil if there is none.
func (paint Painter) energyPlot(run *summary.Summary) *figure {
	for _, keyword := range []string{"etotal", "pe", "epair", "temp"} {
		var curve Curve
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
		caption := fmt.Sprintf("%s varies by %.2g%% of its size, and is the same under every strategy.",
			keyword, 100*(hi-lo)/size)
		return paint.figure(Chart{X: "step", Y: keyword, Curves: []Curve{curve}, Headroom: 0.1 * size},
			"energy", "Energy", caption)
	}
	return nil
}

// strategyChart has a curve for each strategy over the swept values, which at places.
func strategyChart(
	groups [][]*summary.Summary, y string, at func(k int) float64, value func(*summary.Summary) float64,
) Chart {
	key, _, _ := strings.Cut(sweepOf(groups[0][0]), "=")
	c := Chart{X: key, Y: qualified(y, groups[0][0])}
	for _, group := range groups {
		_, swept, _ := strings.Cut(sweepOf(group[0]), "=")
		c.Ticks = append(c.Ticks, swept)
	}
	for strategy, run := range groups[0] {
		curve := Curve{Name: run.Sync}
		for k, group := range groups {
			curve.Points = append(curve.Points, [2]float64{at(k), value(group[strategy])})
		}
		c.Curves = append(c.Curves, curve)
	}
	return c
}

func speedOf(s *summary.Summary) float64 { return s.FOM }

func (paint Painter) sweepPlot(groups [][]*summary.Summary) *figure {
	c, caption := strategyChart(groups, "Matom-steps/s", func(k int) float64 { return float64(k) }, speedOf), ""
	for _, group := range groups {
		for strategy, run := range group {
			if foms, curve := run.Comparison.FOMs, &c.Curves[strategy]; len(foms) > 1 {
				curve.Ranges = append(curve.Ranges, [2]float64{slices.Min(foms), slices.Max(foms)})
				caption = "Each upright line goes from the slowest run to the fastest."
			}
		}
	}
	return paint.figure(c, "sweep", "Speed across the sweep", caption)
}

func (paint Painter) scalingPlots(groups [][]*summary.Summary) []*figure {
	at := func(k int) float64 { return math.Log2(float64(groups[k][0].Ranks)) }
	speed := strategyChart(groups, "Matom-steps/s", at, speedOf)
	efficiency := strategyChart(groups, "efficiency, %", at, func(s *summary.Summary) float64 {
		return 100 * s.Comparison.Efficiency
	})
	return []*figure{
		paint.figure(speed, "scaling", "Speed across the sweep", ""),
		paint.figure(efficiency, "efficiency", "Efficiency",
			"Each strategy's speed for each rank, against its own at the first count."),
	}
}
