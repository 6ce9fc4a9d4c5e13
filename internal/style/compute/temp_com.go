package compute

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "temp/com", Values: "The temperature; the kinetic tensor"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		return tempCOM{temp{thermometer{d.ID}}}
	})

// tempCOM is the temperature about the centre of mass's velocity u: Σ m (v−u)⊗(v−u) = Σ m v⊗v − M u⊗u.
// In that form no sum waits for another.
type tempCOM struct{ temp }

func (c tempCOM) Measure(s *style.Step) func() style.Heat {
	whole, momentum, toEnergy := c.temp.Measure(s), perMass(s.Total(sumMomentum{}.run(s, s.Group))), s.Units.ToEnergy
	return func() style.Heat {
		heat, means := whole(), momentum()
		heat.Drift = md.Vec(means)
		for k, axes := range style.Axes {
			heat.Kinetic[k] -= float64(toEnergy * means[3] * means[axes[0]] * means[axes[1]])
			if k < 3 {
				heat.Kinetic[k] = max(heat.Kinetic[k], 0) // of rounding
			}
		}
		return heat
	}
}

type sumMomentum struct{}

//mdsync:kernel
func (sumMomentum) Atom(m peratom.Mass, v peratom.Velocity, momentum *[3]peratom.Sum, mass *peratom.Sum) {
	for a := range 3 {
		momentum[a].Add(m * v[a])
	}
	mass.Add(m)
}
