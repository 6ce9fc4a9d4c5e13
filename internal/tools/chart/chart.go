// Package chart draws a report's curves. It stands apart, so that only the command carries the library's fonts.
package chart

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// strategyColours are none of the phases'.
var strategyColours = []color.RGBA{
	{0x1c, 0x23, 0x2b, 0xff}, {0x8c, 0x6d, 0x31, 0xff}, {0xcc, 0x79, 0xa7, 0xff}, {0x7b, 0x32, 0x94, 0xff},
}

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text, p.X.Label.Padding, p.Y.Label.Padding = x, y, 6, 6
	for _, style := range []*plottext.Style{
		&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle,
	} {
		style.Font.Variant, style.Font.Size = "Sans", 11
	}
	p.Y.Tick.Marker, p.Legend.Padding = plot.TickerFunc(roundTicks), 4
	return p
}

// roundTicks labels about five round values. The space after each leaves room for a wider font.
func roundTicks(lo, hi float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((hi-lo)/4)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (hi-lo)/step > 6 {
			step *= factor
		}
	}
	for k := math.Ceil(lo / step); k*step <= hi && len(ticks) < 10; k++ {
		ticks = append(ticks, plot.Tick{Value: k * step, Label: fmt.Sprintf("%.10g\u2003", k*step)})
	}
	return ticks
}

// SVG draws a chart.
func SVG(c report.Chart) string {
	const margin = 14 // for a browser whose font is wider
	p := newPlot(c.X, c.Y)
	for k, curve := range c.Curves {
		var points plotter.XYs
		for _, point := range curve.Points {
			points = append(points, plotter.XY{X: point[0], Y: point[1]})
		}
		line, marks, err := plotter.NewLinePoints(points)
		fault.Raise(err)
		line.Color = strategyColours[k]
		line.Width = 2
		marks.Color = strategyColours[k]
		marks.Shape = plotutil.Shape(k)
		p.Add(line)
		for at, ends := range curve.Ranges {
			x := points[at].X
			spread := fault.Must(plotter.NewLine(plotter.XYs{{X: x, Y: ends[0]}, {X: x, Y: ends[1]}}))
			spread.Color = strategyColours[k]
			p.Add(spread)
		}
		if curve.Name != "" {
			line.Width = 1.5
			p.Add(marks)
			p.Legend.Add(curve.Name+"\u2003", line, marks)
		}
	}
	p.Y.Min, p.Y.Max = p.Y.Min-c.Headroom, p.Y.Max+c.Headroom
	if c.Ticks != nil {
		var ticks plot.ConstantTicks
		for k, label := range c.Ticks {
			ticks = append(ticks, plot.Tick{Value: c.Curves[0].Points[k][0], Label: label})
		}
		p.X.Tick.Marker, p.Y.Min = ticks, 0
		p.X.Max += 0.3 * max(p.X.Max-p.X.Min, 1) // room for the legend
	}
	canvas := vgsvg.New(520, 290)
	p.Draw(draw.Crop(draw.New(canvas), margin/2, -2*margin, margin/2, -margin/2))
	var svg strings.Builder
	fault.Must(canvas.WriteTo(&svg))
	return svg.String()
}
