package fix

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// An atom at a distance r from a wall has this energy, less its value at the cutoff:
//
//	lj93:  ε (2/15 (σ/r)⁹ − (σ/r)³)
//	lj126: 4ε ((σ/r)¹² − (σ/r)⁶)
func init() {
	for name, steep := range map[string]bool{"wall/lj93": false, "wall/lj126": true} {
		about := style.About{
			Name:      name,
			Arguments: "As for `wall/reflect`, with ε, σ and a cutoff; `units`, `pbc`",
			Values:    "The energy; the force on each wall",
			Minimizes: true,
		}
		about.RegisterFix(func(d *style.Definition) style.Fix {
			f := &wallLJ{every: every{1, style.PostForce}, steep: steep}
			f.walls = readWalls(d, func() {
				f.terms = append(f.terms, wallTerm{
					d.Number("epsilon", d.NonNegative), d.Number("sigma", d.NonNegative), d.Positive("a cutoff"),
				})
			}, map[string]func(){"fld": d.No})
			d.HasEnergy()
			return f
		})
	}
}

// wallLJ has the energy as its scalar, and the force on each wall as its vector.
type wallLJ struct {
	every
	steep  bool
	walls  []*wall
	terms  []wallTerm
	totals *peratom.Totals
}

type wallTerm struct {
	epsilon, sigma *style.Number
	cutoff         float64
}

const faces = 6

func (f *wallLJ) Apply(_ md.Hook, s *style.Step) {
	k := wallLJKernel{steep: f.steep}
	for n, w := range f.walls {
		term := f.terms[n]
		k.axis[n], k.inward[n], k.position[n] = w.axis, w.inward, w.now(s)
		k.epsilon[n], k.sigma[n], k.cutoff[n] = term.epsilon.Now(s), term.sigma.Now(s), term.cutoff
	}
	f.totals = k.run(s, s.Group)
	s.Defer(func() func() {
		totals := s.Total(f.totals)
		return func() {
			if id := totals()[1+faces]; id > 0 {
				fault.Raisef("atom %.0f is on or behind a wall", id)
			}
		}
	})
}

func (f *wallLJ) Results() (scalar, vector style.Series) {
	totals := style.LastTotals(&f.totals, 1+faces)
	return totals.Part(0, 1), totals.Part(1, len(f.walls))
}

// wallLJKernel has 0 for inward where there is no wall.
type wallLJKernel struct {
	steep                                    bool
	axis                                     [faces]int
	inward, position, epsilon, sigma, cutoff [faces]float64
}

//mdsync:kernel
func (k wallLJKernel) Atom(
	id peratom.ID, x peratom.Position, f *peratom.Force, energy *peratom.Sum, push *[faces]peratom.Sum,
	behind *peratom.Max,
) {
	total, crossed := 0.0, false
	for n := range faces {
		r := 0.0
		for a := range 3 {
			if k.axis[n] == a {
				r = k.inward[n] * (x[a] - k.position[n])
			}
		}
		crossed = crossed || k.inward[n] != 0 && r <= 0
		if r > 0 && r < k.cutoff[n] {
			near, far := k.sigma[n]/r, k.sigma[n]/k.cutoff[n]
			near *= near * near
			far *= far * far
			force := k.epsilon[n] * near * (1.2*near*near - 3) / r
			if k.steep {
				force = 24 * k.epsilon[n] * near * near * (2*near*near - 1) / r
				total += 4 * k.epsilon[n] * (near*near*(near*near-1) - far*far*(far*far-1))
			} else {
				total += k.epsilon[n] * (near*(2.0/15*near*near-1) - far*(2.0/15*far*far-1))
			}
			push[n].Add(-k.inward[n] * force)
			for a := range 3 {
				if k.axis[n] == a {
					f[a] += k.inward[n] * force
				}
			}
		}
	}
	energy.Add(total)
	if crossed {
		behind.Add(float64(id))
	}
}
