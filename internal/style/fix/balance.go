package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "balance",
	Arguments: "[`shift`](cluster.md#balancing)",
	Values: "The imbalance after the last move; the fullest rank's atoms, the axes that were cut, " +
		"and the imbalance before",
	Minimizes: true,
}.RegisterFix(func(d *style.Definition) style.Fix {
	f := &balance{
		every: every{1, style.PreNeighbor}, interval: d.Int("an interval", 0, style.MaxInterval),
		threshold: d.Float("a threshold"),
	}
	d.OneOf("shift")
	f.axes = ReadShift(d.List, d.Space())
	d.Options(map[string]func(){"sort": func() { d.Yes() }})
	d.RebuildEvery(f.interval)
	return f
})

// ReadShift reads the words after shift.
// One count of the atoms finds an axis's cuts, so the limits on iterating are not needed.
func ReadShift(args *words.List, space *atom.Space) (axes []int) {
	for _, axis := range fault.Must(domain.Axes(args.Word("the axes"))) {
		axes = append(axes, axis)
		if axis >= space.Dimensions() {
			fault.Raisef("two dimensions cannot be balanced along z")
		}
	}
	args.Int("the most iterations", 1, math.MaxInt32)
	args.Positive("the imbalance at which to stop")
	return axes
}

// balance moves the cuts between the ranks when the fullest has too many atoms.
// With an interval of 0 it looks at every list build.
type balance struct {
	every
	interval  int64
	threshold float64
	axes      []int

	// At its last look, and around the last move.
	fullest, cutAxes, before, after float64
}

func (f *balance) Apply(_ md.Hook, s *style.Step) {
	if f.interval > 0 && s.Number%f.interval != 0 && s.Number != s.FirstStep {
		return
	}
	imbalance := f.measure(s)
	if imbalance > f.threshold {
		s.Recut(func(grid *domain.Grid) domain.Cuts {
			f.before = imbalance
			return f.evenCuts(s, grid)
		}, func() { f.after = f.measure(s) })
	}
}

func (f *balance) evenCuts(s *style.Step, grid *domain.Grid) domain.Cuts {
	cuts, box := grid.Cuts, s.Box()
	f.cutAxes = 0
	for _, axis := range f.axes {
		if grid.Shape[axis] > 1 {
			k := binPlaces{
				offset: box.Lo[axis] / box.Edges()[axis], periodic: s.Space.Periodic(axis), bins: grid.Bins(axis),
			}
			k.scale[axis] = 1 / box.Edges()[axis]
			cuts[axis] = grid.EvenCuts(axis, s.Total(k.run(s, atom.AllGroup, k.bins))())
			f.cutAxes++
		}
	}
	return cuts
}

// measure returns the fullest rank's atoms over the mean.
func (f *balance) measure(s *style.Step) float64 {
	owned, ranks := s.Load()
	most := []float64{float64(owned)}
	s.Reduce(comm.Max, most)
	f.fullest = most[0]
	return f.fullest * float64(ranks) / float64(max(s.Frame(0)().Atoms(), 1))
}

func (f *balance) Results() (scalar, vector style.Series) {
	all := style.Series{
		Sample: func(*style.Step) style.Later { return style.Known(f.after, f.fullest, f.cutAxes, f.before) },
	}
	return all.Part(0, 1), all.Part(1, 3)
}

// binPlaces counts the atoms along the one axis that has a scale.
type binPlaces struct {
	scale    [3]float64
	offset   float64
	periodic bool
	bins     int
}

//mdsync:kernel
func (k binPlaces) Atom(x peratom.Position, histogram peratom.Histogram) {
	along := x[0]*k.scale[0] + x[1]*k.scale[1] + x[2]*k.scale[2] - k.offset
	if k.periodic {
		along -= math.Floor(along)
	}
	bin := 0
	if along >= 1 {
		bin = k.bins - 1
	} else if along > 0 {
		bin = int(along * float64(k.bins))
	}
	histogram.Count(bin)
}
