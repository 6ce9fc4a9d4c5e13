package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/random"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

// Each atom feels friction and noise, with u uniform from −½ to ½:
//
//	f += −(m/τ) v + √(24 m kB T / (τ dt)) u
//
// u depends on the seed, the step and the atom's id alone, so not on ranks, threads or strategies.
var _ = style.About{
	Name:      "langevin",
	Arguments: "Two temperatures, the damping time, the seed; `scale`, `tally`, `zero`",
	Values:    "The energy taken, with `tally`",
}.RegisterFix(func(d *style.Definition) style.Fix {
	f := &langevin{every: every{1, style.PostForce}, target: readTarget(d), computes: d.Computes(0, false)}
	damping := d.Positive("a damping time")
	for t := range f.damping {
		f.damping[t] = damping
	}
	f.seed = uint64(d.Int("a seed", 1, math.MaxInt32))
	tally := false
	d.Options(map[string]func(){
		"scale": func() { t := d.Type(); f.damping[t] = damping * d.Positive("a ratio") },
		"tally": func() { tally = d.Yes() }, "zero": func() { f.zero = d.Yes() },
		"angmom": d.No, "omega": d.No, "gjf": d.No,
	})
	if tally {
		f.hooks, f.force, f.work = style.PostForce|md.EndOfStep, d.AddColumn("force", 3, nil),
			d.AddColumn("work", 1, nil)
		d.Saves(&f.timestep)
	}
	return f
})

type langevin struct {
	every
	target
	computes *style.Computes
	damping  peratom.Table
	seed     uint64
	zero     bool // take out the noise's mean

	friction, noise *peratom.Table
	force, work     *atom.Column // nil without tally
	taken           *peratom.Totals
	timestep        float64 // of the tally's last step, or 0 if there has been none
}

func (f *langevin) Start(s *style.Resolver) {
	f.friction, f.noise = &peratom.Table{}, &peratom.Table{}
	for t, mass := range s.Masses {
		f.friction[t] = mass * s.Units.ToEnergy / f.damping[t]
		f.noise[t] = math.Sqrt(24 * f.friction[t] * s.Units.Boltzmann / s.Timestep)
	}
}

func (f *langevin) Apply(hook md.Hook, s *style.Step) {
	goesOn := hook == style.Setup && f.tallyGoesOn(s)
	if goesOn { // taking its last step back and again gives the total
		addWork{timestep: -f.timestep}.run(s, s.Group, f.force, f.work)
		f.taken = addWork{timestep: f.timestep}.run(s, s.Group, f.force, f.work)
	}
	if hook != md.EndOfStep {
		f.push(s)
	}
	if f.work != nil && hook != md.AfterForces && !goesOn {
		f.timestep = s.Timestep
		f.taken = addWork{f.timestep, hook == style.Setup}.run(s, s.Group, f.force, f.work)
	}
}

// tallyGoesOn holds in the first run after a restart, and in one whose ramps began earlier. Any other starts from 0.
func (f *langevin) tallyGoesOn(s *style.Step) bool {
	return f.timestep != 0 && (f.taken == nil || s.Ramp[0] < s.FirstStep)
}

func (f *langevin) push(s *style.Step) {
	k := langevinKernel{
		stream: random.Mix(random.Mix(f.seed) + uint64(s.Number)), thermal: alike(1),
		warmth: math.Sqrt(f.now(s)) / (2 << bits), summed: f.zero,
	}
	k.biased = f.computes.Temp != ""
	var heat style.Heat
	if k.biased {
		heat = measure(s, f.computes)
		for axis, ignored := range heat.Ignored {
			k.drift[axis] = heat.Drift[axis]
			if ignored {
				k.thermal[axis] = 0
			}
		}
	}
	if f.work != nil {
		noteChange{}.run(s, s.Group, f.force)
	}
	noise := k.run(s, s.Group, f.friction, f.noise, algebra.Mark(s, heat.Region))
	if f.zero {
		sums := s.Total(noise)()
		if sums[3] == 0 {
			s.Failf("zero yes needs atoms in the group")
		}
		setForceKernel{force: md.Vec{-sums[0] / sums[3], -sums[1] / sums[3], -sums[2] / sums[3]}}.run(s, s.Group, false)
	}
	if f.work != nil {
		noteChange{after: true}.run(s, s.Group, f.force)
	}
}

func (f *langevin) Results() (scalar, vector style.Series) {
	scalar = style.LastTotals(&f.taken, 1)
	scalar.Reservoir = true
	return scalar, vector
}

// bits is each axis's share of one output.
const bits = 21

type langevinKernel struct {
	stream         uint64
	warmth         float64 // √T, over the range of a draw
	summed, biased bool
	drift, thermal md.Vec // if biased. thermal is 1 or 0
}

//mdsync:kernel
func (k langevinKernel) Atom(
	id peratom.ID, v peratom.Velocity, friction, noise peratom.ByType, within peratom.Within,
	f *peratom.Force, total *[4]peratom.Sum,
) {
	z := k.stream + uint64(id)*random.Golden
	z = (z ^ z>>30) * random.Scramble1
	z = (z ^ z>>27) * random.Scramble2
	z ^= z >> 31
	drag, size := friction, noise*k.warmth
	if !within {
		drag = 0
		size = 0
	}
	var kick md.Vec
	for a := range 3 {
		odd := int(z<<(a*bits))>>(63-bits) | 1 // as often below 0 as above, and within ±2^bits
		kick[a] = size * float64(odd)
	}
	if k.biased {
		for a := range 3 {
			kick[a] *= k.thermal[a]
			f[a] += kick[a] - k.thermal[a]*drag*(v[a]-k.drift[a])
		}
	} else {
		for a := range 3 {
			f[a] += kick[a] - drag*v[a]
		}
	}
	if k.summed {
		for a := range 3 {
			total[a].Add(kick[a])
		}
		total[3].Add(1)
	}
}

// noteChange runs before and after a change of the forces, and keeps the difference.
type noteChange struct{ after bool }

//mdsync:kernel
func (k noteChange) Atom(f peratom.Force, change *peratom.PerAtomState) {
	for a := range 3 {
		if k.after {
			change[a] = f[a] - change[a]
		} else {
			change[a] = f[a]
		}
	}
}

// addWork integrates f·v from the run's start by the trapezoid rule.
type addWork struct {
	timestep float64
	restart  bool
}

//mdsync:kernel
func (k addWork) Atom(v peratom.Velocity, force peratom.PerAtomState, work *peratom.PerAtomScalar, taken *peratom.Sum) {
	half := k.timestep / 2 * (force[0]*v[0] + force[1]*v[1] + force[2]*v[2])
	if k.restart {
		*work = -half
	}
	taken.Add(-(*work + half))
	*work += 2 * half
}
