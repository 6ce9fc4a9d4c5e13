package style

import (
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
)

// Value is one number that an input can name.
type Value struct {
	Needs     md.Needs
	Extensive bool
	// Sample is as in Series. What it returns may raise a fault.
	Sample func(*Step) func() float64
}

// A Resolver looks up what a style refers to, before a run. The energies
// and virials behind those values are then computed wherever the style acts.
type Resolver struct {
	*Step
	Context
	Limits     string // see device.Model.Limits
	StateWidth int    // the values in each atom's row of per-atom state
}

// Context is what the input's names mean in one run.
type Context struct {
	Names
	Scope   formula.Scope // the variables
	Algebra Algebra
	Late    md.Needs // what the input reads once the run has stopped
}

// Need has energies or virials computed wherever the style acts.
func (r *Resolver) Need(needs md.Needs) { r.need(needs) }

func (s *Step) need(needs md.Needs) {
	if s.actor != nil {
		s.actor.needs = s.actor.needs.With(needs)
	}
}

// Value looks up c_ID, f_ID[k], v_name, a call or one of thermo's keywords.
func (r *Resolver) Value(name string) (value Value) {
	switch {
	case strings.HasPrefix(name, "v_"):
		return r.Formula(name)
	case formula.IsCall(name):
		return r.call(name)
	case formula.IsReference(name) && strings.Contains(name, "]["):
		e, k := r.set.cell(name)
		_, table := r.table(e)
		value = table.value(k)
	case formula.IsReference(name):
		e, index := r.set.resolve(name)
		series := r.series(e, index != "")
		k, _ := e.span(index, false)
		value = series.value(k)
	default:
		value = r.keyword(name)
	}
	r.Need(value.Needs)
	return value
}

func (series Series) value(k int) Value {
	return Value{
		Needs:     series.Needs,
		Extensive: series.Extensive || series.Mixed != nil && series.Mixed[k],
		Sample: func(s *Step) func() float64 {
			values := series.Sample(s)
			return func() float64 { return values()[k] }
		},
	}
}

// ready starts a compute that another style refers to, since that tells what it needs.
func (s *Step) ready(e *entry) {
	if !e.started && s.actor == nil {
		fault.Raisef("%s has no value before a run, if only of 0 steps", e.Name)
	}
	if e.Kind == ComputeKind && s.actor != nil && s.actor.starting {
		s.set.start(e)
	}
}

func (s *Step) series(e *entry, indexed bool) Series {
	s.ready(e)
	return s.owned(e, indexed, e.series(indexed))
}

// owned makes a style the actor while it is sampled, and samples it once for all the values of one kind.
func (s *Step) owned(e *entry, kind any, series Series) Series {
	type part struct {
		*entry
		kind any
	}
	sample := series.Sample
	series.Sample = func(s *Step) Later {
		defer s.actAs(e).restore()
		if e.Kind == FixKind { // its own state may have changed
			return sample(s)
		}
		return once(s, part{e, kind}, func() Later { return sample(s) })
	}
	s.need(series.Needs)
	return series
}

// Values looks up several names. It returns their needs, and how to sample them all by name.
func (r *Resolver) Values(names []string) (needs md.Needs, sample func(*Step) map[string]func() float64) {
	values := make([]Value, len(names))
	for k, name := range names {
		values[k] = r.Value(name)
		needs = needs.With(values[k].Needs)
	}
	return needs, func(s *Step) map[string]func() float64 {
		samples := make(map[string]func() float64, len(names))
		for k, name := range names {
			samples[name] = values[k].Sample(s)
		}
		return samples
	}
}

// Formula compiles one, and looks up what it refers to.
func (r *Resolver) Formula(text string) Value {
	compiled := r.Scope.Compile(text)
	needs, sample := r.Values(compiled.Keywords)
	return Value{Needs: needs, Sample: func(s *Step) func() float64 {
		samples := sample(s)
		return func() float64 {
			return fault.Must(compiled.Eval(func(keyword string) float64 { return samples[keyword]() }))
		}
	}}
}

// coupling samples the energy that thermostats and barostats have taken.
func (s *Step) coupling() func() float64 {
	return s.sumOf(func(_ *entry, scalar Series) bool { return scalar.Reservoir })
}

// FixEnergy samples what fixes add to the potential energy.
func (s *Step) FixEnergy() func() float64 {
	return s.sumOf(func(e *entry, _ Series) bool { return e.addsEnergy })
}

// PotentialEnergy is what thermo calls pe, for all atoms together.
func (r *Resolver) PotentialEnergy() float64 {
	if r.set.replaced(ThermoPE) {
		return r.Now(r.Value("c_" + ThermoPE))
	}
	return r.Frame(md.Potential)().Potential() + r.Now(Value{Sample: (*Step).FixEnergy})
}

// sumOf adds up the scalars of some fixes.
func (s *Step) sumOf(chosen func(*entry, Series) bool) func() float64 {
	var samples []Later
	for _, e := range s.set.entries {
		if reporter, ok := e.Value.(Reporter); ok && e.Kind == FixKind && (e.started || s.actor != nil) {
			if scalar, _ := reporter.Results(); chosen(e, scalar) {
				samples = append(samples, s.series(e, false).Sample(s))
			}
		}
	}
	return func() (sum float64) {
		for _, sample := range samples {
			sum += sample()[0]
		}
		return sum
	}
}

// Now samples a value and waits for it.
func (s *Step) Now(value Value) (number float64) {
	sample := value.Sample(s)
	if err := fault.Try(func() { number = sample() }); err != nil {
		s.Failf("%w", err)
	}
	return number
}

// IsColumn reports whether a name refers to a per-atom compute.
func (r *Resolver) IsColumn(name string) bool {
	if !formula.IsReference(name) {
		return false
	}
	e, _ := r.set.resolve(name)
	_, perAtom := e.Value.(PerAtom)
	return perAtom
}

// Column looks up one of a per-atom compute's, or a variable. evaluate writes it to the peratom.Result.
func (r *Resolver) Column(name string) (needs md.Needs, evaluate func(*Step)) {
	if strings.HasPrefix(name, "v_") {
		return r.atomVariable(name)
	}
	e, index := r.set.resolve(name)
	r.ready(e)
	column, _ := e.span(index, true)
	compute := e.Value.(PerAtom)
	_, needs = compute.Columns()
	r.Need(needs)
	return needs, func(s *Step) {
		defer s.actAs(e).restore()
		compute.Evaluate(s, column)
	}
}
