package fix

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "viscous", Arguments: "The friction; `scale`", Minimizes: true}.RegisterFix(newViscous)

func newViscous(d *style.Definition) style.Fix {
	f, gamma := &viscous{every: every{1, style.PostForce}}, d.Float("a friction")
	for t := range f.friction {
		f.friction[t] = gamma
	}
	d.Options(map[string]func(){"scale": func() {
		t := d.Type()
		f.friction[t] = gamma * d.Float("a ratio")
	}})
	return f
}

// viscous adds −γ v to each force.
type viscous struct {
	every
	friction peratom.Table
}

func (f *viscous) Apply(_ md.Hook, s *style.Step) { viscousKernel{}.run(s, s.Group, &f.friction) }

type viscousKernel struct{}

//mdsync:kernel
func (viscousKernel) Atom(friction peratom.ByType, v peratom.Velocity, f *peratom.Force) {
	for a := range 3 {
		f[a] -= friction * v[a]
	}
}
