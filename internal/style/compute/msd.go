package compute

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "msd", Arguments: "`com`, `average`", Values: "A vector"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		c := &msd{last: -1}
		d.Options(map[string]func(){
			"com": func() { c.aboutCentre = d.Yes() }, "average": func() { c.averages = d.Yes() },
		})
		if c.averages {
			d.Saves(&c.samples, &c.last)
		}
		c.origins = d.AddColumn("origin", 3, atom.Record.Unwrapped)
		return c
	})

// msd is the mean square of the displacements d since its definition: along each axis, and in all.
// About the centre of mass's displacement c, that is ⟨d²⟩ − 2c⟨d⟩ + c², so no sum waits for another.
type msd struct {
	origins     *atom.Column
	aboutCentre bool
	// With averages, each origin is the mean of its first value and of the positions at which the compute was asked.
	averages      bool
	samples, last float64 // how many those are, and the step of the last
}

// Start counts a run's first step again, as LAMMPS does.
func (c *msd) Start(s *style.Resolver) {
	if !s.Resumed && !s.Continues() {
		c.last = -1
	}
}

func (c *msd) Results() (scalar, vector style.Series) {
	return scalar, style.Series{Length: 4, Sample: func(s *style.Step) style.Later {
		if c.averages && c.last != float64(s.Number) {
			c.samples, c.last = c.samples+1, float64(s.Number)
			moveOrigins{s.Box().Edges(), 1 / (c.samples + 1)}.run(s, s.Group, c.origins)
		}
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

type moveOrigins struct {
	edges md.Vec
	share float64
}

//mdsync:kernel
func (k moveOrigins) Atom(x peratom.Position, image peratom.Image, origin *peratom.PerAtomState) {
	for a := range 3 {
		origin[a] += k.share * (x[a] + float64(image[a])*k.edges[a] - origin[a])
	}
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
