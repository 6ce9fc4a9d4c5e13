package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

// target is a temperature that goes from one value to another over each run, or follows a variable.
type target struct {
	start *style.Number
	stop  float64
}

func readTarget(d *style.Definition) target {
	return target{d.Number("a temperature", d.NonNegative), d.NonNegative("a final temperature")}
}

func between(start, stop float64, s *style.Step) float64 {
	return start + float64(s.Progress()*(stop-start))
}

func (t target) now(s *style.Step) float64 {
	if t.start.Variable == "" {
		return between(t.start.Constant, t.stop, s)
	}
	temperature := t.start.Now(s)
	if temperature < 0 {
		s.Failf("%s gives a temperature of %g", t.start.Variable, temperature)
	}
	return temperature
}

// measure waits for a fix's thermometer.
func measure(s *style.Step, computes *style.Computes) style.Heat {
	heat := s.Heat(computes.Temp)()
	if !atom.Finite(heat.Kinetic[:]...) {
		s.Failf("the temperature is not finite (do atoms overlap, or is the timestep too long?)")
	}
	return heat
}

// scaleHeat multiplies the group's thermal velocities.
func scaleHeat(s *style.Step, heat style.Heat, factor md.Vec) {
	k := rescale{factor: factor}
	for axis, ignored := range heat.Ignored {
		k.offset[axis] = heat.Drift[axis] * (1 - factor[axis])
		if ignored {
			k.factor[axis] = 1
		}
	}
	if algebra.Mark(s, heat.Region) {
		rescaleWithin{factor}.run(s, s.Group, true)
	} else {
		k.run(s, s.Group)
	}
}

type rescaleWithin struct{ factor md.Vec }

//mdsync:kernel
func (k rescaleWithin) Atom(within peratom.Within, v *peratom.Velocity) {
	if !within {
		return
	}
	for a := range 3 {
		v[a] *= k.factor[a]
	}
}

// rescaler is a thermostat that only scales velocities. Its scalar is the energy that it has taken.
type rescaler struct {
	every
	target
	computes *style.Computes
	next     nextTemperature
	taken    float64
}

// nextTemperature returns the one to scale to.
type nextTemperature func(s *style.Step, present, wanted, freedom float64) float64

// newRescaler also has a restart keep any state that next has.
func newRescaler(
	d *style.Definition, interval int64, wanted target, next nextTemperature, state ...*float64,
) *rescaler {
	f := &rescaler{
		every: every{interval, md.EndOfStep}, target: wanted, computes: d.Computes(d.Group, false), next: next,
	}
	d.Saves(append([]*float64{&f.taken}, state...)...)
	return f
}

func (f *rescaler) Apply(_ md.Hook, s *style.Step) {
	heat := measure(s, f.computes)
	if heat.Freedom < 1 {
		return
	}
	present := heat.Temperature(s.Units)
	if present == 0 {
		s.Failf("the temperature is 0, so there is no motion to scale")
	}
	change := f.next(s, present, f.now(s), heat.Freedom) / present
	if !(change >= 0) {
		s.Failf("it would scale the temperature by %g: is its damping time shorter than the timestep?", change)
	}
	if change != 1 {
		f.taken += float64(heat.Energy() / 2 * (1 - change))
		scaleHeat(s, heat, alike(math.Sqrt(change)))
	}
}

func (f *rescaler) Results() (scalar, vector style.Series) {
	return style.Series{
		Length: 1, Extensive: true, Reservoir: true,
		Sample: func(*style.Step) style.Later { return style.Known(f.taken) },
	}, vector
}
