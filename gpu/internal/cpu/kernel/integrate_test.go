package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

func randomVecs(n int, random *rand.Rand) []md.Vec {
	vecs := make([]md.Vec, n)
	fill(atom.View[float64](atom.Bytes(vecs)), random)
	return vecs
}

func integratesAlike(t *testing.T, kickDrift, twin func(*KickDrift), random *rand.Rand) {
	for _, n := range []int{0, Cluster, 3 * Cluster, BlockAtoms} {
		for mode := range 4 {
			x, v, f := randomVecs(n, random), randomVecs(n, random), randomVecs(n, random)
			after := func(kickDrift func(*KickDrift)) []md.Vec {
				l := &KickDrift{
					X: guarded(t, random, x, 0), V: guarded(t, random, v, 0), F: guarded(t, random, f, 0),
					HalfKick: 0.013, Timestep: 0.07, Kicks: 1 + mode%2, Drift: mode >= 2,
				}
				kickDrift(l)
				return slices.Concat(l.X, l.V, l.F)
			}
			if !slices.Equal(after(kickDrift), after(twin)) {
				t.Errorf("%d atoms, %d kicks, drift %v: the twins differ", n, 1+mode%2, mode >= 2)
			}
		}
	}
}

func TestKickDriftGivesItsTwinsBits(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, plain Set, _ bool, random *rand.Rand) {
		integratesAlike(t, vector.KickDrift, plain.KickDrift, random)
	})
}

// On arm64 this fails if Go may fuse a product in one of the two.
func TestKickDriftByTypeGivesThePlainOnesBits(t *testing.T) {
	types, masks := slices.Repeat([]int32{1}, BlockAtoms), slices.Repeat([]uint32{atom.AllGroup}, BlockAtoms)
	byType := func(l *KickDrift) { KickDriftByType(l, []float64{0, l.HalfKick}, types, masks, atom.AllGroup) }
	integratesAlike(t, byType, kickDriftPlain, rand.New(rand.NewPCG(1, 1)))
}

func TestPlaceGivesItsTwinsBits(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, plain Set, double bool, random *rand.Rand) {
		lane := 4
		if double {
			lane = 8
		}
		for _, n := range []int{0, 1, 2, 3, 5, 8, BlockAtoms - 1, BlockAtoms} {
			x := guarded(t, random, randomVecs(n, random), 0)
			packed := func(packPositions func(*PackPositions)) []byte {
				positions := atom.Bytes(guarded(t, random, make([]uint64, lane*n/2), 0))
				packPositions(&PackPositions{
					X: x, Positions: unsafe.Pointer(unsafe.SliceData(positions)),
					Origin: Quad{0.1, -0.2, 0.3}, PerQuantum: 1.7e9,
				}) // enough to wrap around
				for i := range n {
					clear(positions[(4*i+3)*lane:][:lane])
				}
				return positions
			}
			if !slices.Equal(packed(vector.PackPositions), packed(plain.PackPositions)) {
				t.Errorf("%d atoms: the assembly differs", n)
			}
		}
	})
}
