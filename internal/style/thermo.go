package style

import (
	"maps"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
	"github.com/mdsync/mdsync/thermo"
)

// keyword makes one of thermo's keywords a value for styles and formulas.
func (r *Resolver) keyword(name string) Value {
	switch name {
	case thermo.Coupling:
		return Value{Sample: (*Step).coupling}
	case thermo.FixEnergy:
		return Value{Sample: (*Step).FixEnergy}
	}
	table := r.run.Thermo
	sums, names, err := table.Inputs(name)
	if err != nil {
		fault.Raisef("%.40q is not supported in a formula", name)
	}
	needs, sample := r.Values(names)
	return Value{Needs: needs.With(md.Needs{Sums: sums & atom.Tallied}), Sample: func(s *Step) func() float64 {
		later, values := s.Frame(sums), sample(s)
		return func() float64 {
			frame := later()
			frame.Values = values
			return table.Value(name, frame)
		}
	}}
}

// ThermoSettings fills in the computes that thermo must ask, since the input has replaced or modified its own.
func (s *Set) ThermoSettings(settings *thermo.Settings) {
	if settings.Temp != "" && !s.replaced(ThermoPress) { // a script's thermo_modify has done it already
		s.UseInPressure(settings.Temp)
	}
	if settings.Temp == "" && s.replaced(ThermoTemp) {
		settings.Temp = ThermoTemp
	}
	if settings.Temp != "" {
		s.thermometer(settings.Temp)
	}
	if s.replaced(ThermoPress) || s.replaced(ThermoTemp) {
		settings.Press = ThermoPress
	}
	if s.replaced(ThermoPE) {
		settings.PE = ThermoPE
	}
	settings.FixEnergy = s.any(func(e *entry) bool { return e.addsEnergy })
}

// Sink looks up what an observer reads from fixes, computes and variables, if it is an md.Sampler.
func (r *Resolver) Sink(observer md.Observer) output.Sink {
	sink := output.Sink{Observer: observer}
	sampler, samples := observer.(md.Sampler)
	if !samples {
		return sink
	}
	global, perAtom := sampler.Samples()
	for _, name := range global {
		r.run.Scene.Extensive[name] = r.Value(name).Extensive
	}
	needs, sample := r.Values(global)
	var evaluators []func(*Step)
	for _, name := range perAtom {
		more, evaluate := r.Column(name)
		evaluators, needs = append(evaluators, evaluate), needs.With(more)
	}
	sink.Sampling, sink.Sample = needs, func() {
		if len(global) > 0 {
			r.sampling(true, func() { maps.Copy(r.engine.Output.Next().Values, sample(r.Step)) })
		}
		for k, evaluate := range evaluators {
			evaluate(r.Step)
			r.engine.Tracker.FetchResult(perAtom[k], observer.Name(), r.engine.Output.Next().Batch)
		}
	}
	return sink
}
