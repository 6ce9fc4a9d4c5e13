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

// Need has energies or virials computed wherever the actor acts. Looking up a value does so too.
func (s *Step) Need(needs md.Needs) {
	if s.actor != nil {
		s.actor.needs = s.actor.needs.With(needs)
	}
}

// Value looks up c_ID, f_ID[k], v_name, a group function or one of thermo's keywords.
func (s *Step) Value(name string) (value Value) {
	switch {
	case strings.HasPrefix(name, "v_"):
		return s.Formula(name)
	case formula.IsCall(name):
		return s.groupFunction(name)
	case IsReference(name) && strings.Contains(name, "]["):
		e, k := s.set.cell(name)
		_, table := s.table(e)
		value = table.value(k)
	case IsReference(name):
		e, index := s.set.resolve(name)
		series := s.series(e, index != "")
		k, _ := e.span(index, false)
		value = series.value(k)
	default:
		value = s.Keyword(s, name)
	}
	s.Need(value.Needs)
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
		fault.Raisef("%s has no value before a run, if only of 0 steps", e.name)
	}
	if e.kind == ComputeKind && s.actor != nil && s.actor.starting {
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
		defer s.enter(s.enter(e))
		if e.kind == FixKind { // its own state may have changed
			return sample(s)
		}
		return once(s, part{e, kind}, func() Later { return sample(s) })
	}
	s.Need(series.Needs)
	return series
}

// Values looks up several names. It returns their needs, and how to sample them all by name.
func (s *Step) Values(names []string) (needs md.Needs, sample func(*Step) map[string]func() float64) {
	values := make([]Value, len(names))
	for k, name := range names {
		values[k] = s.Value(name)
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
func (s *Step) Formula(text string) Value {
	compiled := fault.Must(s.Scope.Compile(text))
	needs, sample := s.Values(compiled.Keywords)
	return Value{Needs: needs, Sample: func(s *Step) func() float64 {
		samples := sample(s)
		return func() float64 {
			return fault.Must(compiled.Eval(func(keyword string) float64 { return samples[keyword]() }))
		}
	}}
}

// Coupling is the energy that thermostats and barostats have taken.
func (s *Step) Coupling() Value {
	return s.sumOf(func(_ *entry, scalar Series) bool { return scalar.Reservoir })
}

// FixEnergy is what fixes add to the potential energy.
func (s *Step) FixEnergy() Value {
	return s.sumOf(func(e *entry, _ Series) bool { return e.addsEnergy })
}

// PotentialEnergy is what thermo calls pe, for all atoms together.
func (s *Step) PotentialEnergy() float64 {
	if s.set.Replaced(ThermoPE) {
		return s.Now(s.Value("c_" + ThermoPE))
	}
	return s.Frame(md.Potential)().Potential() + s.Now(s.FixEnergy())
}

// sumOf adds up the scalars of some fixes.
func (s *Step) sumOf(chosen func(*entry, Series) bool) Value {
	var scalars []Series
	for _, e := range s.set.entries {
		if reporter, ok := e.value.(Reporter); ok && e.kind == FixKind && (e.started || s.actor != nil) {
			if scalar, _ := reporter.Results(); chosen(e, scalar) {
				scalars = append(scalars, s.series(e, false))
			}
		}
	}
	return Value{Sample: func(s *Step) func() float64 {
		var samples []Later
		for _, series := range scalars {
			samples = append(samples, series.Sample(s))
		}
		return func() (sum float64) {
			for _, sample := range samples {
				sum += sample()[0]
			}
			return sum
		}
	}}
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
func (s *Step) IsColumn(name string) bool {
	if !IsReference(name) {
		return false
	}
	e, _ := s.set.resolve(name)
	_, perAtom := e.value.(PerAtom)
	return perAtom
}

// Column looks up one of a per-atom compute's, or a variable. evaluate writes it to the peratom.Result.
func (s *Step) Column(name string) (needs md.Needs, evaluate func(*Step)) {
	if strings.HasPrefix(name, "v_") {
		return s.atomVariable(name)
	}
	e, index := s.set.resolve(name)
	s.ready(e)
	column, _ := e.span(index, true)
	compute := e.value.(PerAtom)
	_, needs = compute.Columns()
	s.Need(needs)
	return needs, func(s *Step) {
		defer s.enter(s.enter(e))
		compute.Evaluate(s, column)
	}
}
