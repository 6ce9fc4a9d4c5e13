package fix

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "addforce",
	Arguments: "Three components; `region`, `every`",
	Values:    "The energy; the force before",
	Minimizes: true,
}.RegisterFix(func(d *style.Definition) style.Fix {
	d.HasEnergy()
	return addForce{readForcing(d, false).perAtom()}
})

// addForce adds a force F to each atom's. Its scalar is the energy −Σ F·x.
type addForce struct{ *forcing }

func (f addForce) Apply(_ md.Hook, s *style.Step) {
	if force := f.now(s).force; !f.varied(s, setForceKernel{force: force}) {
		f.totals = addForceKernel{force: force, edges: s.Box().Edges()}.run(s, s.Group, algebra.Mark(s, f.region))
	}
}

func (f addForce) Results() (scalar, vector style.Series) {
	totals := style.LastTotals(&f.totals, 4)
	return totals.Part(3, 1), totals.Part(0, 3)
}

type addForceKernel struct{ force, edges md.Vec }

//mdsync:kernel
func (k addForceKernel) Atom(
	within peratom.Within, x peratom.Position, image peratom.Image, f *peratom.Force, before *[3]peratom.Sum,
	energy *peratom.Sum,
) {
	if !within {
		return
	}
	work := 0.0
	for a := range 3 {
		before[a].Add(f[a])
		f[a] += k.force[a]
		work += k.force[a] * (x[a] + float64(image[a])*k.edges[a])
	}
	energy.Add(-work)
}
