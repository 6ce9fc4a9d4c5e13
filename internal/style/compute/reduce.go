package compute

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

// reductions gives each mode's place among sumResults' totals.
var reductions = map[string]struct {
	place         int
	mean, negated bool
}{
	"sum": {0, false, false}, "sumsq": {1, false, false}, "sumabs": {2, false, false},
	"ave": {0, true, false}, "avesq": {1, true, false}, "aveabs": {2, true, false},
	"max": {4, false, false}, "min": {5, false, true}, "maxabs": {6, false, false}, "minabs": {7, false, true},
}

var components = []string{"x", "y", "z", "vx", "vy", "vz", "fx", "fy", "fz"}

var _ = style.About{
	Name: "reduce",
	Arguments: "`sum`, `ave`, `min`, `max`, `sumsq`, `avesq`, `sumabs`, `aveabs`, `minabs` or `maxabs`, " +
		"of `x` to `fz`, per-atom computes or atom-style variables",
	Values: "One value, or several",
}.RegisterCompute(func(d *style.Definition) style.Compute {
	return &reduce{
		mode: d.OneOf(slices.Sorted(maps.Keys(reductions))...), names: d.Expand(d.References(components...), true),
	}
})

// reduce makes one number of each per-atom value.
type reduce struct {
	mode   string
	names  []string
	inputs []func(*style.Step)
	needs  md.Needs
}

func (c *reduce) Start(s *style.Resolver) {
	c.inputs, c.needs = nil, md.Needs{}
	for _, name := range c.names {
		needs, evaluate := md.Needs{}, func(s *style.Step) { algebra.PropertyNamed(name)(s, s.Group) }
		if !slices.Contains(components, name) {
			needs, evaluate = s.Column(name)
		}
		c.inputs, c.needs = append(c.inputs, evaluate), c.needs.With(needs)
	}
}

func (c *reduce) Results() (scalar, vector style.Series) {
	series := style.Series{
		Length: len(c.names), Extensive: strings.HasPrefix(c.mode, "sum"), Needs: c.needs, Sample: c.sample,
	}
	if series.Length == 1 {
		return series, vector
	}
	return scalar, series
}

func (c *reduce) sample(s *style.Step) style.Later {
	const none = 1e20 // LAMMPS's extreme of no atoms
	var totals []style.Later
	for _, evaluate := range c.inputs {
		evaluate(s)
		totals = append(totals, s.Total(sumResults{}.run(s, s.Group)))
	}
	return sync.OnceValue(func() (results []float64) {
		how := reductions[c.mode]
		for _, later := range totals {
			result, atoms := later()[how.place], later()[3]
			if math.IsInf(result, -1) && atoms == 0 {
				result = -none
			}
			if how.mean {
				result /= max(atoms, 1)
			} else if how.negated {
				result = -result
			}
			results = append(results, result)
		}
		return results
	})
}

type sumResults struct{}

//mdsync:kernel
func (sumResults) Atom(r peratom.Result, sums *[4]peratom.Sum, most *[4]peratom.Max) {
	size := math.Abs(r)
	sums[0].Add(r)
	sums[1].Add(r * r)
	sums[2].Add(size)
	sums[3].Add(1)
	most[0].Add(r)
	most[1].Add(-r)
	most[2].Add(size)
	most[3].Add(-size)
}
