package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/device"
)

func TestShortListsKeepEveryEntryOrSaySo(t *testing.T) {
	random, scratch := rand.New(rand.NewPCG(1, 2)), &Narrower{}
	for _, family := range Available() {
		for k, set := range []Set{family.Mixed, family.Double} {
			for pages := 1; pages <= len(Short{}.Gaps)+2; pages++ {
				var entries []uint32
				for _, page := range random.Perm(device.MaxSlots >> PageBits)[:pages] {
					for _, within := range []int{0, random.IntN(1 << PageBits), 1<<PageBits - 1} {
						entries = append(entries,
							uint32(page<<PageBits+within)*[...]uint32{words[int32](), words[float64]()}[k])
					}
				}
				random.Shuffle(len(entries), func(a, b int) { entries[a], entries[b] = entries[b], entries[a] })
				short := Short{Entries: guarded(t, random, make([]uint16, len(entries)), Overrun)}
				widened := guarded(t, random, make([]uint32, len(entries)+Overrun), 0)
				fits := set.Narrow(scratch, entries, &short)
				if fits != (pages <= len(short.Gaps)) || *scratch != (Narrower{}) {
					t.Fatalf("%s, %d pages: fits is %v, or the scratch space is not clear", family.Name, pages, fits)
				}
				set.Widen(&short, widened)
				if fits && !slices.Equal(widened[:len(entries)], entries) {
					t.Fatalf("%s: %x came back as %x", family.Name, entries, widened)
				}
			}
		}
	}
}
