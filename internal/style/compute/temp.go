package compute

import (
	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
)

var _ = style.About{Name: "temp", Values: "The temperature; the kinetic tensor"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		return temp{thermometer{d.ID}}
	})

// temp is the temperature of N atoms with 3N − 3 degrees of freedom, or 2N − 2 in two dimensions.
type temp struct{ thermometer }

func (temp) Measure(s *style.Step) func() style.Heat {
	return heatOf(s, s.Total(sumKinetic{}.run(s, s.Group)), s.Freedom())
}

// heatOf takes sums that start with Σ m v⊗v.
func heatOf(s *style.Step, sums style.Later, freedom float64) func() style.Heat {
	toEnergy, group := s.Units.ToEnergy, s.Group
	return func() style.Heat {
		heat := style.Heat{Freedom: freedom, Group: group}
		floats.ScaleTo(heat.Kinetic[:], toEnergy, sums()[:len(heat.Kinetic)])
		return heat
	}
}

type sumKinetic struct{}

//mdsync:kernel
func (sumKinetic) Atom(m peratom.Mass, v peratom.Velocity, tensor *[6]peratom.Sum) {
	x, y, z := m*v[0], m*v[1], m*v[2]
	tensor[0].Add(x * v[0])
	tensor[1].Add(y * v[1])
	tensor[2].Add(z * v[2])
	tensor[3].Add(x * v[1])
	tensor[4].Add(x * v[2])
	tensor[5].Add(y * v[2])
}

// thermometer gives every temperature compute its results: T, and Σ m v⊗v.
type thermometer struct{ id string }

func (t thermometer) Results() (scalar, vector style.Series) {
	sample := func(s *style.Step) style.Later {
		heat, units := s.Heat(t.id), s.Units
		return func() []float64 {
			h := heat()
			return append([]float64{h.Temperature(units)}, h.Kinetic[:]...)
		}
	}
	return style.Series{Length: 1, Sample: sample}, style.Series{Extensive: true, Sample: sample}.Part(1, 6)
}
