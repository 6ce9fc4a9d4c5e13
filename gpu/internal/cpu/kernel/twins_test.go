package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// eachFamily gives a test each family of assembly routines, with their twins in Go.
func eachFamily(t *testing.T, test func(t *testing.T, vector, plain Family, random *rand.Rand)) {
	families := Available()
	if len(families) == 1 {
		t.Skip("this build has no assembly")
	}
	for _, family := range families[:len(families)-1] {
		t.Run(family.Name, func(t *testing.T) {
			test(t, family, families[len(families)-1], rand.New(rand.NewPCG(1, 2)))
		})
	}
}

func eachSet(t *testing.T, test func(t *testing.T, vector, plain Set, double bool, random *rand.Rand)) {
	eachFamily(t, func(t *testing.T, vector, plain Family, random *rand.Rand) {
		t.Run("mixed", func(t *testing.T) { test(t, vector.Mixed, plain.Mixed, false, random) })
		t.Run("double", func(t *testing.T) { test(t, vector.Double, plain.Double, true, random) })
	})
}

// near compares with a tolerance that is relative to the largest value.
func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	var largest float64
	for _, value := range want {
		largest = max(largest, math.Abs(value))
	}
	for k := range want {
		if !(math.Abs(got[k]-want[k]) <= tolerance*largest) {
			t.Fatalf("%s, value %d: the assembly gives %v and Go %v", what, k, got[k], want[k])
		}
	}
}

func fill(values []float64, random *rand.Rand) {
	for k := range values {
		values[k] = random.NormFloat64()
	}
}
