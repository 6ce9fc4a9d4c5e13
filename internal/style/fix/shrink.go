package fix

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// ShrinkWrap moves the faces that follow the atoms, whenever the lists are built.
var ShrinkWrap = style.Service{Name: "shrink-wrap", Fix: shrinkWrap{every{1, style.PreNeighbor}}}

type shrinkWrap struct{ every }

func (shrinkWrap) Apply(_ md.Hook, s *style.Step) {
	most := s.Total(findExtent{}.run(s, s.Group))()
	s.SetBox(s.Space.Around(s.Box(), md.Box{Lo: md.Vec{-most[0], -most[1], -most[2]}, Hi: md.Vec(most[3:])}))
}

type findExtent struct{}

//mdsync:kernel
func (findExtent) Atom(x peratom.Position, lowest, highest *[3]peratom.Max) {
	for a := range 3 {
		lowest[a].Add(-x[a])
		highest[a].Add(x[a])
	}
}
