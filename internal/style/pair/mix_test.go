package pair

import (
	"math"
	"testing"
)

func TestMixRulesFollowTheirFormulas(t *testing.T) {
	for name, want := range map[string][2]float64{
		"geometric": {6, math.Sqrt(2)}, "arithmetic": {6, 1.5}, "sixthpower": {2 * 6 * 8 / 65.0, math.Pow(32.5, 1.0/6)},
	} {
		got := mixWell(mixRules[name], []float64{4, 1}, []float64{9, 2})
		if !(math.Abs(got[0]-want[0]) < 1e-14 && math.Abs(got[1]-want[1]) < 1e-14) {
			t.Errorf("%s: epsilon and sigma are %v, want %v", name, got, want)
		}
	}
}
