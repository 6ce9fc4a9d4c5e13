package fix

import "github.com/mdsync/mdsync/internal/style"

// At each step, T ← T + (dt/τ)(T₀ − T).
var _ = style.About{
	Name:      "temp/berendsen",
	Arguments: "Two temperatures and the damping time",
	Values:    "The energy taken",
}.RegisterFix(func(d *style.Definition) style.Fix {
	wanted, damping := readTarget(d), d.Positive("a damping time")
	return newRescaler(d, 1, wanted, func(s *style.Step, present, wanted, _ float64) float64 {
		return present + float64(s.Timestep/damping*(wanted-present))
	})
})
