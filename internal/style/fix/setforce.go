package fix

import (
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "setforce",
	Arguments: "Three components or `NULL`; `region`",
	Values:    "The force before",
	Minimizes: true,
}.RegisterFix(func(d *style.Definition) style.Fix { return setForce{readForcing(d, true).perAtom()} })

// setForce replaces each atom's force.
type setForce struct{ *forcing }

func (f setForce) Apply(_ md.Hook, s *style.Step) {
	if k := f.now(s); !f.varied(s, k) {
		f.totals = k.run(s, s.Group, algebra.Mark(s, f.region))
	}
}
