package peratom

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func sumInBin(values []float64) float64 {
	bins := make(BinSums, 2*BinSumWords)
	for _, value := range values {
		bins.Add(1, value)
	}
	return (&Kernel{Weighted: true}).foldBins(nil, bins)[1]
}

func TestBinSumsAreRightInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for exponent := -130; exponent <= 130; exponent++ {
		values, exact, size := make([]float64, 100), new(big.Float).SetPrec(1000), 0.0
		for k := range values {
			values[k] = math.Ldexp(random.NormFloat64(), exponent+random.IntN(12))
			exact, size = exact.Add(exact, big.NewFloat(values[k])), size+math.Abs(values[k])
		}
		got := sumInBin(values)
		random.Shuffle(len(values), func(a, b int) { values[a], values[b] = values[b], values[a] })
		if want, _ := exact.Float64(); !(math.Abs(got-want) <= 0x1p-52*size) || sumInBin(values) != got {
			t.Fatalf("near 2^%d the sum is %v, then %v, and should be %v", exponent, got, sumInBin(values), want)
		}
	}
}

func TestBinSumsOfWhatDoesNotFit(t *testing.T) {
	for _, value := range []float64{math.NaN(), math.Inf(-1), 1e45} {
		if got := sumInBin([]float64{1, value}); !math.IsNaN(got) {
			t.Errorf("1 + %v is %v", value, got)
		}
	}
	if got := sumInBin([]float64{0, 1e-300, -5e-324, 3}); got != 3 {
		t.Errorf("3 and next to nothing is %v", got)
	}
}
