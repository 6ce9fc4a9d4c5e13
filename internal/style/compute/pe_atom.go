package compute

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "pe/atom", Arguments: "The terms", Values: "One for each atom"}.
	RegisterCompute(func(d *style.Definition) style.Compute {
		return peAtom{readTerms(d, false)}
	})

// peAtom is each atom's potential energy.
type peAtom struct{ terms }

func (peAtom) Columns() (int, md.Needs) { return 1, md.Needs{Fields: md.Energy} }

func (c peAtom) Evaluate(s *style.Step, _ int) { potentialOf{weight(c.pair)}.run(s, s.Group) }

type potentialOf struct{ weight float64 }

//mdsync:kernel
func (k potentialOf) Atom(energy peratom.Energy, out *peratom.Result) { *out = k.weight * energy }
