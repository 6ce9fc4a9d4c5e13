package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/tools/figure"
)

// qualified says so if times are not measured ones.
func qualified(title string, s *summary.Summary) string {
	return title + strings.TrimPrefix(strategyLabel(s), s.Sync)
}

// SpeedBars has a bar for each strategy of a comparison, and one for the run with no output.
func SpeedBars(runs []*summary.Summary) *figure.Figure {
	var bars []figure.Bar
	first := runs[0]
	add := func(name string, fom float64, foms []float64, own summary.Timing) {
		bar, base := figure.Bar{Label: name, Parts: []figure.Part{{Fill: figure.Speed, Value: fom}}}, runTiming(first)
		against := fmt.Sprintf("%.2f×", fom/max(first.FOM, 1e-300))
		told := doubt(first) == "" && (own.SlowerThan(base) || base.SlowerThan(own))
		if !told && !first.Predicted() && bars != nil {
			against = "cannot tell"
		}
		if len(foms) > 1 {
			bar.Least, bar.Most = slices.Min(foms), slices.Max(foms)
			against = fmt.Sprintf("%s to %s; %s", speed(bar.Least), speed(bar.Most), against)
		}
		bar.Caption = fmt.Sprintf("%s Matom-steps/s (%s)", speed(fom), against)
		bars = append(bars, bar)
	}
	for _, run := range runs {
		add(run.Sync, run.FOM, run.Comparison.FOMs, runTiming(run))
	}
	add("no output", first.Comparison.QuietFOM, first.Comparison.QuietFOMs, quietTiming(first))
	f := &figure.Figure{Name: "speed", Title: "Speed"}
	keys := []figure.Key{{Fill: figure.Speed, Meaning: qualified("speed", first)}}
	if bars[0].Most > 0 {
		keys = append(keys, figure.Key{Fill: figure.Spread, Meaning: "slowest to fastest run"})
	}
	f.Legend(keys...)
	f.Bars(bars)
	return f
}

func bytesBars(runs []*summary.Summary) *figure.Figure {
	var bars []figure.Bar
	var fields []string
	for _, run := range runs {
		bars = append(bars, figure.Bar{Label: run.Sync, Caption: Bytes(run.TotalOutputBytes()), Parts: []figure.Part{
			{Fill: figure.Copy, Value: float64(run.TotalOutputBytes() - run.UnreadBytes)},
			{Fill: figure.Unread, Value: float64(run.UnreadBytes)},
		}})
	}
	for _, name := range slices.Sorted(maps.Keys(runs[0].OutputBytes)) {
		if bytes := runs[0].OutputBytes[name]; bytes > 0 {
			fields = append(fields, name+" "+Bytes(bytes))
		}
	}
	f := &figure.Figure{
		Name: "output", Title: "Bytes copied for output",
		Caption: fmt.Sprintf("Under %s: %s", runs[0].Sync, strings.Join(fields, " · ")),
	}
	f.Legend(figure.Key{Fill: figure.Copy, Meaning: "copied, and read"},
		figure.Key{Fill: figure.Unread, Meaning: "never read"})
	f.Bars(bars)
	return f
}

// fixBars returns nil if no fix or compute copied anything.
func fixBars(runs []*summary.Summary) *figure.Figure {
	if !slices.ContainsFunc(runs, func(run *summary.Summary) bool { return run.TotalFixBytes().Both() > 0 }) {
		return nil
	}
	var bars []figure.Bar
	var askers []string
	for _, run := range runs {
		bars = append(bars, figure.Bar{
			Label: run.Sync, Caption: bothWays(run.TotalFixBytes()),
			Parts: []figure.Part{{Fill: figure.Copy, Value: float64(run.TotalFixBytes().Both())}},
		})
	}
	for _, asker := range copiers(runs[0]) {
		askers = append(askers, asker+": "+bothWays(runs[0].FixBytes[asker]))
	}
	f := &figure.Figure{
		Name: "fixes", Title: "Bytes copied for fixes and computes",
		Caption: fmt.Sprintf("Under %s: %s", runs[0].Sync, strings.Join(askers, " · ")),
	}
	f.Bars(bars)
	return f
}
