package compute

import (
	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "vacf", Values: "A vector"}.RegisterCompute(func(d *style.Definition) style.Compute {
	return vacf{d.AddColumn("first velocity", 3, func(r atom.Record, _ md.Box) md.Vec { return r.V })}
})

// vacf is the mean product of each velocity with that at its definition: along each axis, and in all.
type vacf struct{ first *atom.Column }

func (c vacf) Results() (scalar, vector style.Series) {
	return scalar, style.Series{Length: 4, Sample: func(s *style.Step) style.Later {
		means := perMass(s.Total(sumProducts{}.run(s, s.Group, c.first)))
		return func() []float64 {
			result := means()
			result[3] = floats.Sum(result[:3])
			return result
		}
	}}
}

type sumProducts struct{}

//mdsync:kernel
func (sumProducts) Atom(v peratom.Velocity, first peratom.PerAtomState, product *[3]peratom.Sum, atoms *peratom.Sum) {
	for a := range 3 {
		product[a].Add(v[a] * first[a])
	}
	atoms.Add(1)
}
