package minimize

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
)

func init() { methods["cg"] = method{scratch: 6, movesBox: true, descend: conjugateGradients} }

// gradients is Polak and Ribière's method. With g the force where the last line began, the next direction is
//
//	h ← f + β h,  β = max(0, f·(f − g) / g·g)
type gradients struct {
	*descent
	g, h       *atom.Column
	boxG, boxH []float64 // the same for the box
	at         float64   // how far along the line the atoms are
	// The dot products of the last evaluation.
	ff, fg, fh float64
}

func conjugateGradients(d *descent) string {
	end := d.StateWidth
	c := &gradients{descent: d, g: &atom.Column{Offset: end - 6}, h: &atom.Column{Offset: end - 3}}
	_, box := d.boxForce()
	c.boxH = make([]float64, len(box))
	gg, longest := c.turn(0)
	for d.Next() {
		d.Previous = d.Final.Energy
		if failure := c.search(longest); failure != "" {
			return failure
		}
		if d.endBoxLine() {
			c.project()
		}
		switch {
		case d.Evaluated >= d.Evaluations:
			return "max force evaluations"
		case d.settled():
			return energySettled
		case c.ff < d.ForceTolerance*d.ForceTolerance:
			return forceSettled
		}
		beta := max(0, (c.ff-c.fg)/gg)
		directions := 3*d.Atoms + d.boxFreedom() // no more than these can be conjugate
		if (d.Number-d.FirstStep+1)%directions == 0 {
			beta = 0
		}
		gg, longest = c.turn(beta)
		if c.fh <= 0 {
			gg, longest = c.turn(0)
		}
		d.Write()
	}
	return ""
}

// turn sets the next direction, and returns g·g and the direction's longest component.
func (c *gradients) turn(beta float64) (gg, longest float64) {
	totals := c.Total(directionKernel{beta}.run(c.Step, atom.AllGroup, c.g, c.h))()
	_, c.boxG = c.boxForce()
	floats.AddScaledTo(c.boxH, c.boxG, beta, c.boxH)
	c.at, c.fh = 0, totals[1]+floats.Dot(c.boxG, c.boxH)
	return totals[0] + floats.Dot(c.boxG, c.boxG), totals[2]
}

func (c *gradients) moveTo(alpha float64) {
	if len(c.boxH) > 0 { // the box takes the atoms along from where the line began
		lineStepKernel{-c.at}.run(c.Step, atom.AllGroup, c.h)
		c.moveBox(alpha, c.boxH)
		c.at = 0
	}
	lineStepKernel{alpha - c.at}.run(c.Step, atom.AllGroup, c.h)
	c.at = alpha
	c.evaluate()
	c.project()
}

func (c *gradients) project() {
	dots := c.Total(sumProjections{}.run(c.Step, atom.AllGroup, c.g, c.h))()
	_, box := c.boxForce()
	c.ff, c.fg, c.fh = dots[0]+floats.Dot(box, box), dots[1]+floats.Dot(box, c.boxG), dots[2]+floats.Dot(box, c.boxH)
}

// search halves the step until the energy falls by enough. Where the energy looks
// like a parabola, it first tries the step at which the secant of f·h is zero.
func (c *gradients) search(longest float64) (failure string) {
	const enough, parabolic, noise, flat = 0.4, 0.1, 1e-8, 1e-28
	type point struct{ alpha, energy, slope float64 }
	here := func() point { return point{c.at, c.Final.Energy, float64(c.fh * c.scale)} }
	start := here()
	if !(start.slope > 0) {
		return "search direction is not downhill"
	}
	farthest, before := min(1, c.Farthest/longest, c.beginBoxLine(c.boxH)), start
	for c.Alpha = farthest; ; {
		c.moveTo(c.Alpha)
		now := here()
		stride, change := now.alpha-before.alpha, now.slope-before.slope
		if math.Abs(now.slope) < flat || math.Abs(change) < flat {
			c.moveTo(0)
			return "quadratic factors are zero"
		}
		misfit := math.Abs(1 - (float64(0.5*stride*(now.slope+before.slope))+now.energy)/before.energy)
		if zero := now.alpha - stride*now.slope/change; misfit <= parabolic && zero > 0 && zero < farthest {
			c.moveTo(zero)
			if c.Final.Energy-start.energy < noise {
				return ""
			}
		}
		wanted := -enough * now.alpha * start.slope
		if c.Final.Energy-start.energy <= wanted {
			return ""
		}
		before = point{now.alpha, c.Final.Energy, now.slope}
		c.Alpha /= 2
		if wanted >= -noise {
			c.moveTo(0)
			return "linesearch alpha is zero"
		}
	}
}

type directionKernel struct{ beta float64 }

//mdsync:kernel
func (k directionKernel) Atom(f peratom.Force, g, h *peratom.PerAtomState, gg, gh *peratom.Sum, longest *peratom.Max) {
	most := 0.0
	for a := range 3 {
		g[a] = f[a]
		h[a] = f[a] + k.beta*h[a]
		if math.Abs(h[a]) > most {
			most = math.Abs(h[a])
		}
	}
	gg.Add(g[0]*g[0] + g[1]*g[1] + g[2]*g[2])
	gh.Add(g[0]*h[0] + g[1]*h[1] + g[2]*h[2])
	longest.Add(most)
}

type lineStepKernel struct{ by float64 }

//mdsync:kernel
func (k lineStepKernel) Atom(h peratom.PerAtomState, x *peratom.Position) {
	for a := range 3 {
		x[a] += k.by * h[a]
	}
}

type sumProjections struct{}

//mdsync:kernel
func (sumProjections) Atom(f peratom.Force, g, h peratom.PerAtomState, ff, fg, fh *peratom.Sum) {
	ff.Add(f[0]*f[0] + f[1]*f[1] + f[2]*f[2])
	fg.Add(f[0]*g[0] + f[1]*g[1] + f[2]*g[2])
	fh.Add(f[0]*h[0] + f[1]*h[1] + f[2]*h[2])
}
