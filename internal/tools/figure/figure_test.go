package figure

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func labels(a Axis) string {
	var all []string
	for _, tick := range a.ticks() {
		all = append(all, tick.Label)
	}
	return strings.Join(all, " ")
}

func TestTicksAreRound(t *testing.T) {
	for want, axis := range map[string]Axis{
		"0 20 40 60 80 100": {Hi: 100},
		"-0.2 0 0.2 0.4":    {Lo: -0.3, Hi: 0.5},
		"10 100 1000 10k":   {Lo: 8, Hi: 3e4, Logarithmic: true},
		"500k 1M 2M 5M":     {Lo: 4e5, Hi: 6e6, Logarithmic: true},
		"40 50 60 70":       {Lo: 36, Hi: 77, Logarithmic: true},
		"3":                 {Lo: 3, Hi: 3},
	} {
		if got := labels(axis); got != want {
			t.Errorf("%+v has the ticks %q, and not %q", axis, got, want)
		}
	}
}

func TestEqualFactorsAreEquallyFarApartOnALogarithmicAxis(t *testing.T) {
	var f Figure
	f.Plot(Plot{
		X: Axis{Logarithmic: true}, Y: Axis{Logarithmic: true},
		Curves: []Curve{{Name: "a", Points: [][2]float64{{1, 10}, {8, 100}, {64, 1000}}}},
	})
	m := f.Marks[1:]
	if math.Abs(m[0].X+m[2].X-2*m[1].X) > 1e-9 || m[0].Y+m[2].Y != 2*m[1].Y || m[2].Y >= m[0].Y || m[2].X <= m[0].X {
		t.Errorf("the marks are at %+v", m)
	}
}

func TestAnyPlotStaysInItsFrameAndKeepsTextAsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const name = `</text><script>&"`
		value := rapid.OneOf(rapid.Float64Range(-1e12, 1e12), rapid.Float64Range(1e-12, 1), rapid.Just(0.0))
		curve := Curve{Name: name}
		for range rapid.IntRange(1, 5).Draw(t, "points") {
			curve.Points = append(curve.Points, [2]float64{value.Draw(t, "x"), value.Draw(t, "y")})
		}
		f, axis := Figure{Name: "plot"}, Axis{Logarithmic: rapid.Bool().Draw(t, "logarithmic")}
		f.Plot(Plot{X: axis, Y: axis, Curves: []Curve{curve}})
		for _, m := range f.Marks {
			if !(m.X >= 0 && m.X <= 100 && m.Y >= 0 && m.Y <= f.Height) {
				t.Fatalf("a mark is at %v, %v", m.X, m.Y)
			}
		}
		var parsed struct {
			Texts []string `xml:"text"`
		}
		if err := xml.Unmarshal([]byte(f.SVG()), &parsed); err != nil || !slices.Contains(parsed.Texts, name) {
			t.Fatalf("%v in %s", err, f.SVG())
		}
	})
}
