package compute

import (
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
)

var _ = style.About{
	Name:      "temp/partial",
	Arguments: "A 0 or 1 for each axis",
	Values:    "The temperature; the kinetic tensor",
}.RegisterCompute(func(d *style.Definition) style.Compute {
	c := tempPartial{temp{thermometer{d.ID}}, [3]bool{!d.Switch(), !d.Switch(), !d.Switch()}}
	if d.Space().Flat && !c.ignored[2] {
		fault.Raisef("two dimensions have no temperature along z")
	}
	return c
})

// tempPartial is the temperature along some axes.
type tempPartial struct {
	temp
	ignored [3]bool
}

func (c tempPartial) Measure(s *style.Step) func() style.Heat {
	whole, dimensions := c.temp.Measure(s), s.Space.Dimensions()
	return func() style.Heat {
		heat := whole()
		for k, axes := range style.Axes {
			if c.ignored[axes[0]] || c.ignored[axes[1]] {
				heat.Kinetic[k] = 0
			}
		}
		perAxis := heat.Freedom / float64(dimensions)
		for axis, ignored := range c.ignored {
			heat.Ignored[axis] = ignored
			if ignored && axis < dimensions {
				heat.Freedom -= perAxis
			}
		}
		return heat
	}
}
