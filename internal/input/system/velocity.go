package system

import (
	"cmp"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// MaxSeed is the highest seed that the generator takes.
const MaxSeed = modulus - 1

// Heat describes random velocities for a group.
type Heat struct {
	Group       uint32
	Temperature float64
	Seed        int32
	Gaussian    bool
	// Loop is geom for a stream for each atom, all for one in the order of the ids,
	// or local for one in LAMMPS's order of the group.
	Loop      string
	KeepDrift bool // leave the centre of mass moving
	Add       bool // add to the present velocities
	// If they are set, StopRotation comes before the scaling, and Measure gives the temperature that it starts from.
	StopRotation func()
	Measure      func() float64
}

// CreateVelocities draws velocities and scales them to the temperature.
func (s *System) CreateVelocities(heat Heat) {
	s.Complete()
	if heat.Loop == "all" && s.highest != s.Count {
		fault.Raisef("loop all needs ids that run from 1 without gaps: use loop geom")
	}
	atoms, members := s.edit(), s.members(heat.Group)
	x, v, turns, types := atoms.X(), atoms.V(), atoms.ID(), atoms.Type()
	var before []md.Vec
	if heat.Add {
		before = slices.Clone(v)
	}
	shared, drawn, byPosition := warmedUp(heat.Seed, 0), int32(0), heat.Loop == "geom"
	if heat.Loop == "local" && !s.CountOnly {
		shared, turns = warmedUp(heat.Seed, 100), s.turnsAmong(members)
	}
	if !byPosition {
		slices.SortFunc(members, func(a, b int32) int { return cmp.Compare(turns[a], turns[b]) })
	}
	var momentum [4]float64 // and the mass
	for _, i := range members {
		if byPosition {
			own := streamAt(heat.Seed, x[i])
			v[i] = own.vector(heat.Gaussian)
		}
		for ; !byPosition && drawn < turns[i]; drawn++ {
			v[i] = shared.vector(heat.Gaussian)
		}
		if s.Space.Flat {
			v[i][2] = 0
		}
		mass := s.Masses[types[i]]
		for axis := range 3 {
			v[i][axis] *= 1 / math.Sqrt(mass)
			momentum[axis] += float64(mass * v[i][axis])
		}
		momentum[3] += mass
	}
	s.addUp(momentum[:])
	for _, i := range members {
		for axis := 0; axis < 3 && !heat.KeepDrift; axis++ {
			v[i][axis] -= momentum[axis] / momentum[3]
		}
	}
	if heat.StopRotation != nil && !s.CountOnly {
		heat.StopRotation()
	}
	s.ScaleVelocities(heat)
	if !heat.Add {
		return
	}
	for _, i := range members {
		for axis := range 3 {
			v[i][axis] += before[i][axis]
		}
	}
}

// turnsAmong numbers some atoms from 1, in their order over all ranks.
func (s *System) turnsAmong(members []int32) []int32 {
	places, own := s.placesNow(), make([]int32, len(members))
	for k, i := range members {
		own[k] = places[i]
	}
	all, turns := slices.Sorted(slices.Values(comm.Pool(s.World, own))), make([]int32, len(places))
	for _, i := range members {
		at, _ := slices.BinarySearch(all, places[i])
		turns[i] = int32(at + 1)
	}
	return turns
}

// ScaleVelocities brings the group to the temperature.
func (s *System) ScaleVelocities(heat Heat) {
	s.Complete()
	atoms, members := s.edit(), s.members(heat.Group)
	v, types := atoms.V(), atoms.Type()
	sums := []float64{0, float64(len(members))}
	for _, i := range members {
		sums[0] += float64(
			s.Masses[types[i]] * (float64(v[i][0]*v[i][0]) + float64(v[i][1]*v[i][1]) + float64(v[i][2]*v[i][2])),
		)
	}
	s.addUp(sums)
	present := sums[0] * s.Units.ToEnergy / (float64(s.Space.Dimensions()) * (sums[1] - 1) * s.Units.Boltzmann)
	if heat.Measure != nil && !s.CountOnly {
		present = heat.Measure()
	}
	if s.Count < 2 && !s.Estimated || !s.CountOnly && !(present > 0 && present < math.Inf(1)) {
		fault.Raisef("a temperature needs at least two atoms, and some motion to scale")
	}
	factor := math.Sqrt(heat.Temperature / present)
	for _, i := range members {
		v[i] = md.Vec{v[i][0] * factor, v[i][1] * factor, v[i][2] * factor}
	}
}

// SetVelocities sets a group's velocity, or adds to it. A NaN leaves that component alone.
func (s *System) SetVelocities(group uint32, velocity md.Vec, add bool) {
	s.Change(InGroup(group), func(r *atom.Record) {
		for axis, component := range velocity {
			switch {
			case math.IsNaN(component):
			case add:
				r.V[axis] += component
			default:
				r.V[axis] = component
			}
		}
	})
}

func (s *System) members(group uint32) []int32 {
	masks := s.Atoms().Mask()
	members := make([]int32, 0, len(masks))
	for i, mask := range masks {
		if mask&group != 0 {
			members = append(members, int32(i))
		}
	}
	return members
}
