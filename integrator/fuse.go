package integrator

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// fusion says how a step's second half-kick is joined to other passes over the atoms.
type fusion struct {
	withForces   bool // the force pass does it
	withNextStep bool // the next step's first half-kick and its drift are done along with it
}

// fuse joins passes wherever nothing could tell. alone means that the loop kicks just one group. now and next are
// the hooks at which any fix acts in this step and the next. observed means that this step's atoms are read.
func fuse(alone bool, now, next md.Hook, observed bool) fusion {
	const (
		afterKick   = style.FinalIntegrate | md.EndOfStep | style.AfterOutput
		beforeLists = md.BeforeDrift | style.InitialIntegrate | style.OwnDrift | md.AfterDrift
	)
	return fusion{
		withForces:   alone && now&md.AfterForces == 0,
		withNextStep: alone && !observed && now&afterKick == 0 && next&beforeLists == 0,
	}
}

// FusedStep is Step with the devices' own kernels for the kicks and the drift.
// With nve alone and no output, all of a step is then one pass.
func FusedStep(r *Rank) {
	r.Fixes.Apply(md.BeforeDrift)
	for _, integrator := range r.integrators {
		if !r.fused.withNextStep {
			integrator.Apply(style.InitialIntegrate)
			r.kickDrift(integrator, 1, !integrator.Has(style.OwnDrift))
			integrator.Apply(style.OwnDrift)
		}
	}
	r.Fixes.Apply(md.AfterDrift)

	r.updateNeighbors()
	pass, kicks := device.Pass{Needs: r.needs()}, 1
	now, next := r.Fixes.Hooks()
	alone := len(r.integrators) == 1 && r.integrators[0].Group != 0
	r.fused = fuse(alone, now, next, pass.Needs != md.Needs{} || r.step == r.Last)
	if r.fused.withNextStep {
		kicks = 2
	}
	if r.fused.withForces {
		pass.KickDrift = device.KickDrift{Group: r.integrators[0].Group, Kicks: kicks, Drift: r.fused.withNextStep}
	}
	r.forces(pass)
	r.Fixes.Apply(md.AfterForces)

	for _, integrator := range r.integrators {
		if !r.fused.withForces {
			r.kickDrift(integrator, kicks, r.fused.withNextStep)
		}
		integrator.Apply(style.FinalIntegrate)
	}
	r.Fixes.Apply(md.EndOfStep)
}

func (r *Rank) kickDrift(integrator style.Integrator, kicks int, drift bool) {
	if integrator.Group == 0 {
		return
	}
	r.Fixes.AtomsMoved()
	r.Tracker.KickDrift(device.KickDrift{Group: integrator.Group, Kicks: kicks, Drift: drift})
}
