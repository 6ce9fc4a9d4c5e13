package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Curve has marks and a place in the legend if it has a name.
type Curve struct {
	Name   string
	Points [][2]float64
	Ranges [][2]float64 // if there are any, the least and the most y of each point's repeats
}

// look tells a curve from the others by its colour, its dashes and its marks. No colour is a Fill's.
type look struct{ Colour, Dashes, Shape string }

var looks = []look{
	{"#1c232b", "none", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"},
	{"#8c6d31", "8 4", "M-4-4h8v8h-8z"},
	{"#c2559a", "2 3", "M0-5l5 9h-10z"},
	{"#6a2c91", "10 3 2 3", "M0-5l5 5l-5 5l-5-5z"},
}

// trace is a line through points, on a square of 1000 that is stretched to fit.
type trace struct {
	look
	X, Width  float64
	Y, Height int
	Points    string
}

type mark struct {
	look
	X float64
	Y int
}

// Plot is some curves. An axis whose ends are both 0 is fitted to them.
type Plot struct {
	X, Y     Axis
	Curves   []Curve
	Headroom float64  // above and below the curves, on a linear axis
	Cursor   *float64 // an x at which to draw an upright line
}

// fitted spans one coordinate of the curves. An axis with a value that is not positive cannot be logarithmic.
func (p Plot) fitted(a Axis, coordinate int) Axis {
	var values []float64
	for _, curve := range p.Curves {
		for _, point := range curve.Points {
			values = append(values, point[coordinate])
		}
		for k := 0; coordinate == 1 && k < len(curve.Ranges); k++ {
			values = append(values, curve.Ranges[k][:]...)
		}
	}
	if a.Lo == 0 && a.Hi == 0 {
		a.Lo, a.Hi = slices.Min(values), slices.Max(values)
	}
	a.Logarithmic = a.Logarithmic && a.Lo > 0
	return a
}

// Plot draws curves that have at least one point between them.
func (f *Figure) Plot(p Plot) {
	const height, margin = 200, 1.15
	x, y := p.fitted(p.X, 0), p.fitted(p.Y, 1)
	if y.Logarithmic {
		y.Lo, y.Hi = y.Lo/margin, y.Hi*margin
	} else {
		y.Lo, y.Hi = y.Lo-p.Headroom, y.Hi+p.Headroom
	}
	f.curveLegend(p.Curves)
	f.Text(1, y.title(), Start)
	top := f.Height + 28
	down := func(value float64) int { return top + int(math.Round(height*(1-y.share(value)))) }
	for _, tick := range y.ticks() {
		at := down(tick.Value)
		f.Rules = append(f.Rules, Rule{Gutter, Right, at, at, gridColour})
		f.Labels = append(f.Labels, Label{X: Gutter - 2, Y: at + 4, Text: tick.Label, Anchor: End})
	}
	if p.Cursor != nil {
		f.Rules = append(f.Rules, Rule{x.across(*p.Cursor), x.across(*p.Cursor), top, top + height, axisColour})
	}
	for k, curve := range p.Curves {
		own := looks[k%len(looks)]
		var points []string
		for _, point := range curve.Points {
			points = append(points, fmt.Sprintf("%.1f,%.1f", 1000*x.share(point[0]), 1000*(1-y.share(point[1]))))
			if curve.Name != "" || len(curve.Points) == 1 {
				f.Marks = append(f.Marks, mark{own, x.across(point[0]), down(point[1])})
			}
		}
		for at, ends := range curve.Ranges {
			place := x.across(curve.Points[at][0])
			f.Rules = append(f.Rules, Rule{place, place, down(ends[0]), down(ends[1]), own.Colour})
		}
		f.Traces = append(f.Traces,
			trace{own, Gutter, Right - Gutter, top, height, strings.Join(slices.Compact(points), " ")})
	}
	f.Height = top + height
	f.Across(x)
}

func (f *Figure) curveLegend(curves []Curve) {
	const across, sample = 2, 9
	for k, curve := range curves {
		if curve.Name == "" {
			continue
		}
		own, x := looks[k%len(looks)], 1+99*float64(k%across)/across
		f.Traces = append(f.Traces, trace{own, x, sample, f.Height + 9, 1, "0,500 1000,500"})
		f.Marks = append(f.Marks, mark{own, x + sample/2.0, f.Height + 9})
		f.Text(x+sample+1.5, curve.Name, Start)
		if k%across == across-1 || k == len(curves)-1 {
			f.Height += 22
		}
	}
}
