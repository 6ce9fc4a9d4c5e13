package compute

import (
	"cmp"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "com", Values: "A vector"}.RegisterCompute(func(*style.Definition) style.Compute {
	return com{}
})

// com is the centre of mass, from unwrapped positions.
type com struct{}

func (com) Results() (scalar, vector style.Series) {
	return scalar, style.Series{Length: 3, Sample: func(s *style.Step) style.Later {
		return perMass(s.Total(sumMoments{s.Box().Edges()}.run(s, s.Group)))
	}}
}

// perMass divides three sums by a fourth, unless that is 0, and keeps the fourth.
func perMass(sums style.Later) style.Later {
	return func() []float64 {
		s := sums()
		divisor := cmp.Or(s[3], 1)
		return []float64{s[0] / divisor, s[1] / divisor, s[2] / divisor, s[3]}
	}
}

type sumMoments struct{ edges md.Vec }

//mdsync:kernel
func (k sumMoments) Atom(
	m peratom.Mass, x peratom.Position, image peratom.Image, moment *[3]peratom.Sum, mass *peratom.Sum,
) {
	for a := range 3 {
		moment[a].Add(m * (x[a] + float64(image[a])*k.edges[a]))
	}
	mass.Add(m)
}
