package gpu

import (
	"math/rand/v2"
	"testing"
)

// Each side holds a version of one array. Whatever the order of uses, a read must see
// the last write, and a copy must be asked for only if the reader has an older one.
func TestValidityCopiesExactlyWhatIsStale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const arrays = 3
	valid, versions, latest := Validity[uint32]{1<<arrays - 1, 1<<arrays - 1}, [2][arrays]int{}, [arrays]int{}
	for turn := 1; turn < 2000; turn++ {
		side, reads, writes := Side(random.IntN(2)), random.Uint32N(1<<arrays), random.Uint32N(1<<arrays)
		stale := valid.Acquire(side, reads, writes)
		for k := range arrays {
			read, copied := reads>>k&1 == 1, stale>>k&1 == 1
			if copied != (read && versions[side][k] != latest[k]) {
				t.Fatalf("turn %d, array %d: copied is %v, with the versions %v", turn, k, copied, versions)
			}
			if copied {
				versions[side][k] = versions[1-side][k]
			}
			if writes>>k&1 == 1 {
				versions[side][k], latest[k] = turn, turn
			}
		}
	}
}

func TestInvalidatedArrayIsValidNowhere(t *testing.T) {
	valid := Validity[uint32]{0b011, 0b110}
	valid.Invalidate(0b010)
	if valid != (Validity[uint32]{0b001, 0b100}) || valid.Computed() != 0b101 {
		t.Errorf("got %03b", valid)
	}
}
