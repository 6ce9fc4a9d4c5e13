package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
)

func reals(values ...Complex) []float64 { return atom.View[float64](atom.Bytes(values)) }

func TestSNAPKernelsMatchTheirTwins(t *testing.T) {
	eachFamily(t, func(t *testing.T, vector, plain Family, random *rand.Rand) {
		for levels := range potential.MaxLevel + 1 {
			coefficients := make([]float64, 1+len(potential.Components(levels)))
			fill(coefficients, random)
			var start Batch
			start.Start(potential.NewSNAP(levels, [][]float64{coefficients}), 0)
			for _, bond := range []*Complex{&start.A, &start.B, &start.C, &start.D} {
				fill(bond.Re[:], random)
				fill(bond.Im[:], random)
			}
			fill(start.Weight[:], random)
			for k, twin := range [][2]func(*Batch){
				{vector.SNAP.Spread, plain.SNAP.Spread}, {vector.SNAP.Contract, plain.SNAP.Contract},
				{vector.SNAP.Respond, plain.SNAP.Respond},
			} {
				fill(reals(start.V[:]...), random)
				fill(reals(start.G[:]...), random)
				got, want, what := guardedStruct(t, start), start, fmt.Sprintf("2J = %d, kernel %d: ", levels, k)
				twin[0](got)
				twin[1](&want)
				near(t, what+"V", reals(got.V[:]...), reals(want.V[:]...), 1e-13)
				near(t, what+"G", reals(got.G[:]...), reals(want.G[:]...), 1e-13)
				near(t, what+"sum", got.Sum[:], want.Sum[:], 1e-12)
				near(t, what+"derivatives", reals(got.ByA, got.ByB), reals(want.ByA, want.ByB), 1e-12)
			}
		}
	})
}
