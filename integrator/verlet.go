// Package integrator is the time loop: velocity Verlet, with the hooks at which fixes act.
//
//	                 before drift
//	v += ½ dt f/m    open: kick
//	x += dt v              drift
//	                 after drift
//	f  = forces(x)
//	                 after forces
//	v += ½ dt f/m    close: kick
//	                 end of step
//
// It is here to be read. Its functions take internal types.
package integrator

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// Run integrates one rank's atoms, and returns the step at which it stopped.
func Run(r *Rank) (step int64) {
	step = r.First
	start(r)

	lists := schedule{Rank: r}
	for step < r.Last && r.Fixes.Halted() == 0 {
		step++
		r.begin(step)
		r.Fixes.Apply(md.BeforeDrift, style.Open, md.AfterDrift)
		lists.follow(step)
		forces(r, step)
		r.Fixes.Apply(md.AfterForces, style.Close, md.EndOfStep)
		r.Output.Write()
		r.Fixes.AfterOutput()
	}
	r.Output.Drain()
	if r.EndsInDouble && r.Fixes.Halted() != 0 && !r.Model.Double {
		refine(r)
	}
	return step
}

// refine repeats the forces in double precision, at a step that was not planned to be the last.
func refine(r *Rank) {
	r.Tracker.SetPrecision(true)
	r.Exchange.SendGhosts(md.X)
	forcePass(r, r.Fixes.PlanAgain())
	r.Fixes.Apply(md.AfterForces)
}

// start computes and writes the first step.
func start(r *Rank) {
	r.begin(r.First)
	if r.Resumed {
		r.Output.Plan(r.First, r.First == r.Last)
	} else {
		rebuild(r)
		forces(r, r.First)
		r.Fixes.Apply(style.Setup)
	}
	r.Output.Write()
	r.Output.Drain()
}

// follow sends the ghosts after the atoms, or if it is time builds the lists.
func (s *schedule) follow(step int64) {
	if s.due(step) {
		rebuild(s.Rank)
	} else {
		s.Exchange.SendGhosts(md.X)
	}
}

func rebuild(r *Rank) {
	r.Fixes.BeforeRebuild()
	r.Exchange.Redistribute()
	r.Device.BuildLists()
	r.Rebuilds, r.ListAge = r.Rebuilds+1, 0
}

// forces computes only the energies and virials that output and the fixes will read.
// The pass also does the integrator's next kicks and drift, as far as nothing comes between.
func forces(r *Rank, step int64) {
	last := step == r.Last
	forcePass(r, r.Fixes.Plan(r.Output.Plan(step, last), last))
}

func forcePass(r *Rank, pass device.Pass) {
	for _, stage := range r.Model.ForceStages {
		for pass.Zone = range r.Exchange.Zones {
			r.Device.ForceStage(stage, pass)
		}
		r.Exchange.Follow(stage, pass)
	}
	for pass.Zone = range r.Exchange.Zones {
		r.Device.Forces(pass)
	}
}
