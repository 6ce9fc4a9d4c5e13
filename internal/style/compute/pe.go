package compute

import (
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "pe", Arguments: "The terms", Values: "The energy"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		needAll(d)
		return pe{readTerms(d, false)}
	})

// pe is the potential energy.
type pe struct{ terms }

func (c pe) Results() (scalar, vector style.Series) {
	return style.Series{
		Length: 1, Extensive: true, Needs: md.Needs{Sums: md.Potential},
		Sample: func(s *style.Step) style.Later {
			frame, added := s.Frame(md.Potential), s.FixEnergy()
			return func() []float64 {
				return []float64{float64(weight(c.pair)*frame().Potential()) + float64(weight(c.fixes)*added())}
			}
		},
	}, vector
}
