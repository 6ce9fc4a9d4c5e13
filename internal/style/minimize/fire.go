package minimize

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
)

func init() { methods["fire"] = method{descend: fire, atRest: true} }

// Fire is min_modify's settings for that method.
type Fire struct {
	Delay                  int64   // the iterations downhill before the timestep grows
	Growth, Shrinkage      float64 // of the timestep
	Longest, Shortest      float64 // timesteps, over the first
	Mixing, MixingDecay    float64
	MostUphill             int64
	StepBack, InitialDelay bool
}

var defaultFire = Fire{
	Delay: 20, Growth: 1.1, Shrinkage: 0.5, Longest: 10, Shortest: 0.02, Mixing: 0.25, MixingDecay: 0.99,
	MostUphill: 2000, StepBack: true, InitialDelay: true,
}

// fire is damped dynamics.
// While the atoms go downhill it speeds up and steers them, and when they go uphill it stops them:
//
//	v ← (1 − α) v + α |v| f/|f|
func fire(d *descent) string {
	s, f := d.Step, d.Fire
	dt, mixing, lastUphill, uphill := s.Timestep, f.Mixing, s.Number, int64(0)
	perMass := 1 / s.Units.ToEnergy
	m := measureMotion(s)
	for d.Next() {
		k, fastest := fireKernel{keep: 1}, m.fastest
		if m.vf > 0 {
			k.keep, uphill = 1-mixing, 0
			if m.ff > 1e-20 {
				k.steer = mixing * math.Sqrt(m.vv/m.ff)
			}
			if s.Number-lastUphill > f.Delay {
				dt, mixing = min(dt*f.Growth, f.Longest*s.Timestep), mixing*f.MixingDecay
			}
		} else {
			lastUphill = s.Number
			if !f.InitialDelay || s.Number-s.FirstStep >= f.Delay {
				mixing = f.Mixing
				if dt*f.Shrinkage >= f.Shortest*s.Timestep {
					dt *= f.Shrinkage
				}
			}
			uphill++
			if f.MostUphill > 0 && uphill > f.MostUphill {
				return "max iterations with v.f negative"
			}
			stopKernel{dt / 2 * float64(peratom.Flag(f.StepBack))}.run(s, atom.AllGroup)
			d.Evaluate()
			d.Evaluated++
			fastest = dt * perMass * measureMotion(s).hardest
		}
		k.dt = dt
		if dt*fastest > d.Farthest {
			k.dt = d.Farthest / fastest
		}
		k.kick = k.dt * perMass
		k.run(s, atom.AllGroup)
		d.Previous = d.Final.Energy
		d.evaluate()
		m = measureMotion(s)
		if s.Number-lastUphill > f.Delay && d.settled() {
			return energySettled
		}
		if m.ff < d.ForceTolerance*d.ForceTolerance {
			return forceSettled
		}
		d.Write()
	}
	return ""
}

// motion is the dot products of v and f, and the largest component of v and of f/m.
type motion struct{ vf, vv, ff, fastest, hardest float64 }

func measureMotion(s *style.Step) motion {
	totals := s.Total(sumMotion{}.run(s, atom.AllGroup))()
	return motion{totals[0], totals[1], totals[2], totals[3], totals[4]}
}

type sumMotion struct{}

//mdsync:kernel
func (sumMotion) Atom(
	m peratom.Mass, v peratom.Velocity, f peratom.Force, vf, vv, ff *peratom.Sum, fastest, hardest *peratom.Max,
) {
	vf.Add(v[0]*f[0] + v[1]*f[1] + v[2]*f[2])
	vv.Add(v[0]*v[0] + v[1]*v[1] + v[2]*v[2])
	ff.Add(f[0]*f[0] + f[1]*f[1] + f[2]*f[2])
	speed, force := 0.0, 0.0
	for a := range 3 {
		if math.Abs(v[a]) > speed {
			speed = math.Abs(v[a])
		}
		if math.Abs(f[a]) > force {
			force = math.Abs(f[a])
		}
	}
	fastest.Add(speed)
	hardest.Add(force / m)
}

// stopKernel takes the atoms back for a time, and stops them.
type stopKernel struct{ back float64 }

//mdsync:kernel
func (k stopKernel) Atom(x *peratom.Position, v *peratom.Velocity) {
	for a := range 3 {
		x[a] -= k.back * v[a]
		v[a] = 0
	}
}

type fireKernel struct{ dt, kick, keep, steer float64 }

//mdsync:kernel
func (k fireKernel) Atom(m peratom.Mass, f peratom.Force, x *peratom.Position, v *peratom.Velocity) {
	for a := range 3 {
		v[a] = k.keep*(v[a]+k.kick/m*f[a]) + k.steer*f[a]
		x[a] += k.dt * v[a]
	}
}
