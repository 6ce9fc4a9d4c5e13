package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "nve/limit", Arguments: "The distance", Values: "How often it applied"}.
	RegisterFix(func(d *style.Definition) style.Fix {
		d.Integrates()
		return &nveLimit{distance: d.NonNegative("a distance"), counts: d.AddColumn("count", 1, nil)}
	})

// nveLimit is nve with a limit on how far an atom moves in a step.
// Its scalar counts how often that applied in this run.
type nveLimit struct {
	distance float64
	counts   *atom.Column
	count    *peratom.Totals
}

func (*nveLimit) Hooks(int64) md.Hook { return style.Setup | style.OwnDrift | style.FinalIntegrate }

func (f *nveLimit) Apply(hook md.Hook, s *style.Step) {
	if hook == style.Setup {
		f.count = nveLimitKernel{restart: true}.run(s, s.Group, f.counts)
		return
	}
	fastest := f.distance / s.Timestep
	f.count = nveLimitKernel{fastest2: fastest * fastest}.run(s, s.Group, f.counts)
	if hook == style.OwnDrift {
		drift(s)
	}
}

func (f *nveLimit) Results() (scalar, vector style.Series) {
	return style.LastTotals(&f.count, 1), vector
}

type nveLimitKernel struct {
	fastest2 float64
	restart  bool
}

//mdsync:kernel
func (k nveLimitKernel) Atom(v *peratom.Velocity, count *peratom.PerAtomScalar, total *peratom.Sum) {
	if k.restart {
		*count = 0
		return
	}
	speed2 := v[0]*v[0] + v[1]*v[1] + v[2]*v[2]
	if speed2 > k.fastest2 {
		*count += 1
		factor := math.Sqrt(k.fastest2 / speed2)
		for a := range 3 {
			v[a] *= factor
		}
	}
	total.Add(*count)
}
