package domain

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

func withRandomCuts(even Grid, random *rand.Rand) *Grid {
	for axis, slabs := range even.Shape {
		counts := make([]float64, 64)
		for range 1 + random.IntN(9) {
			counts[random.IntN(len(counts))] += float64(1 + random.IntN(50))
		}
		even.Cuts[axis] = even.EvenCuts(axis, counts)
		if len(slices.Compact(slices.Clone(even.Cuts[axis]))) != slabs+1 || !slices.IsSorted(even.Cuts[axis]) {
			panic("the cuts do not rise")
		}
	}
	return &even
}

// Slabs may be far thinner than the reach, and every cut may move anywhere.
func TestUnevenRanksAgreeOnWhoTalksToWhom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		shape := Cell{1 + random.IntN(12), 1 + random.IntN(3), 1 + random.IntN(2)}
		ranks, reach := shape[0]*shape[1]*shape[2], 0.1+3*random.Float64()*random.Float64()
		even := NewGrid(md.Box{Lo: md.Vec{-3, 0, 1}, Hi: md.Vec{17, 6, 3}},
			atom.Space{}, shape, make([]Seat, ranks), false)
		earlier, g := withRandomCuts(*even, random), withRandomCuts(*even, random)
		regions, inherits := map[[2]int]int{}, map[[2]int]bool{}
		for rank := range ranks {
			borders := g.Borders(rank, reach)
			for _, peer := range borders.Peers {
				regions[[2]int{rank, peer}]++
			}
			for _, owner := range g.newOwners(rank, earlier, reach) {
				inherits[[2]int{rank, owner}] = true
			}
		}
		for range 500 {
			var x, near md.Vec
			for axis, edge := range g.Box.Edges() {
				x[axis] = g.Box.Lo[axis] + edge*random.Float64()
				near[axis] = x[axis] + reach*(2*random.Float64()-1)
			}
			g.Space.Wrap(&g.Box, &near, &[3]int32{})
			own, old, other := g.Owner(x), earlier.Owner(x), g.Owner(near)
			there, back := regions[[2]int{own, other}], regions[[2]int{other, own}]
			if own != other && (there == 0 || there != back) {
				t.Fatalf("%v: ranks %d and %d have %d and %d regions for each other", g.Cuts, own, other, there, back)
			}
			if old != other && (!inherits[[2]int{old, other}] || !inherits[[2]int{other, old}]) {
				t.Fatalf("from %v to %v: rank %d cannot hand an atom to %d", earlier.Cuts, g.Cuts, old, other)
			}
		}
	}
}
