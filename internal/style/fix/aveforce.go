package fix

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "aveforce",
	Arguments: "Three components or `NULL`; `region`",
	Values:    "The force before",
	Minimizes: true,
}.RegisterFix(func(d *style.Definition) style.Fix { return aveForce{readForcing(d, true)} })

// aveForce gives each atom the group's mean force, plus its own. That mean feeds back, so every step waits for it.
type aveForce struct{ *forcing }

func (f aveForce) Apply(_ md.Hook, s *style.Step) {
	k := f.now(s)
	marked := algebra.Mark(s, f.region)
	f.totals = sumForces{}.run(s, s.Group, marked)
	sums := s.Total(f.totals)()
	for axis, replace := range k.replace {
		if replace {
			k.force[axis] += sums[axis] / max(sums[3], 1)
		}
	}
	k.run(s, s.Group, marked)
}

type sumForces struct{}

//mdsync:kernel
func (sumForces) Atom(within peratom.Within, f peratom.Force, total *[4]peratom.Sum) {
	if within {
		for a := range 3 {
			total[a].Add(f[a])
		}
		total[3].Add(1)
	}
}
