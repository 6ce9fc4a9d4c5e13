package pair

import (
	"maps"
	"math"
	"slices"
)

// mixRule derives an unlike pair's lengths and energies from the two like pairs'.
type mixRule struct {
	distance func(a, b float64) float64
	// volumes scales an energy by the like pairs' sizes over the mixed one.
	volumes bool
}

var mixRules = map[string]mixRule{
	"geometric":  {distance: func(a, b float64) float64 { return math.Sqrt(a * b) }},
	"arithmetic": {distance: func(a, b float64) float64 { return (a + b) / 2 }},
	"sixthpower": {
		distance: func(a, b float64) float64 { return math.Pow((math.Pow(a, 6)+math.Pow(b, 6))/2, 1.0/6) },
		volumes:  true,
	},
}

// MixRules lists their names.
func MixRules() []string { return slices.Sorted(maps.Keys(mixRules)) }

// mixWell mixes a depth and a size.
func mixWell(rule mixRule, a, b []float64) []float64 {
	depth, size := math.Sqrt(a[0]*b[0]), rule.distance(a[1], b[1])
	if rule.volumes && size > 0 {
		depth *= math.Pow(a[1]*b[1]/(size*size), 3)
	}
	return []float64{depth, size}
}

// mixStrength mixes a lone prefactor, which every rule does alike.
func mixStrength(_ mixRule, a, b []float64) []float64 { return []float64{math.Sqrt(a[0] * b[0])} }
