package fix

import "math"

// chain is a Nosé-Hoover chain. Its first link drives twice some kinetic energy, K, towards n kB T,
// and each further link does the same to the one before:
//
//	Q₀ η̈₀ = K − n kB T − Q₀ η̇₀ η̇₁
//	Qⱼ η̈ⱼ = Qⱼ₋₁ η̇ⱼ₋₁² − kB T − Qⱼ η̇ⱼ η̇ⱼ₊₁
//
// It is split as in Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117 (1996).
type chain struct {
	links []link
	loops int64   // parts of each half step
	drag  float64 // what each part leaves of a rate
}

type link struct{ position, rate, push, mass float64 }

// setMasses sets the masses that make the chain swing with a given period.
func (c *chain) setMasses(freedom, kT, period float64) {
	for j := range c.links {
		c.links[j].mass, freedom = freedom*kT*period*period, 1
	}
}

// press sets the push on a link past the first.
func (c *chain) press(j int, kT float64) {
	c.links[j].push = (2*c.links[j-1].kinetic() - kT) / c.links[j].mass
}

func (c *chain) setForces(kT float64) {
	for j := 1; j < len(c.links); j++ {
		c.press(j, kT)
	}
}

func (l link) kinetic() float64 { return float64(l.mass*l.rate*l.rate) / 2 }

// advance takes the chain through half a step, and returns what to multiply the velocities by.
func (c *chain) advance(timestep, energy, freedom, kT float64) (factor float64) {
	factor = 1
	part := timestep / 2 / float64(c.loops)
	pressFirst := func() {
		if first := &c.links[0]; first.mass > 0 {
			first.push = (float64(energy*factor*factor) - float64(freedom*kT)) / first.mass
		}
	}
	kick := func(j int, drag float64) {
		l, friction := &c.links[j], 1.0
		if j+1 < len(c.links) {
			friction = math.Exp(-part / 4 * c.links[j+1].rate)
		}
		l.rate = (float64(l.rate*friction) + float64(l.push*part/2)) * drag * friction
	}
	for n := int64(0); n < c.loops && len(c.links) > 0; n++ {
		pressFirst()
		for j := len(c.links) - 1; j >= 0; j-- {
			kick(j, c.drag)
		}
		factor *= math.Exp(-part * c.links[0].rate)
		pressFirst()
		for j := range c.links {
			c.links[j].position += float64(part * c.links[j].rate)
			if j > 0 {
				c.press(j, kT)
			}
			kick(j, 1)
		}
	}
	return factor
}

// state returns each link's position and then each one's rate, and likewise their potential and kinetic energies.
func (c *chain) state(freedom, kT float64) (coordinates, energies []float64) {
	n := len(c.links)
	coordinates, energies = make([]float64, 2*n), make([]float64, 2*n)
	for j, l := range c.links {
		coordinates[j], coordinates[n+j] = l.position, l.rate
		energies[j], energies[n+j], freedom = freedom*kT*l.position, l.kinetic(), 1
	}
	return coordinates, energies
}

// saved lists what a restart holds. The rest follows from it.
func (c *chain) saved() (values []*float64) {
	for j := range c.links {
		values = append(values, &c.links[j].position, &c.links[j].rate)
	}
	return values
}
