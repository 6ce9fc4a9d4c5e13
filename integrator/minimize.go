package integrator

import (
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/style/minimize"
	"github.com/mdsync/mdsync/md"
)

// Minimize lets a minimizer move the atoms in place of Verlet's steps. Each of its iterations counts as a step.
func Minimize(r *Rank, settings *minimize.Settings) (report minimize.Report) {
	loop := minimize.Loop{
		Next: r.next,
		Evaluate: func() {
			r.updateNeighbors()
			r.forces(device.Pass{Needs: r.needs()})
			r.Fixes.Apply(md.AfterForces)
		},
		Write: func() {
			r.Fixes.Apply(md.EndOfStep)
			r.write()
		},
	}
	r.always.Sums = md.Potential
	minimize.Prepare(r.Fixes, settings)
	r.setUp()
	report = minimize.Run(r.Fixes, settings, loop)
	if report.Reason != "" || r.Halted != 0 {
		r.Last, r.Output.Converged = r.step, true
		loop.Evaluate() // for what output needs of the force pass
		r.Output.Write()
	}
	r.Output.Drain()
	report.Iterations = r.step - r.First
	return report
}
