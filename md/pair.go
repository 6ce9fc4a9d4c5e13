package md

// A PairFunction is a pair style of an outside program. An input uses it as it would morse:
//
//	pair_style NAME cutoff
//	pair_coeff I J coefficients... [cutoff]
//
// It is tabulated before the run, so its own speed hardly matters. A function that no table
// can hold, or whose force is not minus the slope of its energy, is refused.
type PairFunction struct {
	// Name must not be that of one of mdsync's own styles.
	Name string
	// Coefficients names the numbers that pair_coeff takes. They are not mixed, so each pair of types needs its own.
	Coefficients []string
	// At returns the energy and −dE/dr, for a distance above 0. Ranks may call it at the same time.
	At func(coefficients []float64, r float64) (energy, force float64)
}
