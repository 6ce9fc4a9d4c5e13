package lammps

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// region keeps its parts by name, since they may be deleted and defined anew.
type region struct {
	atom.Region
	parts []string
}

func (s *script) region(args *words.List) {
	id := args.Word("an id")
	if args.Take("delete") {
		delete(s.regions, id)
		return
	}
	if _, exists := s.regions[id]; exists {
		s.conflict("region %.40q exists already", id)
	}
	kind := s.style(args, "block", "sphere", "cylinder", "union", "intersect")
	r := region{Region: atom.Region{Block: atom.Everywhere}}
	// The lengths are read once their unit is known.
	lengths := &words.List{}
	for range map[string]int{"block": 6, "sphere": 4, "cylinder": 6}[kind] {
		lengths.Left = append(lengths.Left, args.Word("more of the "+kind+"'s values"))
	}
	r.Union = kind == "union"
	if !lengths.More() {
		for range args.Int("a number of regions", 2, algebra.MaxShapes) {
			r.parts = append(r.parts, args.Word("a region"))
		}
	}
	unit := s.withUnits(args, map[string]func(){"side": func() { r.Outside = args.OneOf("in", "out") == "out" }})
	switch kind {
	case "block":
		for axis := range 3 {
			s.readBounds(lengths, &r.Block, axis, unit)
		}
	case "sphere":
		readRound(lengths, &r.Region, unit, 0, 1, 2)
	case "cylinder":
		along := readAxis(lengths)
		readRound(lengths, &r.Region, unit, slices.Delete([]int{0, 1, 2}, along, along+1)...)
		s.readBounds(lengths, &r.Block, along, unit)
	}
	s.withParts(r, new(int))
	s.regions[id] = r
}

func readRound(lengths *words.List, r *atom.Region, unit md.Vec, axes ...int) {
	for _, axis := range axes {
		r.Centre[axis], r.Weight[axis] = unit[axis]*lengths.Float("a centre"), 1
	}
	r.Radius = unit[axes[0]] * lengths.NonNegative("a radius")
}

func (s *script) readBounds(lengths *words.List, block *md.Box, axis int, unit md.Vec) {
	const infinity = 1e20
	for side, bound := range []*md.Vec{&block.Lo, &block.Hi} {
		switch {
		case lengths.Take("INF"):
			bound[axis] = float64(2*side-1) * infinity
		case lengths.Take("EDGE"):
			s.needBox()
			bound[axis] = [2]md.Vec{s.system.Grid.Box.Lo, s.system.Grid.Box.Hi}[side][axis]
		default:
			bound[axis] = unit[axis] * lengths.Float("a bound")
		}
	}
	if block.Lo[axis] > block.Hi[axis] {
		fault.Raisef("the lower bound along %c is above the upper", 'x'+axis)
	}
}

func (s *script) namedRegion(args *words.List) *atom.Region {
	return s.withParts(s.regionOf(args.Word("a region")), new(int))
}

func (s *script) regionOf(id string) region {
	r, exists := s.regions[id]
	if !exists {
		s.missing("there is no region %.40q", id)
	}
	return r
}

// withParts looks them up. joins counts the unions and intersections so far, which also ends a circle of them.
func (s *script) withParts(r region, joins *int) *atom.Region {
	*joins += max(len(r.parts)-1, 0)
	if *joins >= algebra.MaxShapes {
		fault.Raisef("the region has more than the limit of %d blocks, spheres and cylinders, or is a part of itself",
			algebra.MaxShapes)
	}
	for _, id := range r.parts {
		r.Parts = append(r.Parts, s.withParts(s.regionOf(id), joins))
	}
	return &r.Region
}
