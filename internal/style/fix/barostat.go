package fix

import (
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// barostat is the pressures that a fix aims for, and how it measures them.
type barostat struct {
	axes     [3]pressureAxis
	coupled  string // the axes that share their mean pressure
	separate bool   // some axis was given by name
	flat     bool
	dilated  uint32 // the group that follows the box
	pressure style.Series
}

type pressureAxis struct {
	on                   bool
	start, stop, damping float64
}

// options returns the keywords that all barostats take in dynamics.
func (b *barostat) options(d *style.Definition) map[string]func() {
	return b.optionsWith(d, func() pressureAxis {
		return pressureAxis{true, d.Float("a pressure"), d.Float("a final pressure"), d.Positive("a damping time")}
	})
}

// dilatePartly reads all or partial.
func (b *barostat) dilatePartly(d *style.Definition) {
	b.dilated = map[string]uint32{"all": atom.AllGroup, "partial": d.Group}[d.OneOf("all", "partial")]
}

func (b *barostat) optionsWith(d *style.Definition, read func() pressureAxis) map[string]func() {
	b.dilated = atom.AllGroup
	all := func(coupled string) func() {
		return func() {
			axis := read()
			b.axes, b.coupled = [3]pressureAxis{axis, axis, axis}, coupled
		}
	}
	options := map[string]func(){"iso": all("xyz"), "aniso": all(""), "couple": func() {
		b.coupled = strings.TrimPrefix(d.OneOf("none", "xyz", "xy", "yz", "xz"), "none")
	}}
	for axis, name := range []string{"x", "y", "z"} {
		options[name] = func() { b.axes[axis], b.separate = read(), true }
	}
	return options
}

// check comes after the options. It returns the number of axes.
func (b *barostat) check(d *style.Definition) (count int) {
	b.flat = d.Space().Flat
	if b.flat {
		if b.separate && b.axes[2].on || b.coupled == "yz" || b.coupled == "xz" {
			fault.Raisef("two dimensions have no pressure along z")
		}
		b.axes[2], b.coupled = pressureAxis{}, strings.TrimSuffix(b.coupled, "z")
	}
	for _, name := range b.coupled {
		if axis := b.axes[name-'x']; !axis.on || axis != b.axes[b.coupled[0]-'x'] {
			fault.Raisef("couple %s needs the same values for each of those axes", b.coupled)
		}
	}
	for axis := range b.axes {
		if b.axes[axis].on {
			d.Resizes(axis)
			if !d.Space().Periodic(axis) {
				fault.Raisef("%c is not periodic, so it cannot have a pressure", 'x'+axis)
			}
			count++
		}
	}
	return count
}

func (b *barostat) isotropic() bool { return b.coupled == "xyz" || b.flat && b.coupled == "xy" }

func (b *barostat) start(s *style.Resolver, computes *style.Computes) {
	b.pressure = s.Pressure(computes.Press, !b.isotropic())
}

// present waits for the pressure along each axis.
func (b *barostat) present(s *style.Step) md.Vec {
	values := b.pressure.Sample(s)()
	if !atom.Finite(values...) {
		s.Failf("the pressure is not finite (do atoms overlap, or is the timestep too long?)")
	}
	if b.isotropic() {
		return alike(values[0])
	}
	pressure := md.Vec(values)
	if b.coupled != "" {
		first, second := b.coupled[0]-'x', b.coupled[1]-'x'
		mean := (pressure[first] + pressure[second]) / 2
		pressure[first], pressure[second] = mean, mean
	}
	return pressure
}

// wanted returns this step's targets, with 0 for an axis that has none.
func (b *barostat) wanted(s *style.Step) (pressure md.Vec) {
	for k, axis := range b.axes {
		pressure[k] = between(axis.start, axis.stop, s)
	}
	return pressure
}
