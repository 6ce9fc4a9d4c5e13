package compute

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "displace/atom", Values: "Four for each atom"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		return displaceAtom{d.AddColumn("origin", 3, atom.Record.Unwrapped)}
	})

// displaceAtom is how far each atom has moved since its definition: along each axis, and in all.
type displaceAtom struct{ origins *atom.Column }

func (displaceAtom) Columns() (int, md.Needs) { return 4, md.Needs{} }

func (c displaceAtom) Evaluate(s *style.Step, column int) {
	displacement{s.Box().Edges(), column}.run(s, s.Group, c.origins)
}

type displacement struct {
	edges  md.Vec
	column int
}

//mdsync:kernel
func (k displacement) Atom(x peratom.Position, image peratom.Image, origin peratom.PerAtomState, out *peratom.Result) {
	square := 0.0
	for a := range 3 {
		d := x[a] + float64(image[a])*k.edges[a] - origin[a]
		square += d * d
		if k.column == a {
			*out = d
		}
	}
	if k.column == 3 {
		*out = math.Sqrt(square)
	}
}
