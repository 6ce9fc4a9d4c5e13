package potential

import "math"

// Tail is what lies past the cutoff, times the volume.
type Tail struct {
	Energy float64
	Virial float64 // for each diagonal component
}

// Tail returns the correction for the given atoms of each type.
// Each ordered pair of types adds 2π Na Nb times its integrals.
func (p Pair) Tail(counts []float64) (tail Tail) {
	for _, part := range p.Parts {
		for a, row := range part.Tails {
			for b, integrals := range row {
				pairs := 2 * math.Pi * counts[a] * counts[b]
				tail.Energy += float64(pairs * integrals.Energy)
				tail.Virial += float64(pairs * integrals.Virial)
			}
		}
	}
	return tail
}
