package pair

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/potential"
)

// spline is the cubic one through some points, with given slopes at its ends.
type spline struct{ x, y, slopes []float64 }

// newSpline finds the inner slopes that make the curvature continuous. That system has three diagonals.
func newSpline(x, y []float64, first, last float64) spline {
	end := len(x) - 1
	// Leaning: how far each still depends on the next.
	slopes, leaning := make([]float64, len(x)), make([]float64, len(x))
	slopes[0], slopes[end] = first, last
	for k := 1; k < end; k++ {
		left, right := 1/(x[k]-x[k-1]), 1/(x[k+1]-x[k])
		pivot := 2*(left+right) - left*leaning[k-1]
		leaning[k] = right / pivot
		slopes[k] = (3*((y[k]-y[k-1])*left*left+(y[k+1]-y[k])*right*right) - left*slopes[k-1]) / pivot
	}
	for k := end - 1; k > 0; k-- {
		slopes[k] -= leaning[k] * slopes[k+1]
	}
	return spline{x, y, slopes}
}

// row returns the cubic from one point to the next.
func (s spline) row(k int) potential.Row {
	width := s.x[k+1] - s.x[k]
	rise, left, right := s.y[k+1]-s.y[k], s.slopes[k]*width, s.slopes[k+1]*width
	return potential.Row{left + right - 2*rise, 3*rise - 2*left - right, left, s.y[k]}
}

// at goes on with the outermost cubics past the ends.
func (s spline) at(x float64) float64 {
	k, _ := slices.BinarySearch(s.x[1:len(s.x)-1], x)
	return potential.Cubic(s.row(k), (x-s.x[k])/(s.x[k+1]-s.x[k]))
}
