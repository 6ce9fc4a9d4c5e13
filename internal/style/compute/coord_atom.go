package compute

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "coord/atom",
	Arguments: "`cutoff`, `group`, and ranges of types",
	Values:    "A count for each range and atom",
}.RegisterCompute(func(d *style.Definition) style.Compute {
	d.OneOf("cutoff")
	c := &coordAtom{cutoff: d.Positive("a cutoff"), among: atom.AllGroup}
	if d.Take("group") {
		d.OtherGroup(&c.among)
	}
	for d.More() {
		c.types = append(c.types, readTypes(d))
	}
	if c.types == nil {
		c.types = []types{everyType}
	}
	return c
})

// coordAtom counts each atom's neighbours in a group, for each range of types.
type coordAtom struct {
	cutoff float64
	among  uint32
	types  []types
}

func (c *coordAtom) Start(s *style.Resolver) { checkRadius(s, c.cutoff) }

func (c *coordAtom) Columns() (int, md.Needs) { return len(c.types), md.Needs{} }

func (c *coordAtom) Evaluate(s *style.Step, column int) {
	countNear{uint64(c.among), c.types[column].lo, c.types[column].hi}.run(s, s.Group, c.cutoff)
}

type countNear struct {
	among  uint64
	lo, hi int32
}

//mdsync:kernel
func (k countNear) Atom(near peratom.Neighbors, out *peratom.Result) {
	count := 0
	for other := range near {
		if other.Mask&k.among != 0 && other.Type >= k.lo && other.Type <= k.hi {
			count += 1
		}
	}
	*out = float64(count)
}
