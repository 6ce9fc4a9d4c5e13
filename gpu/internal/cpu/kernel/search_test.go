package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomSearch has coordinates in sixteenths, whose r² is exact with or without fusing.
func randomSearch(t *testing.T, random *rand.Rand) Search {
	const candidates = 300
	coordinates := func(n int) []float32 {
		values := make([]float32, n)
		for k := range values {
			values[k] = float32(random.IntN(32)) / 16
		}
		return guarded(t, random, values, 0)
	}
	s := Search{
		X: coordinates(candidates + Overrun), Y: coordinates(candidates + Overrun),
		Z: coordinates(candidates + Overrun), Reach2: 1 + 0x1p-9, Doubt: 0x1p-10,
	}
	for _, slot := range random.Perm(candidates + Overrun) {
		s.Slots = append(s.Slots, int32(slot))
	}
	for axis := range s.Cluster {
		s.Cluster[axis] = [Cluster]float32(coordinates(Cluster))
	}
	s.First, s.Runs = Cluster*random.Int32N(candidates/Cluster), make([]Run, 1+random.IntN(8))
	for k := range s.Runs {
		start := random.Int32N(candidates - 40)
		s.Runs[k] = Run{start, start + random.Int32N(41)}
	}
	s.Slots, s.Runs = guarded(t, random, s.Slots, 0), guarded(t, random, s.Runs, 1)
	return s
}

func TestSearchMatchesItsTwin(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, plain Set, _ bool, random *rand.Rand) {
		found := func(search func(*Search) int, s Search) ([]uint32, bool) {
			candidates := Overrun
			for _, run := range s.Runs {
				candidates += int(run.End - run.Start)
			}
			s.Found = guarded(t, random, make([]uint32, candidates), 0)
			count := search(&s)
			return s.Found[:count], s.Doubtful
		}
		doubts := 0
		for range 500 {
			s := randomSearch(t, random)
			got, doubtful := found(vector.Search, s)
			want, _ := found(plain.Search, s)
			if !slices.Equal(got, want) || doubtful {
				t.Fatalf("the assembly finds %x (in doubt: %v), and Go %x", got, doubtful, want)
			}
			nearer := s
			s.Doubt, nearer.Reach2 = 0x1p-8, s.Reach2-0x1p-8
			if sure, _ := found(plain.Search, nearer); !slices.Equal(sure, want) {
				doubts++
				for _, search := range []func(*Search) int{vector.Search, plain.Search} {
					if _, doubtful := found(search, s); !doubtful {
						t.Fatal("a pair at the edge of the reach raised no doubt")
					}
				}
			}
		}
		if doubts == 0 {
			t.Fatal("no pair was at the edge of the reach")
		}
	})
}

func randomEntries(n int, random *rand.Rand) []uint32 {
	entries := make([]uint32, n)
	for k := range entries {
		entries[k] = random.Uint32()
	}
	return entries
}

func TestSiftMatchesItsTwin(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, plain Set, _ bool, random *rand.Rand) {
		for n := Overrun; n <= Group*MaxGroups; n += Overrun {
			found := guarded(t, random, randomEntries(n, random), 0)
			heaps := func(sift func(*Sift)) [3][]uint32 {
				s := Sift{Found: found}
				for k := range s.Heaps {
					s.Heaps[k] = guarded(t, random, make([]uint32, n+Overrun), 0)
				}
				sift(&s)
				return s.Heaps
			}
			if got, want := heaps(vector.Sift), heaps(plain.Sift); !slices.EqualFunc(got[:], want[:], slices.Equal) {
				t.Fatalf("the assembly gives %x, and Go %x", got, want)
			}
		}
	})
}

func TestPackMatchesItsTwin(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, plain Set, _ bool, random *rand.Rand) {
		for groups := range MaxGroups + 1 {
			found := guarded(t, random, randomEntries(Group*groups, random), 0)
			packed := func(pack func(found, entries []uint32, masks []uint16)) ([]uint32, []uint16) {
				entries := guarded(t, random, slices.Repeat([]uint32{7}, Group*groups), 0)
				masks := guarded(t, random, slices.Repeat([]uint16{0x1248}, groups), 0)
				pack(found, entries, masks)
				return entries, masks
			}
			entries, masks := packed(vector.Pack)
			wantEntries, wantMasks := packed(plain.Pack)
			if !slices.Equal(entries, wantEntries) || !slices.Equal(masks, wantMasks) {
				t.Fatalf("the assembly gives %x and %x, and Go %x and %x", entries, masks, wantEntries, wantMasks)
			}
		}
	})
}
