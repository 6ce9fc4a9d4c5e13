package random

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// The values are those that James gives to test a port, Comput. Phys. Commun. 60, 329 (1990).
func TestRANMARGivesThePublishedDraws(t *testing.T) {
	r := NewRANMAR(1802*30082 + 9373 + 1)
	for range 20000 - 1 {
		r.Uniform()
	}
	for _, want := range []float64{6533892, 14220222, 7275067, 6172232, 8354498, 10633180} {
		if got := r.Uniform() * 0x1p24; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestChiSquaredHasItsMeanAndVariance(t *testing.T) {
	const draws = 20000
	r := NewRANMAR(5)
	for _, n := range []float64{0, 1, 2, 7, 11, 12, 13, 956} {
		values := make([]float64, draws)
		for k := range values {
			values[k] = r.ChiSquared(int64(n))
		}
		mean, variance := stat.MeanVariance(values, nil)
		if math.Abs(mean-n) > 4*math.Sqrt(2*n/draws) || math.Abs(variance-2*n) > 4*math.Sqrt((8*n*n+48*n)/draws) {
			t.Errorf("%v squares have the mean %v and the variance %v", n, mean, variance)
		}
	}
}
