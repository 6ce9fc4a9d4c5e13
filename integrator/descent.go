package integrator

import (
	"github.com/mdsync/mdsync/internal/style/minimize"
	"github.com/mdsync/mdsync/md"
)

// Minimize lets a method move the atoms in place of Verlet's steps, and returns the step at which it stopped.
// descend reports whether the method itself chose to.
func Minimize(r *Rank, descend func(minimize.Loop) (converged bool)) (step int64) {
	d := &descent{schedule: schedule{Rank: r}, step: r.First}
	start(r)
	if descend(d) || r.Fixes.Halted() != 0 {
		r.Last, r.Output.Converged = d.step, true
		d.Evaluate() // for what output needs of the force pass
		r.Output.Write()
	}
	r.Output.Drain()
	return d.step
}

// descent is minimize.Loop. Each iteration is a step, however many forces it takes.
type descent struct {
	schedule
	step int64
}

func (d *descent) Next() bool {
	if d.step >= d.Last || d.Fixes.Halted() != 0 {
		return false
	}
	d.step++
	d.begin(d.step)
	return true
}

func (d *descent) Evaluate() {
	d.follow(d.step)
	forces(d.Rank, d.step)
	d.Fixes.Apply(md.AfterForces)
}

func (d *descent) Write() {
	d.Fixes.Apply(md.EndOfStep)
	d.Output.Write()
	d.Fixes.AfterOutput()
}
