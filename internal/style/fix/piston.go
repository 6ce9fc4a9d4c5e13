package fix

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// piston is the box's part in the equations of Shinoda, Shiga and Mikami, Phys. Rev. B 69, 134103 (2004).
// Each axis has a strain ω, with a mass W and a chain that keeps it warm:
//
//	L̇ = ω̇ L
//	W ω̈ = V (P − P̄₀) − stress + K/(3N)
//	v̇ = −(ω̇ + Σω̇/(3N)) v
//
// P̄₀ is the mean target. The stress holds what the axes' own targets differ from it, against a reference box.
type piston struct {
	barostat
	count     float64 // of the axes
	chain     chain
	mtk       bool   // keep the two terms in 1/N
	fixed     md.Vec // the point that the box grows about
	resetting int64  // steps between new reference boxes, or 0

	reference          md.Box
	kT                 float64 // that the masses go by
	strain, rate, mass md.Vec
	drag               float64
	mean               float64
	excess             md.Vec // of each target over the mean
}

func (p *piston) period() float64 {
	shortest := math.Inf(1)
	for _, axis := range p.axes {
		if axis.on {
			shortest = min(shortest, axis.damping)
		}
	}
	return shortest
}

func (p *piston) setUp(s *style.Step, kT, drag float64) {
	p.setTarget(s)
	if !s.Continues() {
		p.kT = kT
	}
	for k, axis := range p.axes {
		p.mass[k] = float64(s.Atoms+1) * p.kT * axis.damping * axis.damping
	}
	p.drag = 1 - s.Timestep*drag/p.period()/float64(p.chain.loops)
	p.chain.drag = p.drag
	p.chain.setMasses(1, p.kT, p.period())
	p.chain.setForces(kT)
}

// setTarget sets this step's targets.
func (p *piston) setTarget(s *style.Step) {
	wanted := p.wanted(s)
	p.mean = (wanted[0] + wanted[1] + wanted[2]) / p.count
	if !p.separate {
		return
	}
	if p.resetting > 0 && (s.Number-s.Ramp[0])%p.resetting == 0 {
		p.reference = s.Box()
	}
	p.excess = md.Vec{wanted[0] - p.mean, wanted[1] - p.mean, wanted[2] - p.mean}
}

// stress is in units of pressure times volume.
func (p *piston) stress(s *style.Step, axis int) float64 {
	stretch := s.Box().Edges()[axis] / p.reference.Edges()[axis]
	return float64(s.Space.Volume(p.reference) * p.excess[axis] * stretch * stretch)
}

// accelerate gives the strains half a kick.
func (p *piston) accelerate(s *style.Step, heat style.Heat) {
	present, kinetic := p.present(s), 0.0
	for k, axis := range p.axes {
		if axis.on && p.mtk {
			kinetic += heat.Kinetic[k] / (p.count * float64(s.Atoms))
		}
	}
	for k, axis := range p.axes {
		if axis.on {
			force := (float64((present[k]-p.mean)*s.Space.Volume(s.Box()))-p.stress(s, k))/s.Units.ToPressure + kinetic
			p.rate[k] = (p.rate[k] + float64(force/p.mass[k]*s.Timestep/2)) * p.drag
		}
	}
}

// slowing returns what half a step multiplies the velocities by.
func (p *piston) slowing(s *style.Step) (factor md.Vec) {
	common := 0.0
	if p.mtk {
		common = (p.rate[0] + p.rate[1] + p.rate[2]) / (p.count * float64(s.Atoms))
	}
	for k, rate := range p.rate {
		factor[k] = math.Exp(-s.Timestep / 2 * (rate + common))
	}
	return factor
}

// expanded moves the strains on by half a step, and returns the box that follows from one.
func (p *piston) expanded(s *style.Step, box md.Box) md.Box {
	var factor md.Vec
	for k, rate := range p.rate {
		p.strain[k] += float64(s.Timestep / 2 * rate)
		factor[k] = math.Exp(s.Timestep / 2 * rate)
	}
	return stretched(box, p.fixed, factor)
}

// drift moves the atoms, between the box's two half steps.
func (p *piston) drift(s *style.Step) {
	before := s.Box()
	midway := p.expanded(s, before)
	after := p.expanded(s, midway)
	if p.dilated != s.Group {
		resize(s, midway, p.dilated)
		drift(s)
		resize(s, after, p.dilated)
		return
	}
	k := move{from: before.Lo, factor: ratio(after, before), to: after.Lo, time: ratio(after, midway)}
	floats.Scale(s.Timestep, k.time[:])
	s.SetBox(after)
	k.run(s, s.Group)
}

// warm takes the chain through half a step.
func (p *piston) warm(s *style.Step, kT float64) {
	energy, freedom := 0.0, p.count
	for k, rate := range p.rate {
		energy += float64(p.mass[k] * rate * rate)
	}
	if p.isotropic() {
		freedom = 1
	}
	factor := p.chain.advance(s.Timestep, energy, freedom, kT)
	p.rate = md.Vec{p.rate[0] * factor, p.rate[1] * factor, p.rate[2] * factor}
}

// state is as a chain's: for the strains, then for their chain, and last the stress's energy if there is one.
// As in LAMMPS, axes that are all coupled are listed as one, and only total
// counts the chain's first link once for each axis.
func (p *piston) state(s *style.Step, kT float64) (coordinates, energies []float64, total float64) {
	var potential, kinetic md.Vec
	stored, grown := 0.0, s.Space.Volume(s.Box())-s.Space.Volume(p.reference)
	for k, axis := range p.axes {
		if axis.on {
			potential[k] = p.mean * grown / (p.count * s.Units.ToPressure)
			kinetic[k] = p.mass[k] * p.rate[k] * p.rate[k] / 2
		}
		stored += p.stress(s, k) / 2 / s.Units.ToPressure
		total += potential[k] + kinetic[k]
	}
	shown := p.shown()
	if shown == 1 {
		potential[0], kinetic[0] = p.count*potential[0], p.count*kinetic[0]
	}
	_, counted := p.chain.state(p.count, kT)
	total += floats.Sum(counted) + stored
	chainCoordinates, chainEnergies := p.chain.state(1, kT)
	energies = slices.Concat(potential[:shown], kinetic[:shown], chainEnergies)
	if p.separate {
		energies = append(energies, stored)
	}
	return slices.Concat(p.strain[:shown], p.rate[:shown], chainCoordinates), energies, total
}

func (p *piston) shown() int {
	if p.isotropic() {
		return 1
	}
	return 3
}
