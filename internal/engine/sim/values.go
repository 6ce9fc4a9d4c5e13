package sim

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
	"github.com/mdsync/mdsync/thermo"
)

// ending is what a script can still read of its last run.
type ending struct {
	table     *thermo.Table
	step      *style.Step
	edits     int  // of the system, or −1 once the steps are renumbered
	resumable bool // it was no minimization
	restart   config.Restart
}

// newTable checks thermo's columns.
func (m *machine) newTable(stage *config.Stage) (table *thermo.Table, err error) {
	settings := stage.Thermo
	settings.FixEnergy = m.styles.AddsEnergy()
	settings.Columns, err = m.styles.Expand(settings.Columns, false)
	if err != nil {
		return nil, fmt.Errorf("thermo.columns: %w", err)
	}
	if settings.Temp != "" && !m.styles.Replaced(style.ThermoPress) { // a script's thermo_modify has done it already
		err = m.styles.UseInPressure(settings.Temp)
	}
	if settings.Temp == "" && m.styles.Replaced(style.ThermoTemp) {
		settings.Temp = style.ThermoTemp
	}
	if settings.Temp != "" && err == nil {
		err = m.styles.CheckThermometer(settings.Temp)
	}
	if err != nil {
		return nil, fmt.Errorf("thermo.temp: %w", err)
	}
	settings.ComputedPress = m.styles.Replaced(style.ThermoPress) || m.styles.Replaced(style.ThermoTemp)
	settings.ComputedPE = m.styles.Replaced(style.ThermoPE)
	return thermo.New(settings, stage.Scope, m.system.Units, m.system.TotalMass(), m)
}

// keyword makes one of thermo's keywords a value for styles and formulas.
func (m *machine) keyword(step *style.Step, name string) style.Value {
	switch name {
	case output.Coupling:
		return step.Coupling()
	case output.FixEnergy:
		return step.FixEnergy()
	}
	table := m.ended.table
	sums, names, err := table.Inputs(name)
	if err != nil {
		fault.Raisef("%.40q is not supported in a formula", name)
	}
	needs, sample := step.Values(names)
	return style.Value{
		Needs: needs.With(md.Needs{Sums: sums & atom.Tallied}),
		Sample: func(step *style.Step) func() float64 {
			later, values := step.Frame(sums), sample(step)
			return func() float64 {
				frame := later()
				frame.Values = values
				return table.Value(name, frame)
			}
		},
	}
}

// thermoSink serves the table, with what it reads from fixes and computes.
func thermoSink(table *thermo.Table, columns int, step *style.Step) output.Sink {
	sink := output.Sink{Observer: table, Ends: table.Needs(0), PerFrame: columns}
	for _, name := range table.Samples {
		table.Extensive[name] = step.Value(name).Extensive
	}
	needs, sample := step.Values(table.Samples)
	if table.Samples != nil {
		sink.Sampling, sink.Sample = needs, func() {
			step.Sampling(true, func() { step.Output.Next().Values = sample(step) })
		}
	}
	return sink
}

// sampleColumns has a dump's sink fetch the per-atom computes that it names.
func sampleColumns(sink *output.Sink, names []string, step *style.Step) {
	var evaluators []func(*style.Step)
	for _, name := range names {
		needs, evaluate := step.Column(name)
		evaluators, sink.Sampling = append(evaluators, evaluate), sink.Sampling.With(needs)
	}
	asker := sink.Name()
	sink.Sample = func() {
		for k, evaluate := range evaluators {
			evaluate(step)
			step.Tracker.FetchResult(names[k], asker, step.Output.Next().OutputBatch)
		}
	}
}

func (m *machine) Thermo(keyword string) (value float64, err error) {
	defer fault.Catch(&err)
	settings := config.DefaultSettings().Thermo
	plain := fault.Must(thermo.New(settings, formula.Scope{}, m.system.Units, 0, io.Discard))
	sums, samples, err := plain.Inputs(keyword)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%.40q is not supported in a formula", keyword)
	case keyword == "time":
		return m.time, nil
	case m.system.CountOnly && (keyword == "cpu" || keyword == "atoms" && m.system.Estimated):
		return math.NaN(), nil
	case m.system.Grid == nil:
		return 0, fmt.Errorf("%s %w", keyword, config.ErrNoBox)
	case keyword == "density":
		plain.TotalMass = m.system.TotalMass()
	case m.ended.step != nil && keyword == "cpu": // all ranks must take the same branch on it
		return m.world.ReduceOne(comm.Max, m.afterRun(keyword)), nil
	case m.ended.step != nil && (keyword == "elapsed" || strings.HasPrefix(keyword, "f_")):
		return m.afterRun(keyword), nil
	case sums != 0 || samples != nil || keyword == "etail":
		if m.ended.step == nil || m.ended.edits != m.system.Edits {
			return 0, fmt.Errorf("%s is not current: put a run, if only of 0 steps, before this line", keyword)
		}
		return m.afterRun(keyword), nil
	}
	return plain.Value(keyword, m.frame()), nil
}

// afterRun reads the device, which the last run has left as it was.
func (m *machine) afterRun(keyword string) float64 {
	value := m.ended.step.Value(keyword)
	if m.system.CountOnly {
		m.lateNeeds = m.lateNeeds.With(value.Needs)
		m.readsResults = m.readsResults || keyword != "cpu" && keyword != "elapsed"
		return math.NaN()
	}
	return m.ended.step.Now(value)
}
