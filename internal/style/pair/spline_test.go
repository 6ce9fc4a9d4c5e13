package pair

import (
	"math"
	"testing"
)

func TestSplineThroughACubicIsThatCubic(t *testing.T) {
	cubic := func(x float64) float64 { return x*x*x - 2*x*x + 3 }
	x, y := []float64{-1, -0.7, 0.1, 0.2, 1.5, 3}, make([]float64, 6)
	for k := range x {
		y[k] = cubic(x[k])
	}
	s := newSpline(x, y, 7, 15)
	for at := -1.5; at < 3.5; at += 0.125 {
		if got := s.at(at); !(math.Abs(got-cubic(at)) < 1e-12) {
			t.Errorf("at %v it is %v, want %v", at, got, cubic(at))
		}
	}
}
