package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/random"
	"github.com/mdsync/mdsync/internal/style"
)

// Canonical sampling through velocity rescaling: Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007).
// With n degrees of freedom, c = exp(−dt/τ), a Gaussian R, and the sum S of n − 1 more squared,
//
//	T ← cT + (1 − c)(R² + S) T₀/n + 2R √(c (1 − c) T T₀/n)
//
// Every rank makes the same draws, which are those of LAMMPS.
var _ = style.About{
	Name:      "temp/csvr",
	Arguments: "Two temperatures, the damping time and the seed",
	Values:    "The energy taken",
}.RegisterFix(func(d *style.Definition) style.Fix {
	wanted, damping := readTarget(d), d.Positive("a damping time")
	draws := random.NewRANMAR(d.Int("a seed", 1, random.MaxSeed))
	return newRescaler(d, 1, wanted, func(s *style.Step, present, wanted, freedom float64) float64 {
		memory := math.Exp(-s.Timestep / damping)
		kept, noise := math.Sqrt(memory*present), (1-memory)*wanted/freedom
		along := kept + float64(draws.Gaussian()*math.Sqrt(noise))
		return float64(along*along) + float64(noise*draws.ChiSquared(int64(freedom-1)))
	}, draws.State()...)
})
