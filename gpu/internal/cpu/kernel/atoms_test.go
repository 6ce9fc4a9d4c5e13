package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

func TestShiftMatchesItsTwin(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, plain Set, double bool, random *rand.Rand) {
		s := Shift{Positions: shell(t, double, random), Lengths: Quad{1.5, -2, 3}}
		s.Quanta = [4]int32{7, -9, math.MaxInt32}
		for range 37 {
			s.Sources = append(s.Sources, random.Int32N(BlockAtoms))
		}
		s.Sources = guarded(t, random, s.Sources, 0)
		quadWords, ghosts := map[bool]int{false: 4, true: 8}[double], [2][]uint32{}
		for k, set := range []Set{vector, plain} {
			ghosts[k] = guarded(t, random, make([]uint32, quadWords*len(s.Sources)), 0)
			s.Ghosts = unsafe.Pointer(&ghosts[k][0])
			set.Shift(guardedStruct(t, s))
			for quad := range slices.Chunk(ghosts[k], quadWords) {
				clear(quad[quadWords*3/4:])
			}
		}
		if !slices.Equal(ghosts[0], ghosts[1]) || slices.Max(ghosts[1]) == 0 {
			t.Errorf("the assembly gives %v, and Go %v", ghosts[0], ghosts[1])
		}
	})
}

func TestMovedFindsEachAtomPastTheLimit(t *testing.T) {
	eachFamily(t, func(t *testing.T, vector, _ Family, random *rand.Rand) {
		for place := range 2 * Cluster {
			for last, want := range map[float64]bool{6: false, 6.001: true, math.NaN(): true} {
				d := Displacements{Now: make([]md.Vec, 2*Cluster), Then: make([]md.Vec, 2*Cluster), Limit2: 49}
				for i := range d.Now {
					d.Now[i], d.Then[i] = md.Vec{float64(i), 1, 1}, md.Vec{float64(i) - 2, 4, 7}
					slices.Reverse(d.Now[i][:1+i%3])
					slices.Reverse(d.Then[i][:1+i%3])
				}
				d.Now[place], d.Then[place] = md.Vec{2, 3, last}, md.Vec{}
				d.Now, d.Then = guarded(t, random, d.Now, 0), guarded(t, random, d.Then, 0)
				if vector.Moved(&d) != want || AnyMoved(&d) != want {
					t.Errorf("with %v for atom %d: the assembly says %v, and Go %v",
						last, place, vector.Moved(&d), AnyMoved(&d))
				}
			}
		}
	})
}

func TestProductsMatchTheirTwin(t *testing.T) {
	eachFamily(t, func(t *testing.T, vector, plain Family, random *rand.Rand) {
		v := guarded(t, random, make([]md.Vec, 9*Cluster), 0)
		fill(atom.View[float64](atom.Bytes(v)), random)
		var sums [2][6]float64
		for k, family := range []Family{vector, plain} {
			p := guardedStruct(t, Products{V: v})
			family.Products(p)
			for c, parts := range p.Sums {
				sums[k][c] = parts[0] + parts[1] + parts[2] + parts[3]
			}
		}
		near(t, "v⊗v", sums[0][:], sums[1][:], 1e-14)
	})
}
