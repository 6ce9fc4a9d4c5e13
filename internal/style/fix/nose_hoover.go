package fix

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "nvt",
	Arguments: "`temp`, `tchain`, `tloop`, `drag`",
	Values:    "The energy taken; the chain's state",
}.RegisterFix(func(d *style.Definition) style.Fix { return newNoseHoover(d, true, false) })

var _ = style.About{
	Name:      "npt",
	Arguments: "Those of `nvt` and `nph`",
	Values:    "The energy taken; the chains' and the box's state",
}.RegisterFix(func(d *style.Definition) style.Fix { return newNoseHoover(d, true, true) })

var _ = style.About{
	Name: "nph",
	Arguments: "`iso`, `aniso`, `x`, `y`, `z`, `couple`, `pchain`, `ploop`, `drag`, `mtk`, `ptemp`, " +
		"`nreset`, `dilate`, `fixedpoint`",
	Values: "The energy taken; the box's and its chain's state",
}.RegisterFix(func(d *style.Definition) style.Fix { return newNoseHoover(d, false, true) })

// noseHoover integrates with a chain on the velocities, a piston on the box, or both. A step is symmetric:
//
//	piston's chain, chain, piston, kick, box, drift, box | forces | kick, piston, chain, piston's chain
type noseHoover struct {
	computes            *style.Computes
	start, stop, period float64 // without a chain, start is the piston's temperature
	drag                float64
	chain               chain
	piston              *piston

	heat    style.Heat // as last measured, times the scaling since
	kT      float64
	freedom float64 // at the step's start. As in LAMMPS, the target keeps it while atoms enter or leave a region
	pending md.Vec  // the part of that scaling that the atoms have yet to get
}

func newNoseHoover(d *style.Definition, thermostat, barostat bool) *noseHoover {
	const longest, mostLoops = 100, 1000
	f := &noseHoover{chain: chain{loops: 1}, pending: alike(1)}
	p := &piston{mtk: true, fixed: centre(d.Box()), chain: chain{loops: 1}}
	links, pistonLinks, pistonTemperature := int64(3), int64(3), 0.0
	options := p.options(d)
	maps.Copy(options, map[string]func(){
		"temp": func() {
			f.start = d.Positive("a temperature")
			f.stop = d.Positive("a final temperature")
			f.period = d.Positive("a damping time")
		},
		"tchain":     func() { links = d.Int("a length", 1, longest) },
		"pchain":     func() { pistonLinks = d.Int("a length", 0, longest) },
		"tloop":      func() { f.chain.loops = d.Int("a count", 1, mostLoops) },
		"ploop":      func() { p.chain.loops = d.Int("a count", 1, mostLoops) },
		"drag":       func() { f.drag = d.NonNegative("a drag") },
		"ptemp":      func() { pistonTemperature = d.Positive("a temperature") },
		"mtk":        func() { p.mtk = d.Yes() },
		"nreset":     func() { p.resetting = d.Int("an interval", 0, style.MaxInterval) },
		"dilate":     func() { d.OtherGroup(&p.dilated) },
		"fixedpoint": func() { p.fixed = md.Vec{d.Float("x"), d.Float("y"), d.Float("z")} },
		"flip":       func() { d.Yes() }, // only a tilted box flips
	})
	d.Options(options)
	p.count = float64(p.check(d))
	takes := map[bool]string{true: "needs", false: "does not take"}
	if thermostat != (f.period > 0) {
		fault.Raisef("%s %s temp", d.Style, takes[thermostat])
	} else if barostat != (p.count > 0) {
		fault.Raisef("%s %s iso, aniso, x, y or z", d.Style, takes[barostat])
	}

	if thermostat {
		f.chain.links = make([]link, links)
	} else {
		f.start, f.stop = pistonTemperature, pistonTemperature
	}
	if barostat {
		f.piston, p.chain.links, f.computes = p, make([]link, pistonLinks), d.Computes(atom.AllGroup, true)
	} else {
		f.computes = d.Computes(d.Group, false)
	}
	saved := slices.Concat(f.chain.saved(), p.chain.saved(),
		parts(&p.strain, &p.rate), corners(&p.reference), []*float64{&p.kT})
	if !thermostat {
		saved = append(saved, &f.start, &f.stop)
	}
	d.Saves(saved...)
	d.Integrates()
	return f
}

func (f *noseHoover) Start(s *style.Resolver) {
	if f.piston != nil {
		f.piston.start(s, f.computes)
	}
}

func (f *noseHoover) SetReferenceBox(box md.Box) {
	if f.piston != nil && f.piston.reference == (md.Box{}) {
		f.piston.reference = box
	}
}

func (f *noseHoover) Hooks(int64) md.Hook {
	if f.piston != nil {
		return style.Setup | style.InitialIntegrate | style.OwnDrift | style.FinalIntegrate
	}
	return style.Setup | style.InitialIntegrate | style.FinalIntegrate
}

func (f *noseHoover) Apply(hook md.Hook, s *style.Step) {
	switch hook {
	case style.Setup:
		f.setUp(s)
	case style.InitialIntegrate:
		f.initialIntegrate(s)
	case style.OwnDrift:
		f.piston.drift(s)
	default:
		f.finalIntegrate(s)
	}
}

func (f *noseHoover) setTarget(s *style.Step) {
	f.kT, f.freedom = s.Units.Boltzmann*between(f.start, f.stop, s), f.heat.Freedom
}

func (f *noseHoover) setUp(s *style.Step) {
	f.heat = measure(s, f.computes)
	if f.start == 0 {
		f.start = f.heat.Temperature(s.Units)
		if f.start < 1e-6 {
			s.Failf("the temperature is too near 0 to set the barostat's mass from: give ptemp")
		}
		f.stop = f.start
	}
	f.setTarget(s)
	f.chain.setMasses(f.heat.Freedom, f.kT, f.period)
	f.chain.setForces(f.kT)
	f.chain.drag = 1 - s.Timestep*f.drag/f.period/float64(f.chain.loops)
	if f.piston != nil {
		f.piston.setUp(s, f.kT, f.drag)
	}
}

func (f *noseHoover) initialIntegrate(s *style.Step) {
	p := f.piston
	if p != nil {
		p.warm(s, f.kT)
	}
	f.setTarget(s)
	f.thermostat(s)
	if p == nil {
		f.applyScaling(s)
		return
	}
	heat := f.measureScaled(s)
	p.setTarget(s)
	f.heat.Drift = heat.Drift
	if p.isotropic() { // as in LAMMPS, this heat misses what other fixes have done since the last step ended
		heat = f.heat
	}
	p.accelerate(s, heat)
	f.scale(p.slowing(s))
	f.applyScaling(s)
}

func (f *noseHoover) finalIntegrate(s *style.Step) {
	p := f.piston
	if p != nil {
		f.scale(p.slowing(s))
	}
	f.heat = f.measureScaled(s)
	if p != nil {
		p.accelerate(s, f.heat)
	}
	f.thermostat(s)
	f.applyScaling(s)
	if p == nil {
		return
	}
	p.warm(s, f.kT)
	if f.predictable(s) {
		s.AssumeHeat(f.computes.Temp, f.heat)
	}
}

// thermostat takes the chain through half a step.
func (f *noseHoover) thermostat(s *style.Step) {
	f.chain.setMasses(f.heat.Freedom, f.kT, f.period)
	factor := alike(f.chain.advance(s.Timestep, f.heat.Energy(), f.freedom, f.kT))
	f.heat = f.heat.Scaled(factor)
	f.scale(factor)
}

// scale multiplies the thermal velocities, but not yet: several scalings then take one pass over the atoms.
func (f *noseHoover) scale(factor md.Vec) { floats.Mul(f.pending[:], factor[:]) }

func (f *noseHoover) applyScaling(s *style.Step) {
	if f.pending != alike(1) {
		scaleHeat(s, f.heat, f.pending)
	}
	f.pending = alike(1)
}

// predictable reports whether the gauges see just the atoms that are scaled.
func (f *noseHoover) predictable(s *style.Step) bool {
	return s.Group == atom.AllGroup && !f.computes.Replaced
}

// measureScaled returns the heat as it will be once the scaling is settled, and has the barometer use that.
func (f *noseHoover) measureScaled(s *style.Step) style.Heat {
	if !f.predictable(s) {
		f.applyScaling(s)
	}
	heat := measure(s, f.computes).Scaled(f.pending)
	s.AssumeHeat(f.computes.Temp, heat)
	return heat
}

// state returns the energy of the chains and the piston, and then LAMMPS's vector: all coordinates, and all energies.
func (f *noseHoover) state(s *style.Step) style.Later {
	coordinates, energies := f.chain.state(f.freedom, f.kT)
	total := floats.Sum(energies)
	if f.piston != nil {
		more, moreEnergies, moreTotal := f.piston.state(s, f.kT)
		coordinates, energies, total = append(coordinates, more...), append(energies, moreEnergies...), total+moreTotal
	}
	return style.Known(slices.Concat([]float64{total}, coordinates, energies)...)
}

func (f *noseHoover) Results() (scalar, vector style.Series) {
	vector = style.Series{Sample: f.state}.Part(1, 4*len(f.chain.links))
	if p := f.piston; p != nil {
		vector.Length += 4 * (p.shown() + len(p.chain.links))
		if p.separate {
			vector.Length++
		}
	}
	return style.Series{Length: 1, Extensive: true, Reservoir: true, Sample: f.state}, vector
}
