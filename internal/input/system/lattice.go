package system

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

var (
	cube    = [3]md.Vec{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	oblong  = [3]md.Vec{{1, 0, 0}, {0, math.Sqrt(3), 0}, {0, 0, 1}}
	stacked = [3]md.Vec{{1, 0, 0}, {0, math.Sqrt(3), 0}, {0, 0, math.Sqrt(8.0 / 3)}}
)

// Lattices holds each style, before its scale.
var Lattices = map[string]Lattice{
	"sc":  {dimensions: 3, Cell: cube, Basis: []md.Vec{{0, 0, 0}}},
	"bcc": {dimensions: 3, Cell: cube, Basis: []md.Vec{{0, 0, 0}, {0.5, 0.5, 0.5}}},
	"fcc": {dimensions: 3, Cell: cube, Basis: []md.Vec{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}},
	"hcp": {
		dimensions: 3, Cell: stacked, Basis: []md.Vec{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}},
	},
	"diamond": {dimensions: 3, Cell: cube, Basis: []md.Vec{
		{0, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}, {0.25, 0.25, 0.25}, {0.25, 0.75, 0.75},
		{0.75, 0.25, 0.75}, {0.75, 0.75, 0.25},
	}},
	"sq":  {dimensions: 2, Cell: cube, Basis: []md.Vec{{0, 0, 0}}},
	"sq2": {dimensions: 2, Cell: cube, Basis: []md.Vec{{0, 0, 0}, {0.5, 0.5, 0}}},
	"hex": {dimensions: 2, Cell: oblong, Basis: []md.Vec{{0, 0, 0}, {0.5, 0.5, 0}}},
}

// Lattice has a site at each whole multiple of its cell's edges, plus each of the basis's fractions of them.
type Lattice struct {
	Cell  [3]md.Vec // the edges
	Basis []md.Vec
	// Orient is the lattice's direction that lies along each of the box's axes, if that is not its own.
	Orient [3]md.Vec
	// Spacing is the unit of length along each axis, if that is not the cell's extent. Offset is in that unit.
	Spacing, Offset md.Vec

	dimensions int // that it is for, or 0 for any
	scale      float64
}

// Custom returns a lattice with no sites.
func Custom() Lattice { return Lattice{Cell: cube} }

// Scaled completes a lattice. The scale is the reduced density in lj units, and a length in others.
func (l Lattice) Scaled(scale float64, units md.Units, space atom.Space) Lattice {
	if !(scale >= 1e-12 && scale <= 1e12) {
		fault.Raisef("the scale must be from 1e-12 to 1e12, not %v", scale)
	}
	for axis := range l.Orient {
		l.Orient[axis] = cmp.Or(l.Orient[axis], cube[axis])
	}
	l.check(space)
	l.scale = scale
	if units.Name == "lj" && l.Basis != nil {
		root := map[bool]func(float64) float64{true: math.Sqrt, false: powThird}[space.Flat]
		l.scale = root(float64(len(l.Basis)) / math.Abs(triple(l.Cell)) / scale)
	}
	for axis, direction := range l.Orient {
		length := math.Sqrt(dot(direction, direction))
		l.Orient[axis] = md.Vec{direction[0] / length, direction[1] / length, direction[2] / length}
	}
	if l.Spacing != (md.Vec{}) {
		l.Spacing = md.Vec{l.Spacing[0] * l.scale, l.Spacing[1] * l.scale, l.Spacing[2] * l.scale}
		return l
	}
	l.Spacing = atom.Extent(mapped(corners(md.Box{Hi: md.Vec{1, 1, 1}}), l.position)).Edges()
	return l
}

func (l Lattice) check(space atom.Space) {
	x, y, z := l.Orient[0], l.Orient[1], l.Orient[2]
	switch volume := math.Abs(triple(l.Cell)); {
	case l.dimensions != 0 && l.dimensions != space.Dimensions():
		fault.Raisef("that lattice is for %d dimensions", l.dimensions)
	case dot(x, y) != 0 || dot(y, z) != 0 || dot(z, x) != 0 || triple(l.Orient) <= 0:
		fault.Raisef("the orient directions must be at right angles, and right-handed")
	case !(volume > 1e-30 && volume < 1e30):
		fault.Raisef("a1, a2 and a3 must span a volume from 1e-30 to 1e30")
	case !space.Flat:
		return
	}
	leaves := func(v md.Vec) bool { return v[2] != 0 }
	if slices.ContainsFunc(append([]md.Vec{x, y, l.Cell[0], l.Cell[1], l.Offset}, l.Basis...), leaves) ||
		l.Cell[2][0] != 0 || l.Cell[2][1] != 0 {
		fault.Raisef("in two dimensions, the lattice must stay in the xy plane")
	}
}

// position turns multiples of the cell's edges into a place in the box.
// It rounds as LAMMPS does, since seeds come from the bits.
func (l Lattice) position(multiples md.Vec) (x md.Vec) {
	var own md.Vec
	for axis := range own {
		own[axis] = dot(md.Vec{l.Cell[0][axis], l.Cell[1][axis], l.Cell[2][axis]}, multiples) * l.scale
	}
	for axis, direction := range l.Orient {
		x[axis] = dot(direction, own) + float64(l.Spacing[axis]*l.Offset[axis])
	}
	return x
}

// multiples is the inverse of position.
func (l Lattice) multiples(x md.Vec) (multiples md.Vec) {
	var own md.Vec
	for axis, direction := range l.Orient {
		floats.AddScaled(own[:], (x[axis]-l.Spacing[axis]*l.Offset[axis])/l.scale, direction[:])
	}
	for axis := range multiples {
		replaced := l.Cell
		replaced[axis] = own
		multiples[axis] = triple(replaced) / triple(l.Cell)
	}
	return multiples
}

// aligned reports whether the cell's edges lie along the box's.
func (l Lattice) aligned() bool {
	for axis, edge := range l.Cell {
		if edge[axis] <= 0 || edge[(axis+1)%3] != 0 || edge[(axis+2)%3] != 0 {
			return false
		}
	}
	return l.Orient == cube
}

// density is for each volume, or in two dimensions for each area.
func (l Lattice) density(space atom.Space) float64 {
	density := float64(len(l.Basis)) / math.Abs(triple(l.Cell)) / math.Pow(l.scale, 3)
	if space.Flat {
		density *= math.Abs(l.Cell[2][2]) * l.scale
	}
	return density
}

func dot(a, b md.Vec) float64 { return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2]) }

// triple returns the signed volume that three vectors span.
func triple(v [3]md.Vec) float64 {
	var cross md.Vec
	for axis := range cross {
		next, last := (axis+1)%3, (axis+2)%3
		cross[axis] = float64(v[1][next]*v[2][last]) - float64(v[1][last]*v[2][next])
	}
	return dot(v[0], cross)
}

func corners(box md.Box) (all []md.Vec) {
	ends := [2]md.Vec{box.Lo, box.Hi}
	for k := range 8 {
		all = append(all, md.Vec{ends[k&1][0], ends[k>>1&1][1], ends[k>>2][2]})
	}
	return all
}

func mapped(points []md.Vec, by func(md.Vec) md.Vec) []md.Vec {
	for k, point := range points {
		points[k] = by(point)
	}
	return points
}

// powThird is C's pow(x, 1.0/3.0), correctly rounded. math.Pow is often one bit
// off, and velocities are seeded from the bits of positions.
func powThird(x float64) float64 {
	precise := func(value float64) *big.Float { return big.NewFloat(value).SetPrec(200) }
	root := precise(math.Cbrt(x))
	for range 2 { // Newton: r ← (2r + x/r²) / 3
		step := precise(x)
		step.Quo(step, root).Quo(step, root)
		root.Add(root, root).Add(root, step).Quo(root, precise(3))
	}
	// The exponent, as a float64, is short of ⅓ by 2⁻⁵⁴/3.
	shortfall := precise(math.Ldexp(math.Log(x), -54) / 3)
	rounded, _ := root.Sub(root, shortfall.Mul(shortfall, root)).Float64()
	return rounded
}
