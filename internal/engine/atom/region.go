package atom

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/md"
)

// Region is a part of space. Its faces belong to it, and not to its outside.
type Region struct {
	// Without Parts it is what lies both in Block and within Radius of Centre. That distance
	// counts the axes whose Weight is 1: none for a block, two for a cylinder, three for a sphere.
	Block          md.Box
	Centre, Weight md.Vec
	Radius         float64

	Parts   []*Region // that it is the intersection of
	Union   bool      // or the union
	Outside bool
}

// Everywhere is the block of all space.
var Everywhere = Grown(md.Box{}, math.Inf(1))

func (r *Region) Contains(x *md.Vec) bool {
	if r.Parts != nil {
		decided := slices.ContainsFunc(r.Parts, func(part *Region) bool { return part.Contains(x) == r.Union })
		return (decided == r.Union) != r.Outside
	}
	square := 0.0
	for axis, weight := range r.Weight {
		d := weight * (x[axis] - r.Centre[axis])
		square += float64(d * d)
	}
	return (Touches(&r.Block, x) && math.Sqrt(square) <= r.Radius) != r.Outside
}

// IsBlock reports whether the region is its own extent.
func (r *Region) IsBlock() bool { return r.Parts == nil && r.Weight == md.Vec{} && !r.Outside }

// Extent returns the least block around the region, as far as its parts' extents tell.
func (r *Region) Extent() md.Box {
	if r.Outside {
		return Everywhere
	}
	if r.Parts == nil {
		extent := r.Block
		for axis, weight := range r.Weight {
			if weight != 0 {
				extent.Lo[axis], extent.Hi[axis] = r.Centre[axis]-r.Radius, r.Centre[axis]+r.Radius
			}
		}
		return extent
	}
	extent := r.Parts[0].Extent()
	for _, part := range r.Parts[1:] {
		if r.Union {
			extent = Enclosing(extent, part.Extent())
		} else {
			extent = Overlap(extent, part.Extent())
		}
	}
	return extent
}

// Overlap returns what two blocks share. If that is nothing, some Lo is above its Hi.
func Overlap(a, b md.Box) md.Box {
	for axis := range 3 {
		a.Lo[axis], a.Hi[axis] = max(a.Lo[axis], b.Lo[axis]), min(a.Hi[axis], b.Hi[axis])
	}
	return a
}

// Enclosing returns the least block around two.
func Enclosing(a, b md.Box) md.Box {
	for axis := range 3 {
		a.Lo[axis], a.Hi[axis] = min(a.Lo[axis], b.Lo[axis]), max(a.Hi[axis], b.Hi[axis])
	}
	return a
}

// Extent returns the least block around some positions. For none, it is Everywhere turned inside out.
func Extent(positions []md.Vec) md.Box {
	extent := md.Box{Lo: Everywhere.Hi, Hi: Everywhere.Lo}
	for _, x := range positions {
		extent = Enclosing(extent, md.Box{Lo: x, Hi: x})
	}
	return extent
}

// Distance2 returns the squared distance, with no fused multiply-add.
func Distance2(a, b *md.Vec) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return float64(x*x) + float64(y*y) + float64(z*z)
}
