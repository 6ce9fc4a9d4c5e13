package fix

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "wall/reflect", Arguments: "Faces, each at `EDGE` or a position; `units`"}.
	RegisterFix(func(d *style.Definition) style.Fix {
		return wallReflect{every{1, md.AfterDrift}, readWalls(d, nil, nil)}
	})

// wallReflect puts an atom that has crossed a wall as far inside it, and turns its velocity back.
type wallReflect struct {
	every
	walls []*wall
}

func (f wallReflect) Apply(_ md.Hook, s *style.Step) {
	k := wallReflectKernel{atom.Everywhere.Lo, atom.Everywhere.Hi}
	for _, w := range f.walls {
		if w.inward > 0 {
			k.lo[w.axis] = w.now(s)
		} else {
			k.hi[w.axis] = w.now(s)
		}
	}
	k.run(s, s.Group)
}

type wallReflectKernel struct{ lo, hi md.Vec }

//mdsync:kernel
func (k wallReflectKernel) Atom(x *peratom.Position, v *peratom.Velocity) {
	for a := range 3 {
		if x[a] < k.lo[a] {
			x[a] = k.lo[a] + (k.lo[a] - x[a])
			v[a] = -v[a]
		}
		if x[a] > k.hi[a] {
			x[a] = k.hi[a] - (x[a] - k.hi[a])
			v[a] = -v[a]
		}
	}
}
