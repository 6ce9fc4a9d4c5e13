package fix

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "momentum", Arguments: "`linear`, `angular`, `rescale`"}.
	RegisterFix(func(d *style.Definition) style.Fix {
		f, linear := &momentum{every: every{d.Interval(), md.EndOfStep}}, false
		d.Options(map[string]func(){
			"linear":  func() { linear, f.linear = true, [3]bool{d.Switch(), d.Switch(), d.Switch()} },
			"angular": func() { f.angular = true },
			"rescale": func() { f.keepEnergy = true },
		})
		if !linear && !f.angular {
			fault.Raisef("expected linear or angular")
		}
		return f
	})

// Still stops a group's drift or its rotation, once.
func Still(s *style.Step, group uint32, linear, angular bool) {
	s.Group = group
	(&momentum{linear: [3]bool{linear, linear, linear}, angular: angular}).Apply(0, s)
}

// momentum stops a group's drift and its rotation.
type momentum struct {
	every
	linear              [3]bool
	angular, keepEnergy bool
}

func (f *momentum) Apply(_ md.Hook, s *style.Step) {
	before := s.Total(sumMotion{}.run(s, s.Group))()
	mass := before[4]
	if mass == 0 {
		return
	}
	stop := rescale{factor: alike(1)}
	for axis, chosen := range f.linear {
		if chosen {
			stop.offset[axis] = -before[axis] / mass
		}
	}
	stop.run(s, s.Group)
	if f.angular {
		stopRotation(s, mass)
	}
	if !f.keepEnergy {
		return
	}
	if after := s.Total(sumMotion{}.run(s, s.Group))(); after[3] != 0 {
		rescale{factor: alike(math.Sqrt(before[3] / after[3]))}.run(s, s.Group)
	}
}

// stopRotation subtracts ω × d, where I ω = L and d is from the centre of mass.
func stopRotation(s *style.Step, mass float64) {
	about := sumRotation{edges: s.Box().Edges()}
	sums := s.Total(about.run(s, s.Group))()
	about.centre = md.Vec{sums[0] / mass, sums[1] / mass, sums[2] / mass}
	sums = s.Total(about.run(s, s.Group))()

	angular, square, cross := sums[3:6], sums[6:9], sums[9:12]
	inertia := mat.NewDense(3, 3, []float64{
		square[1] + square[2], -cross[2], -cross[1],
		-cross[2], square[0] + square[2], -cross[0],
		-cross[1], -cross[0], square[0] + square[1],
	})
	// Atoms in a line have no inertia about it.
	var factors mat.SVD
	if !atom.Finite(sums...) || !factors.Factorize(inertia, mat.SVDFull) || factors.Rank(1e-9) == 0 {
		return
	}
	k := zeroRotationKernel{edges: about.edges, centre: about.centre}
	factors.SolveVecTo(mat.NewVecDense(3, k.omega[:]), mat.NewVecDense(3, angular), factors.Rank(1e-9))
	k.run(s, s.Group)
}

type sumMotion struct{}

//mdsync:kernel
func (sumMotion) Atom(m peratom.Mass, v peratom.Velocity, momentum *[3]peratom.Sum, energy, mass *peratom.Sum) {
	for a := range 3 {
		momentum[a].Add(m * v[a])
	}
	energy.Add(m * (v[0]*v[0] + v[1]*v[1] + v[2]*v[2]))
	mass.Add(m)
}

type sumRotation struct{ edges, centre md.Vec }

//mdsync:kernel
func (k sumRotation) Atom(
	m peratom.Mass, x peratom.Position, image peratom.Image, v peratom.Velocity,
	first, angular, square, cross *[3]peratom.Sum,
) {
	var d md.Vec
	for a := range 3 {
		d[a] = x[a] + float64(image[a])*k.edges[a] - k.centre[a]
	}
	for a := range 3 {
		first[a].Add(m * d[a])
		angular[a].Add(m * (d[(a+1)%3]*v[(a+2)%3] - d[(a+2)%3]*v[(a+1)%3]))
		square[a].Add(m * d[a] * d[a])
		cross[a].Add(m * d[(a+1)%3] * d[(a+2)%3])
	}
}

type zeroRotationKernel struct{ edges, centre, omega md.Vec }

//mdsync:kernel
func (k zeroRotationKernel) Atom(x peratom.Position, image peratom.Image, v *peratom.Velocity) {
	var d md.Vec
	for a := range 3 {
		d[a] = x[a] + float64(image[a])*k.edges[a] - k.centre[a]
	}
	for a := range 3 {
		v[a] -= k.omega[(a+1)%3]*d[(a+2)%3] - k.omega[(a+2)%3]*d[(a+1)%3]
	}
}
