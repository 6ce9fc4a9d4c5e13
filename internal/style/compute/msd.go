package compute

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "msd", Arguments: "`com`", Values: "A vector"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		c := &msd{}
		d.Options(map[string]func(){"com": func() { c.aboutCentre = d.Yes() }, "average": d.No})
		c.origins = d.AddColumn("origin", 3, atom.Record.Unwrapped)
		return c
	})

// msd is the mean square of the displacements d since its definition: along each axis, and in all.
// About the centre of mass's displacement c, that is ⟨d²⟩ − 2c⟨d⟩ + c², so no sum waits for another.
type msd struct {
	origins     *atom.Column
	aboutCentre bool
}

func (c *msd) Results() (scalar, vector style.Series) {
	return scalar, style.Series{Length: 4, Sample: func(s *style.Step) style.Later {
		later := s.Total(sumDisplacements{s.Box().Edges()}.run(s, s.Group, c.origins))
		return func() []float64 {
			centre, sums, result := perMass(later)(), later()[4:], make([]float64, 4)
			for axis, atoms := 0, sums[6]; axis < 3 && atoms > 0; axis++ {
				shift := weight(c.aboutCentre) * centre[axis]
				result[axis] = max(sums[3+axis]/atoms+float64(shift*(shift-2*sums[axis]/atoms)), 0)
				result[3] += result[axis]
			}
			return result
		}
	}}
}

type sumDisplacements struct{ edges md.Vec }

//mdsync:kernel
func (k sumDisplacements) Atom(m peratom.Mass, x peratom.Position, image peratom.Image, origin peratom.PerAtomState,
	moment *[3]peratom.Sum, mass *peratom.Sum, plain, square *[3]peratom.Sum, atoms *peratom.Sum,
) {
	for a := range 3 {
		d := x[a] + float64(image[a])*k.edges[a] - origin[a]
		moment[a].Add(m * d)
		plain[a].Add(d)
		square[a].Add(d * d)
	}
	mass.Add(m)
	atoms.Add(1)
}
