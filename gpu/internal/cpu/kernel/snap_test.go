package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
)

func reals(values ...Complex) []float64 { return atom.View[float64](atom.Bytes(values)) }

func TestSNAPKernelsMatchTheirTwins(t *testing.T) {
	eachFamily(t, func(t *testing.T, vector, plain Family, random *rand.Rand) {
		for levels := range potential.MaxLevel + 1 {
			components := len(potential.Components(levels))
			element := potential.SNAPElement{Linear: make([]float64, components)}
			fill(element.Linear, random)
			if levels%4 == 2 {
				element.Quadratic = slices.Repeat([][]float64{element.Linear}, components)
			}
			snap := potential.NewSNAP(levels, []potential.SNAPElement{element})
			var start Batch
			start.Start(snap, 0)
			start.Table = start.Table[:snap.Size]
			for _, bond := range []*Complex{&start.A, &start.B, &start.C, &start.D} {
				fill(bond.Re[:], random)
				fill(bond.Im[:], random)
			}
			fill(start.Weight[:], random)
			twins := []func(SNAP, *Batch){
				func(k SNAP, b *Batch) { k.Spread(b) }, func(k SNAP, b *Batch) { k.Respond(b) },
			}
			for _, stage := range snap.Stages {
				twins = append(twins, func(k SNAP, b *Batch) { k.Stage(b, snap, stage) })
			}
			for k, twin := range twins {
				fill(reals(start.Table...), random)
				got, want, what := guardedStruct(t, start), start, fmt.Sprintf("2J = %d, kernel %d: ", levels, k)
				got.Table = guarded(t, random, start.Table, 0)
				got.G = got.Table[snap.Entries():]
				twin(vector.SNAP, got)
				twin(plain.SNAP, &want)
				near(t, what+"table", reals(got.Table...), reals(want.Table...), 1e-13)
				near(t, what+"sum", got.Sum[:], want.Sum[:], 1e-12)
				near(t, what+"derivatives", reals(got.ByA, got.ByB), reals(want.ByA, want.ByB), 1e-12)
			}
		}
	})
}
