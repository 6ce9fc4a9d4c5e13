package minimize

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// A style.Relaxer adds the box's coordinates to the atoms'. Here each has three, of which it may use fewer.

// boxForce returns their energy and the forces on them.
func (d *descent) boxForce() (energy float64, force []float64) {
	d.EachRelaxer(func(_ int, r style.Relaxer) {
		own, forces := r.Force()
		energy, force = energy+own, append(force, forces[:]...)
	})
	return energy, force
}

func (d *descent) boxFreedom() (count int64) {
	d.EachRelaxer(func(_ int, r style.Relaxer) { count += int64(r.Freedom()) })
	return count
}

// beginBoxLine returns the longest step that the box allows along a direction.
func (d *descent) beginBoxLine(direction []float64) (farthest float64) {
	farthest = math.Inf(1)
	d.EachRelaxer(func(k int, r style.Relaxer) {
		r.BeginLine(d.Step)
		farthest = min(farthest, r.Farthest()/floats.Norm(direction[3*k:][:3], math.Inf(1)))
	})
	return farthest
}

func (d *descent) moveBox(alpha float64, direction []float64) {
	d.EachRelaxer(func(k int, r style.Relaxer) {
		var by md.Vec
		floats.ScaleTo(by[:], alpha, direction[3*k:][:3])
		r.MoveBox(d.Step, by)
	})
}

// endBoxLine comes after a line search that has succeeded. It reports whether the forces were computed again.
func (d *descent) endBoxLine() (changed bool) {
	d.EachRelaxer(func(_ int, r style.Relaxer) { changed = r.EndLine(d.Step) || changed })
	if changed {
		d.Evaluate()
		d.Final.Energy = d.energy()
	}
	return changed
}
