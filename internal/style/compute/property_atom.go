package compute

import (
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "property/atom",
	Arguments: "`id type mass`, and for each axis `x xs xu ix vx fx`",
	Values:    "Those, for each atom",
}.RegisterCompute(func(d *style.Definition) style.Compute {
	var c propertyAtom
	for len(c) == 0 || d.More() {
		c = append(c, algebra.PropertyNamed(d.OneOf(algebra.Properties()...)))
	}
	return c
})

// propertyAtom is some of each atom's own values.
type propertyAtom []algebra.Property

func (c propertyAtom) Columns() (int, md.Needs) { return len(c), md.Needs{} }

func (c propertyAtom) Evaluate(s *style.Step, column int) { c[column](s, s.Group) }
