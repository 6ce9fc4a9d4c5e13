package compute

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "stress/atom", Arguments: "As for `pressure`", Values: "Six for each atom"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		return stressAtom{d.Thermometer(), readTerms(d, true)}
	})

// stressAtom is −(m v⊗v + W) for each atom, as a pressure times a volume. A thermometer says what of v is thermal.
type stressAtom struct {
	thermometer string
	terms
}

func (c stressAtom) Start(s *style.Resolver) {
	if c.thermometer != "" {
		s.NeedBias(c.thermometer)
	}
}

func (stressAtom) Columns() (int, md.Needs) { return 6, md.Needs{Fields: atom.Virial} }

func (c stressAtom) Evaluate(s *style.Step, column int) {
	var heat style.Heat
	if c.thermometer != "" && c.kinetic {
		s.AtOnce(func() { heat = s.Heat(c.thermometer)() })
	}
	axes, units := style.Axes[column], s.Units
	thermal := c.kinetic && !heat.Ignored[axes[0]] && !heat.Ignored[axes[1]]
	stress{
		column, axes, heat.Drift, -weight(thermal) * units.ToEnergy * units.ToPressure,
		-weight(c.pair) * units.ToPressure,
	}.run(s, s.Group)
}

type stress struct {
	column        int
	axes          [2]int
	drift         md.Vec
	kinetic, pair float64
}

//mdsync:kernel
func (k stress) Atom(m peratom.Mass, v peratom.Velocity, virial peratom.Virial, out *peratom.Result) {
	term := k.kinetic * m
	for side := range 2 {
		for a := range 3 {
			if k.axes[side] == a {
				term *= v[a] - k.drift[a]
			}
		}
	}
	for c := range 6 {
		if k.column == c {
			*out = term + k.pair*virial[c]
		}
	}
}
