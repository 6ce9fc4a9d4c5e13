package recording

import (
	"slices"
	"testing"
)

// copiesAt is some copies of 1 MB.
func copiesAt(count, gbPerS float64) Total { return Total{count, 1e6 * count, 1e6 * count / gbPerS} }

func TestWhichRanksAreSlow(t *testing.T) {
	fast := []Total{copiesAt(100, 10)}
	for name, c := range map[string]struct {
		loopSeconds float64
		ranks       [][]Total
		want        []int
	}{
		"one of two":                {1, [][]Total{fast, {copiesAt(100, 1)}}, []int{1}},
		"all but one":               {1, [][]Total{{copiesAt(100, 2)}, {copiesAt(100, 1)}, fast}, []int{1, 0}},
		"all alike":                 {1, [][]Total{{copiesAt(100, 0.1)}, {copiesAt(100, 0.1)}}, nil},
		"a little behind":           {0.1, [][]Total{fast, {copiesAt(100, 6)}}, nil},
		"behind, at a cost":         {0.1, [][]Total{fast, {copiesAt(100, 4)}}, []int{1}},
		"behind, at no cost":        {100, [][]Total{fast, {copiesAt(100, 4)}}, nil},
		"far behind, at no cost":    {100, [][]Total{fast, {copiesAt(100, 1)}}, []int{1}},
		"a few were interrupted":    {1, [][]Total{fast, {copiesAt(5, 0.1), copiesAt(95, 10)}}, nil},
		"a few took seconds":        {10, [][]Total{fast, {copiesAt(5, 0.001), copiesAt(95, 10)}}, []int{1}},
		"too few copies to be sure": {1, [][]Total{fast, {copiesAt(2, 0.1)}}, nil},
	} {
		var r Recording
		for k, bins := range c.ranks {
			rank := &Rank{Rank: k, Speeds: [2][]Total{Down: bins}}
			rank.Runs = []Run{{NS: 1e9 * c.loopSeconds, Copies: Totals{Down: rank.Large(Down)}}}
			r.Ranks = append(r.Ranks, rank)
		}
		var got []int
		for _, slow := range r.Links().Slow {
			got = append(got, slow.Rank.Rank)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the slow ranks are %v, not %v", name, got, c.want)
		}
	}
}

func TestNameRanks(t *testing.T) {
	if got := NameRanks([]int{0, 1, 2, 7, 9, 10}) + "; " + NameRanks([]int{3}); got != "ranks 0-2, 7, 9-10; rank 3" {
		t.Error(got)
	}
}
