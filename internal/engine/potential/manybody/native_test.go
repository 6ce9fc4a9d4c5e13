package manybody

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFastFunctionsMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		x := (2*random.Float64() - 1) * math.Exp2(9.5*random.Float64()*random.Float64())
		want := math.Exp(x)
		if got := fastExp(x); math.Abs(got-want) > 0x1p-50*want {
			t.Fatalf("exp(%v) = %v, want %v", x, got, want)
		}
		if got := fastLog(want); math.Abs(got-math.Log(want)) > 0x1p-51*max(1, math.Abs(x)) {
			t.Fatalf("log(%v) = %v, want %v", want, got, math.Log(want))
		}
	}
	if !math.IsNaN(fastExp(math.NaN())) || !math.IsNaN(fastLog(-1)) ||
		fastExp(-800) != 0 || !math.IsInf(fastExp(800), 1) || !math.IsInf(fastLog(0), -1) {
		t.Error("a value out of range is not the library's")
	}
}
