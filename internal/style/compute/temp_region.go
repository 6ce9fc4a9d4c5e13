package compute

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
)

var _ = style.About{Name: "temp/region", Arguments: "The region", Values: "The temperature; the kinetic tensor"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		c := &tempRegion{thermometer: thermometer{d.ID}}
		d.Region(&c.region)
		return c
	})

// tempRegion is the temperature of the atoms that are in a region now. A thermostat that uses it acts on those alone.
type tempRegion struct {
	thermometer
	region *atom.Region
}

func (*tempRegion) MeasuresRegion() {}

func (c *tempRegion) Measure(s *style.Step) func() style.Heat {
	sums := s.Total(sumKineticWithin{}.run(s, s.Group, algebra.Mark(s, c.region)))
	kinetic, region, dimensions := heatOf(s, sums, 0), c.region, float64(s.Dimensions)
	return func() style.Heat {
		heat := kinetic()
		heat.Freedom, heat.Region = dimensions*(sums()[6]-1), region
		return heat
	}
}

type sumKineticWithin struct{}

//mdsync:kernel
func (sumKineticWithin) Atom(
	within peratom.Within, m peratom.Mass, v peratom.Velocity, tensor *[6]peratom.Sum, atoms *peratom.Sum,
) {
	if !within {
		return
	}
	for a := range 3 {
		tensor[a].Add(m * v[a] * v[a])
	}
	tensor[3].Add(m * v[0] * v[1])
	tensor[4].Add(m * v[0] * v[2])
	tensor[5].Add(m * v[1] * v[2])
	atoms.Add(1)
}
