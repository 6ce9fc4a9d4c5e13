package compute

import (
	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/style"
)

var _ = style.About{Name: "ke", Values: "The energy"}.RegisterCompute(func(*style.Definition) style.Compute {
	return ke{}
})

// ke is the kinetic energy.
type ke struct{}

func (ke) Results() (scalar, vector style.Series) {
	return style.Series{Length: 1, Extensive: true, Sample: func(s *style.Step) style.Later {
		heat := temp{}.Measure(s)
		return func() []float64 {
			tensor := heat().Kinetic
			return []float64{floats.Sum(tensor[:3]) / 2}
		}
	}}, vector
}
