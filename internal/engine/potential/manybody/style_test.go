package manybody

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// The vector kernels ignore a bond's direction unless UnevenPairs says that it matters.
func TestUnevenPairsKnowsEveryColumnThatMakesABondsDirectionMatter(t *testing.T) {
	const elements, fromTheOtherEnd = 2, 4 // the entry of centre 1 with neighbours 0 and 0
	for _, style := range Styles {
		columns, usual := strings.Fields(style.Columns), Entry{}
		for k, column := range columns {
			usual[column] = 1.2 - 0.02*float64(k)
		}
		for _, column := range columns {
			for _, factor := range []float64{1.1, 0.001} {
				entries := slices.Repeat([]Entry{usual}, elements*elements*elements)
				entries[fromTheOtherEnd] = maps.Clone(usual)
				entries[fromTheOtherEnd][column] *= factor
				if directionMatters(style.Terms(entries, elements)) && !style.UnevenPairs(entries, elements) {
					t.Errorf("%s: PairColumns lacks %s", style.Name, column)
				}
			}
		}
	}
}

func directionMatters(terms Terms) bool {
	centre := Centre{Element: 0, Elements: 2}
	for r := 0.3; r < 3; r += 0.01 {
		var found [2][2]float64
		for reversed := range int32(2) {
			bonds := []Bond{{Element: 1, Reversed: reversed, Unit: Vector{X: r}}}
			Place(centre, bonds)
			energy := terms.Energy(centre, bonds)
			found[reversed] = [2]float64{energy, bonds[0].Pull}
		}
		if found[0] != found[1] {
			return true
		}
	}
	return false
}
