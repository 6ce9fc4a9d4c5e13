// Package integrator is the time loop: velocity Verlet, with the hooks at which fixes act.
//
//	v += ½ dt f/m    the first half-kick
//	x += dt v        the drift
//	f  = forces(x)
//	v += ½ dt f/m    the second half-kick
//
// Step has them one after another. A run takes FusedStep, which gives the same bits in fewer passes over the atoms.
//
// The package is here to be read. Its functions take internal types.
package integrator

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// Run integrates one rank's atoms with Step or FusedStep, and returns the step at which it stopped.
func Run(r *Rank, step func(*Rank)) int64 {
	r.setUp()
	for r.next() {
		step(r)
		r.write()
	}
	r.Output.Drain()
	if r.EndsInDouble && r.Halted != 0 && !r.Model.Double {
		r.repeatInDouble()
	}
	return r.step
}

// Step is one time step. An integrator is a fix such as nve or nvt: it names a group
// of atoms to move, and may add a thermostat or a barostat at its own three hooks.
func Step(r *Rank) {
	r.Fixes.Apply(md.BeforeDrift)
	for _, integrator := range r.integrators {
		integrator.Apply(style.InitialIntegrate)
		r.halfKick(integrator)
		r.drift(integrator)
	}
	r.Fixes.Apply(md.AfterDrift)

	r.updateNeighbors()
	r.forces(device.Pass{Needs: r.needs()})
	r.Fixes.Apply(md.AfterForces)

	for _, integrator := range r.integrators {
		r.halfKick(integrator)
		integrator.Apply(style.FinalIntegrate)
	}
	r.Fixes.Apply(md.EndOfStep)
}

type halfKickKernel struct{}

// Atom is for one atom. Its parameters declare what it reads and writes, and halfKick is ½ dt/m.
//
//mdsync:kernel
func (halfKickKernel) Atom(halfKick peratom.ByType, f peratom.Force, v *peratom.Velocity) {
	for a := range 3 {
		v[a] += halfKick * f[a]
	}
}

type driftKernel struct{ dt float64 }

//mdsync:kernel
func (k driftKernel) Atom(v peratom.Velocity, x *peratom.Position) {
	for a := range 3 {
		x[a] += k.dt * v[a]
	}
}

func (r *Rank) halfKick(integrator style.Integrator) {
	r.Fixes.OnDevice("half-kick", func(s *style.Resolver) {
		halfKickKernel{}.run(s.Step, integrator.Group, &r.halfKicks)
	})
}

// drift leaves the work to an integrator that has its own, such as a barostat, whose box moves too.
func (r *Rank) drift(integrator style.Integrator) {
	if integrator.Has(style.OwnDrift) {
		integrator.Apply(style.OwnDrift)
		return
	}
	r.Fixes.OnDevice("drift", func(s *style.Resolver) { driftKernel{s.Timestep}.run(s.Step, integrator.Group) })
}

// needs returns the energies and virials that output and the fixes will read at this step. No others are computed.
func (r *Rank) needs() md.Needs {
	needs := r.Output.Plan(r.step, r.step == r.Last).With(r.Fixes.Needs(false)).With(r.always)
	if r.step == r.Last {
		return needs.With(r.Late)
	}
	return needs
}

// forces first does the stages that some potentials have, such as EAM's densities, each with its exchange of ghosts.
// There is one zone of atoms, or with --overlap two: the interior is then computed while the ghosts travel.
func (r *Rank) forces(pass device.Pass) {
	for _, stage := range r.Model.ForceStages {
		for pass.Zone = range r.Exchange.Zones {
			r.Tracker.ForceStage(stage, pass)
		}
		r.Exchange.AfterStage(stage, pass)
	}
	for pass.Zone = range r.Exchange.Zones {
		r.Tracker.Forces(pass)
	}
}
