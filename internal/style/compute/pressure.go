package compute

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "pressure",
	Arguments: "A temperature compute or `NULL`, and the terms",
	Values:    "The pressure; its tensor",
}.RegisterCompute(func(d *style.Definition) style.Compute {
	needAll(d)
	c := &pressure{d.Thermometer(), readTerms(d, true)}
	if c.kinetic && c.thermometer == "" {
		fault.Raisef("the kinetic term needs a temperature compute in place of NULL")
	}
	return c
})

// pressure is (K + W) / V, with K from a temperature compute and W the virial.
type pressure struct {
	thermometer string
	terms
}

func (c *pressure) UseThermometer(id string) { c.thermometer = id }

func (c *pressure) Start(s *style.Resolver) {
	if c.kinetic {
		s.NeedThermometer(c.thermometer)
	}
}

func (c *pressure) Results() (scalar, vector style.Series) {
	scalar = c.series(1, md.Virial, func(h style.Heat, f output.Frame) (_, _ md.Tensor) {
		dimensions := float64(f.Run().Dimensions)
		return md.Tensor{h.Energy() / dimensions}, md.Tensor{f.Virial() / dimensions}
	})
	return scalar, c.series(6, md.VirialTensor, func(h style.Heat, f output.Frame) (_, _ md.Tensor) {
		return h.Kinetic, f.VirialTensor()
	})
}

func (c *pressure) Diagonal() style.Series {
	return c.series(3, atom.VirialDiagonal, func(h style.Heat, f output.Frame) (_, _ md.Tensor) {
		virial := f.VirialDiagonal()
		return h.Kinetic, md.Tensor{virial[0], virial[1], virial[2]}
	})
}

func (c *pressure) series(
	length int, virial md.Sum, parts func(style.Heat, output.Frame) (kinetic, pair md.Tensor),
) style.Series {
	return style.Series{Length: length, Needs: md.Needs{Sums: virial}, Sample: func(s *style.Step) style.Later {
		heat, frame := func() style.Heat { return style.Heat{} }, s.Frame(virial)
		if c.kinetic {
			heat = s.Heat(c.thermometer)
		}
		return func() []float64 {
			f := frame()
			sum, pair := parts(heat(), f)
			for k := range sum {
				sum[k] = (sum[k] + float64(weight(c.pair)*pair[k])) / f.Volume() * f.Units().ToPressure
			}
			return sum[:length]
		}
	}}
}
