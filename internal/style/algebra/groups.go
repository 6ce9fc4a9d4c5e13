package algebra

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// farthest is LAMMPS's bound of no atoms.
const farthest = 1e20

// GroupFunction takes a group, perhaps a direction, and then perhaps a region.
func (Formulas) GroupFunction(s *style.Resolver, keyword string) (sample func(*style.Step) func() float64) {
	name, given := formula.CutCall(keyword)
	fault.Within(fmt.Sprintf("%.60s", keyword), func() { sample = groupFunction(s, name, &words.List{Left: given}) })
	return sample
}

func groupFunction(s *style.Resolver, name string, args *words.List) func(*style.Step) func() float64 {
	if strings.HasSuffix(name, "mask") {
		fault.Raisef("it has a value for each atom")
	}
	group, direction := s.NamedGroup(args), "x"
	if name == "bound" {
		direction = args.OneOf("xmin", "xmax", "ymin", "ymax", "zmin", "zmax")
	} else if strings.HasSuffix(name, "cm") {
		direction = args.OneOf("x", "y", "z")
	}
	var region *atom.Region
	if args.More() {
		region = s.NamedRegion(args)
	}
	args.End()
	return func(s *style.Step) func() float64 {
		// sums returns those of a property, weighted by mass or not.
		sums := func(property string, weighted bool) style.Later {
			begin(s)
			properties[property](s, group)
			slot := Push(s)
			defer func() { s.Stacked = slot }()
			return s.Total(sumProperty{slot, weighted}.run(s, group, Mark(s, region)))
		}
		return sampleGroup(name, direction, s.Units, sums)
	}
}

// The places of sumProperty's totals.
const (
	zeroth = iota
	first
	second
	highest
	lowest
)

func sampleGroup(
	name, direction string, units md.Units, sums func(property string, weighted bool) style.Later,
) func() float64 {
	axis := direction[:1]
	one := func(later style.Later, place int) func() float64 { return func() float64 { return later()[place] } }
	mean := func(later style.Later) func() float64 {
		return func() float64 { return later()[first] / cmp.Or(later()[zeroth], 1) }
	}
	switch name {
	case "count", "mass":
		return one(sums("type", name == "mass"), zeroth)
	case "xcm":
		return mean(sums(axis+"u", true))
	case "vcm":
		return mean(sums("v"+axis, true))
	case "fcm":
		return one(sums("f"+axis, false), first)
	case "bound":
		later := sums(axis, false)
		if strings.HasSuffix(direction, "min") {
			return func() float64 { return min(-later()[lowest], farthest) }
		}
		return func() float64 { return max(later()[highest], -farthest) }
	case "ke":
		x, y, z := sums("vx", true), sums("vy", true), sums("vz", true)
		return func() float64 { return (x()[second] + y()[second] + z()[second]) * units.ToEnergy / 2 }
	}
	x, y, z := sums("xu", true), sums("yu", true), sums("zu", true)
	return func() float64 {
		square := 0.0
		for _, later := range []style.Later{x, y, z} {
			centre := mean(later)()
			square += later()[second]/cmp.Or(later()[zeroth], 1) - float64(centre*centre)
		}
		return math.Sqrt(max(square, 0))
	}
}

// sumProperty gives the moments and the extremes of a place on the stack.
type sumProperty struct {
	slot     int
	weighted bool
}

//mdsync:kernel
func (k sumProperty) Atom(
	within peratom.Within, m peratom.Mass, stack peratom.Stack, moments *[3]peratom.Sum, extremes *[2]peratom.Max,
) {
	if !within {
		return
	}
	value, weight := 0.0, 1.0
	for slot := range atom.StackDepth {
		if k.slot == slot {
			value = stack[slot]
		}
	}
	if k.weighted {
		weight = m
	}
	moments[0].Add(weight)
	moments[1].Add(weight * value)
	moments[2].Add(weight * value * value)
	extremes[0].Add(value)
	extremes[1].Add(-value)
}
