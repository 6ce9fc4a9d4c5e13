package fix

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "enforce2d", Minimizes: true}.RegisterFix(func(d *style.Definition) style.Fix {
	if !d.Space().Flat {
		fault.Raisef("enforce2d needs dimension 2")
	}
	return enforce2D{every{1, style.PostForce}}
})

// enforce2D takes z out of the velocities and the forces.
type enforce2D struct{ every }

func (enforce2D) Apply(_ md.Hook, s *style.Step) { enforce2DKernel{}.run(s, s.Group) }

type enforce2DKernel struct{}

//mdsync:kernel
func (enforce2DKernel) Atom(v *peratom.Velocity, f *peratom.Force) {
	v[2] = 0
	f[2] = 0
}
