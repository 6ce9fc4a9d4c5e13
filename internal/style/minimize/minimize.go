// Package minimize moves the atoms to a local minimum of the energy, by LAMMPS's rules. Each method is one file.
// Their kernels always run on the device, so only sums cross.
package minimize

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// Settings are the commands minimize, min_style and min_modify.
type Settings struct {
	Method                          string
	EnergyTolerance, ForceTolerance float64
	Evaluations                     int64   // the most, for cg
	Farthest                        float64 // that an atom moves along an axis at a time
	Fire                            Fire
	PerAtom                         bool // energies are, as thermo prints them
}

// Defaults returns LAMMPS's.
func Defaults() Settings { return Settings{Method: "cg", Farthest: 0.1, Fire: defaultFire} }

// Loop is the part of a minimization that is like a run.
type Loop struct {
	// Next starts an iteration, unless there may be no more.
	Next func() bool
	// Evaluate computes the forces where the atoms now are.
	Evaluate func()
	// Write ends an iteration that is not the last.
	Write func()
}

type method struct {
	scratch  int  // values for each atom
	atRest   bool // it starts with no velocities
	movesBox bool
	// descend returns why it stopped, or "" if the loop ended it.
	descend func(*descent) string
}

var methods = map[string]method{}

// Methods lists the names.
func Methods() []string { return slices.Sorted(maps.Keys(methods)) }

// Scratch returns the values that a method keeps with each atom, after the styles' columns.
func (s *Settings) Scratch() int { return methods[s.Method].scratch }

// Check refuses a method that does not suit the run's fixes.
func (s *Settings) Check(step *style.Step) {
	step.EachRelaxer(func(int, style.Relaxer) {
		if !methods[s.Method].movesBox {
			fault.Raisef("min_style %s cannot change the box, as fix box/relax asks: use cg", s.Method)
		}
	})
}

// descent is one minimization.
type descent struct {
	*style.Resolver
	*Settings
	Loop
	Report
	scale float64 // of the energies
}

// Prepare comes before the first forces.
func Prepare(styles *style.Set, settings *Settings) {
	if methods[settings.Method].atRest {
		styles.OnDevice(name, func(r *style.Resolver) { stopKernel{}.run(r.Step, atom.AllGroup) })
	}
}

const name = "minimize"

// Run comes after the first forces.
func Run(styles *style.Set, settings *Settings, loop Loop) (report Report) {
	d := &descent{Settings: settings, Loop: loop, scale: 1}
	styles.OnDevice(name, func(r *style.Resolver) {
		d.Resolver = r
		if settings.PerAtom {
			d.scale = 1 / float64(r.Atoms)
		}
		d.Final = d.measure()
		d.Initial, d.Previous = d.Final, d.Final.Energy
		d.Reason = methods[settings.Method].descend(d)
		d.Final = d.measure()
	})
	return d.Report
}

func (d *descent) energy() float64 {
	energy, _ := d.boxForce()
	energy += d.PotentialEnergy()
	if !atom.Finite(energy) {
		d.Failf("the energy is not finite (do atoms overlap?)%s", d.Limits)
	}
	return float64(energy * d.scale)
}

func (d *descent) measure() State {
	frame := d.Frame(md.ForceNorm | md.ForceMax)()
	_, box := d.boxForce()
	return State{
		d.energy(), math.Hypot(frame.ForceNorm(), floats.Norm(box, 2)),
		max(frame.ForceMax(), floats.Norm(box, math.Inf(1))),
	}
}

// evaluate finds the energy and the forces after a move.
func (d *descent) evaluate() {
	d.Evaluate()
	d.Evaluated++
	d.Final.Energy = d.energy()
}

// settled reports whether the last iteration changed the energy by less than the tolerance.
func (d *descent) settled() bool {
	const least = 1e-8
	now, before := d.Final.Energy, d.Previous
	return math.Abs(now-before) < d.EnergyTolerance*0.5*(math.Abs(now)+math.Abs(before)+least)
}

const (
	energySettled = "energy tolerance"
	forceSettled  = "force tolerance"
)
