package compute

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "ke/atom", Values: "One for each atom"}.
	RegisterCompute(func(*style.Definition) style.Compute {
		return keAtom{}
	})

// keAtom is each atom's kinetic energy.
type keAtom struct{}

func (keAtom) Columns() (int, md.Needs) { return 1, md.Needs{} }

func (keAtom) Evaluate(s *style.Step, _ int) { kineticOf{s.Units.ToEnergy / 2}.run(s, s.Group) }

type kineticOf struct{ scale float64 }

//mdsync:kernel
func (k kineticOf) Atom(m peratom.Mass, v peratom.Velocity, out *peratom.Result) {
	*out = k.scale * m * (v[0]*v[0] + v[1]*v[1] + v[2]*v[2])
}
