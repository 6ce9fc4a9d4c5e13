package fix

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// move stretches positions about one point, puts that at another, and lets the atoms drift for a time.
type move struct {
	from, factor, to md.Vec
	time             md.Vec
}

//mdsync:kernel
func (k move) Atom(v peratom.Velocity, x *peratom.Position) {
	for a := range 3 {
		x[a] = (x[a]-k.from[a])*k.factor[a] + k.to[a] + k.time[a]*v[a]
	}
}

// drift moves the group by dt v.
func drift(s *style.Step) { move{factor: alike(1), time: alike(s.Timestep)}.run(s, s.Group) }

// remap is move without the drift, so that it declares no velocity.
type remap struct{ from, factor, to md.Vec }

//mdsync:kernel
func (k remap) Atom(x *peratom.Position) {
	for a := range 3 {
		x[a] = (x[a]-k.from[a])*k.factor[a] + k.to[a]
	}
}

// rescale multiplies velocities, and then adds to them.
type rescale struct{ factor, offset md.Vec }

//mdsync:kernel
func (k rescale) Atom(v *peratom.Velocity) {
	for a := range 3 {
		v[a] = v[a]*k.factor[a] + k.offset[a]
	}
}

func alike(factor float64) md.Vec { return md.Vec{factor, factor, factor} }

// resize changes the box, and takes a group along.
func resize(s *style.Step, box md.Box, group uint32) {
	old := s.Box()
	s.SetBox(box)
	remap{old.Lo, ratio(box, old), box.Lo}.run(s, group)
}

func ratio(box, old md.Box) (factor md.Vec) {
	for axis, edge := range box.Edges() {
		factor[axis] = edge / old.Edges()[axis]
	}
	return factor
}

// stretched returns the box with its lengths multiplied, about a point that stays put.
func stretched(box md.Box, about, factor md.Vec) md.Box {
	for axis, by := range factor {
		if by != 1 {
			box.Lo[axis] = float64((box.Lo[axis]-about[axis])*by) + about[axis]
			box.Hi[axis] = float64((box.Hi[axis]-about[axis])*by) + about[axis]
		}
	}
	return box
}

func centre(box md.Box) md.Vec {
	return md.Vec{(box.Lo[0] + box.Hi[0]) / 2, (box.Lo[1] + box.Hi[1]) / 2, (box.Lo[2] + box.Hi[2]) / 2}
}

// every is embedded by a fix that acts at the multiples of an interval.
type every struct {
	interval int64
	hooks    md.Hook
}

func (e every) Hooks(step int64) md.Hook {
	if step%e.interval != 0 {
		return 0
	}
	return e.hooks
}

// parts lists the components of some vectors, for Definition.Saves.
func parts(vectors ...*md.Vec) (values []*float64) {
	for _, v := range vectors {
		values = append(values, &v[0], &v[1], &v[2])
	}
	return values
}

func corners(box *md.Box) []*float64 { return parts(&box.Lo, &box.Hi) }
