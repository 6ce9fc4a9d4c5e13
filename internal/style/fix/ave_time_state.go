package fix

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/mdsync/mdsync/internal/text/outfile"
)

// signature tells this definition from others, whose averages must not go on in it.
func (f *aveTime) signature() float64 {
	return float64(crc32.ChecksumIEEE(fmt.Append(nil, f.spacing, f.repeats, f.period, f.window, f.names, f.latest)))
}

// save lists the signature, the next sample's step, the number of averages, and then the lists of values.
func (f *aveTime) save() []float64 {
	counts := []float64{f.signature(), float64(f.next), float64(f.averages)}
	return slices.Concat(counts, f.sums, f.totals, f.results, slices.Concat(f.history...))
}

func (f *aveTime) restore(saved []float64) bool {
	const counts, fixedLists = 3, 3
	n := len(f.names)
	if len(saved) < counts+fixedLists*n || (len(saved)-counts)%n != 0 || saved[0] != f.signature() {
		return false
	}
	lists := slices.Collect(slices.Chunk(slices.Clone(saved[counts:]), n))
	f.averaging = averaging{
		next: int64(saved[1]), averages: int(saved[2]), sums: lists[0], totals: lists[1], results: lists[2],
		history: lists[fixedLists:],
	}
	return true
}

// skipAverage is the outfile.Layout of the fix's file.
func (f *aveTime) skipAverage(first string, rest *outfile.Scanner) (step int64) {
	if _, err := fmt.Sscanf(first, "%d", &step); err != nil || step < 0 {
		return outfile.NoStep
	}
	rest.Skip(int64(f.rows))
	return step
}
