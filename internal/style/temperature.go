package style

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Heat is a temperature compute's measurement.
type Heat struct {
	Kinetic md.Tensor // Σ m v⊗v of the thermal motion, as an energy
	Freedom float64   // degrees of it
	// The motion that is not thermal, which a thermostat must leave alone: whole axes, and a common velocity.
	Ignored [3]bool
	Drift   md.Vec
	Region  *atom.Region // if set, no motion outside it is thermal
	Group   uint32       // of the compute
}

// Energy returns twice the thermal kinetic energy, or 0 if there is no freedom to have any.
func (h Heat) Energy() float64 {
	if h.Freedom <= 0 {
		return 0
	}
	return h.Kinetic[0] + h.Kinetic[1] + h.Kinetic[2]
}

// Temperature returns 0 if there is no freedom.
func (h Heat) Temperature(units md.Units) float64 {
	if h.Freedom <= 0 {
		return 0
	}
	return h.Energy() / (h.Freedom * units.Boltzmann)
}

// Axes gives the two axes of each component of a tensor.
var Axes = [6][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}

// Scaled returns the heat after the thermal velocities are multiplied.
func (h Heat) Scaled(factor md.Vec) Heat {
	for k, axes := range Axes {
		h.Kinetic[k] *= factor[axes[0]] * factor[axes[1]]
	}
	return h
}

// A Thermometer is a compute that thermostats, pressures and thermo can use.
type Thermometer interface {
	Measure(*Step) func() Heat
}

// A RegionThermometer has a Region in its Heat.
type RegionThermometer interface{ MeasuresRegion() }

// A Barometer is a compute whose results are the pressure and its tensor.
type Barometer interface {
	UseThermometer(id string)
	// Diagonal is the tensor's xx, yy and zz, which cost less than all six.
	Diagonal() Series
}

func (s *Set) thermometer(id string) *entry {
	e := s.need(ComputeKind, id)
	if _, ok := e.Value.(Thermometer); !ok {
		fault.Raisef("%s does not compute a temperature", e.Name)
	}
	return e
}

func (s *Set) barometer(id string) Barometer {
	e := s.need(ComputeKind, id)
	barometer, ok := e.Value.(Barometer)
	if !ok {
		fault.Raisef("%s does not compute a pressure", e.Name)
	}
	return barometer
}

func (s *Set) useThermometer(barometer, thermometer string) {
	s.barometer(barometer).UseThermometer(thermometer)
	s.need(ComputeKind, barometer).stock = false
}

// CheckThermometer refuses an id that is not a temperature compute's.
func (s *Set) CheckThermometer(id string) { s.thermometer(id) }

// UseInPressure has thermo's pressure take its kinetic part from a temperature compute.
func (s *Set) UseInPressure(id string) {
	s.thermometer(id)
	s.useThermometer(ThermoPress, id)
}

// The computes behind thermo's keywords. An input may replace them.
const (
	ThermoTemp  = "thermo_temp"
	ThermoPress = "thermo_press"
	ThermoPE    = "thermo_pe"
)

// replaced reports whether one of thermo's computes has been removed, defined anew or given another thermometer.
func (s *Set) replaced(id string) bool {
	e := s.find(ComputeKind, id)
	return e == nil || !e.stock
}

// NeedThermometer is CheckThermometer for a Starter.
func (r *Resolver) NeedThermometer(id string) { r.set.thermometer(id) }

// NeedBias is NeedThermometer for a style that takes the Drift and the Ignored axes off each atom.
func (r *Resolver) NeedBias(id string) {
	e := r.set.thermometer(id)
	if _, confined := e.Value.(RegionThermometer); confined {
		fault.Raisef("the temperature of a region is not supported here, and %s gives one", e.Name)
	}
}

// Heat measures with a temperature compute.
func (s *Step) Heat(id string) func() Heat {
	e := s.set.thermometer(id)
	defer s.actAs(e).restore()
	return once(s, e, func() func() Heat { return e.Value.(Thermometer).Measure(s) })
}

// AssumeHeat has a temperature compute give a heat that follows from an earlier one, until anything changes.
func (s *Step) AssumeHeat(id string, heat Heat) {
	s.changed()
	s.samples[sample{of: s.set.thermometer(id)}] = func() Heat { return heat }
}

// Pressure looks up a pressure compute's scalar, or its value along each axis.
func (r *Resolver) Pressure(id string, byAxis bool) Series {
	barometer, e := r.set.barometer(id), r.set.need(ComputeKind, id)
	if !byAxis {
		return r.series(e, false)
	}
	r.ready(e)
	return r.owned(e, "diagonal", barometer.Diagonal())
}
