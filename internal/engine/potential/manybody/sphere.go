package manybody

import "math"

// SNAP's geometry. A neighbour at distance r in direction u is the point
//
//	A = cos θ + i u_z sin θ,  B = −(u_y + i u_x) sin θ,  θ = π·Turn·(r − Start)/(Cutoff − Start)
//
// and its weight fades from Start to the cutoff. Package potential has the rest.

// SNAPTerm is how a centre of one element sees a neighbour of another.
type SNAPTerm struct {
	Weight, Start, Cutoff, Turn float64
	FadeStart                   float64 // Start, or the cutoff for no fade
	// The weight also rises from 0 over this stretch, if it has a width.
	RiseStart, RiseWidth float64
}

// Point is a bond on the 3-sphere.
type Point struct {
	ARe, AIm, BRe, BIm float64
	Weight             float64
	slope, sine        float64 // of the weight, and of θ
}

// Project gives a bond its point.
func (t *SNAPTerm) Project(b *Bond) {
	at := halfTurns(t.Turn * (b.R - t.Start) / (t.Cutoff - t.Start))
	if at.sine < 0 { // as in LAMMPS, the point stays on one half of the sphere
		at = phase{-at.sine, -at.cosine}
	}
	weight := fade(b.R, t.FadeStart, t.Cutoff-t.FadeStart)
	if t.RiseWidth > 0 {
		rest := fade(b.R, t.RiseStart, t.RiseWidth)
		weight = weight.times(curve{1 - rest.value, -rest.slope})
	}
	b.Point = Point{
		at.cosine, at.sine * b.Unit.Z, -at.sine * b.Unit.Y, -at.sine * b.Unit.X, t.Weight * weight.value,
		t.Weight * weight.slope, at.sine,
	}
}

// Response is Σ G·V for one bond at weight 1, and its derivatives by A and B with their conjugates held.
type Response struct{ Sum, ARe, AIm, BRe, BIm float64 }

// Respond gives a bond its force.
func (t *SNAPTerm) Respond(b *Bond, s Response, sharing bool) {
	p, rate := &b.Point, math.Pi*t.Turn/(t.Cutoff-t.Start)
	sideways := Vector{s.BIm, -s.BRe, -s.AIm} // the slope by u sin θ
	across := 2 * p.Weight * p.sine * b.Inverse
	along := p.slope*s.Sum + 2*p.Weight*rate*(p.ARe*sideways.dot(b.Unit)-p.sine*s.ARe) - across*sideways.dot(b.Unit)
	b.push(0, b.Unit.times(-along).plus(sideways.times(-across)), sharing)
}
