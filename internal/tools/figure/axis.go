package figure

import (
	"fmt"
	"math"
	"slices"
)

// Axis maps values from Lo to Hi onto a length.
type Axis struct {
	Label       string
	Lo, Hi      float64
	Logarithmic bool
	Ticks       []Tick // round values, if there are none
}

// Tick is a labelled value.
type Tick struct {
	Value float64
	Label string
}

// mostTicks is as many as fit across a phone.
const mostTicks = 6

// share returns how far along the axis a value lies.
func (a Axis) share(value float64) float64 {
	switch {
	case a.Hi <= a.Lo:
		return 0.5
	case a.Logarithmic:
		return math.Log(value/a.Lo) / math.Log(a.Hi/a.Lo)
	}
	return (value - a.Lo) / (a.Hi - a.Lo)
}

func (a Axis) ticks() []Tick {
	ticks, values := a.Ticks, a.roundValues()
	if a.Logarithmic {
		values = a.logarithmicValues()
	}
	for k := 0; a.Ticks == nil && k < len(values); k++ {
		ticks = append(ticks, Tick{values[k], Short(values[k])})
	}
	var kept []Tick
	for run := range slices.Chunk(ticks, max((len(ticks)+mostTicks-1)/mostTicks, 1)) {
		kept = append(kept, run[0])
	}
	return kept
}

// roundValues are the multiples of 1, 2 or 5 times a power of ten.
func (a Axis) roundValues() (values []float64) {
	if a.Hi <= a.Lo {
		return []float64{a.Lo}
	}
	step := math.Pow(10, math.Floor(math.Log10((a.Hi-a.Lo)/mostTicks)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (a.Hi-a.Lo)/step >= mostTicks {
			step *= factor
		}
	}
	for k := math.Ceil(a.Lo / step); k*step <= a.Hi && len(values) < mostTicks; k++ {
		values = append(values, k*step+0) // adding 0 turns −0 into 0
	}
	return values
}

// logarithmicValues are powers of ten, with their doubles and halves if there is room.
func (a Axis) logarithmicValues() (values []float64) {
	factors := []float64{1, 2, 5}
	switch span := a.Hi / a.Lo; {
	case span < 5:
		return a.roundValues()
	case span >= 100:
		factors = factors[:1]
	}
	for power := math.Floor(math.Log10(a.Lo)); power <= math.Log10(a.Hi); power++ {
		for _, factor := range factors {
			if value := factor * math.Pow(10, power); value >= a.Lo && value <= a.Hi {
				values = append(values, value)
			}
		}
	}
	return values
}

// Short spells a number for an axis, with k, M or G for a large one.
func Short(value float64) string {
	for k, suffix := range []string{"G", "M", "k"} {
		if unit := math.Pow(1000, float64(3-k)); math.Abs(value) >= max(unit, 1e4) {
			return fmt.Sprintf("%.6g%s", value/unit, suffix)
		}
	}
	return fmt.Sprintf("%.6g", value)
}

const axisColour, gridColour = "#55606c", "#e4e8ec"

// Across draws an axis on the present line, from the gutter to the right edge.
func (f *Figure) Across(a Axis) {
	f.Rules = append(f.Rules, Rule{Gutter, Right, f.Height, f.Height, axisColour})
	f.Height += 4
	for _, tick := range a.ticks() {
		x, anchor := a.across(tick.Value), Middle
		if x > Right-4 {
			anchor = End
		}
		f.Rules = append(f.Rules, Rule{x, x, f.Height - 4, f.Height + 1, axisColour})
		f.Text(x, tick.Label, anchor)
	}
	f.Height += 18
	f.Text((Gutter+Right)/2, a.title(), Middle)
	f.Height += 24
}

func (a Axis) across(value float64) float64 { return Gutter + (Right-Gutter)*a.share(value) }

func (a Axis) title() string {
	if a.Logarithmic {
		return a.Label + ", on a logarithmic axis"
	}
	return a.Label
}
