package lammps

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// boxChange is the command change_box, whose operations act in turn.
type boxChange struct {
	*script
	group      uint32
	box, saved md.Box // the atoms are placed for the saved one
}

func (s *script) changeBox(args *words.List) {
	c := &boxChange{script: s, group: s.namedGroup(args)}
	var operations []func(unit md.Vec)
	options := map[string]func(){
		"remap": func() { operations = append(operations, c.remap) },
		"set":   func() { operations = append(operations, func(md.Vec) { c.saved = c.box }) },
		"boundary": func() {
			faces := readBoundary(args, s.system.Space).Faces
			operations = append(operations, func(md.Vec) { c.setFaces(faces) })
		},
	}
	for axis, name := range []string{"x", "y", "z"} {
		options[name] = func() { operations = append(operations, c.readLength(args, axis)) }
	}
	unit := s.withUnits(args, options)
	if operations == nil {
		fault.Raisef("expected x, y, z or boundary")
	}
	s.system.Settle() // an atom that has left the box since the last list build belongs on its other side
	c.box, c.saved = s.system.Grid.Box, s.system.Grid.Box
	defer func(space atom.Space) { // a refused line leaves it as it was
		if s.system.Grid.Space != s.system.Space {
			s.system.Space = space
		}
	}(s.system.Space)
	for _, operation := range operations {
		operation(unit)
	}
	s.system.SetBox(c.box)
	s.system.Settle()
}

// readLength also reads the axes that follow with the word volume, which keep that as it is.
func (c *boxChange) readLength(args *words.List, axis int) func(unit md.Vec) {
	kind, first, second := args.OneOf("final", "delta", "scale"), args.Float("a value"), 0.0
	if kind != "scale" {
		second = args.Float("a second value")
	}
	axes := []int{axis}
	for len(args.Left) > 1 && args.Left[1] == "volume" {
		other := readAxis(args)
		args.Take("volume")
		if slices.Contains(axes, other) {
			fault.Raisef("volume must follow a change along another axis")
		}
		axes = append(axes, other)
	}
	if slices.Max(axes) >= c.system.Space.Dimensions() {
		fault.Raisef("two dimensions have no length along z")
	}
	return func(unit md.Vec) {
		volume, lo, hi := c.system.Space.Volume(c.box), &c.box.Lo[axis], &c.box.Hi[axis]
		switch kind {
		case "final":
			*lo, *hi = first*unit[axis], second*unit[axis]
		case "delta":
			*lo, *hi = *lo+float64(first*unit[axis]), *hi+float64(second*unit[axis])
		default:
			c.stretch(axis, first)
		}
		c.box = c.system.Space.Start(c.box)
		if len(axes) == 1 {
			return
		}
		factor := volume / c.system.Space.Volume(c.box)
		if len(axes) == 3 {
			factor = math.Sqrt(factor)
		}
		for _, other := range axes[1:] {
			c.stretch(other, factor)
		}
		c.box = c.system.Space.Start(c.box)
	}
}

// stretch rounds each face by itself, as LAMMPS does.
func (c *boxChange) stretch(axis int, factor float64) {
	lo, hi := &c.box.Lo[axis], &c.box.Hi[axis]
	middle := (*lo + *hi) / 2
	*lo, *hi = middle+float64(factor*(*lo-middle)), middle+float64(factor*(*hi-middle))
}

func (c *boxChange) setFaces(faces [3][2]atom.Face) {
	space := &c.system.Space
	space.Faces = faces
	c.box = space.Start(c.box)
	c.system.Change(system.InGroup(atom.AllGroup), func(r *atom.Record) {
		for axis := range r.Image {
			if !space.Periodic(axis) {
				r.Image[axis] = 0
			}
		}
	})
}

// remap rounds as LAMMPS does, since seeds come from the bits of positions.
func (c *boxChange) remap(md.Vec) {
	c.system.Change(system.InGroup(c.group), func(r *atom.Record) {
		for axis, edge := range c.box.Edges() {
			r.X[axis] = float64(edge*(1/c.saved.Edges()[axis]*(r.X[axis]-c.saved.Lo[axis]))) + c.box.Lo[axis]
		}
	})
	c.saved = c.box
}
