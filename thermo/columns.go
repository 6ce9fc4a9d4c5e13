package thermo

import "github.com/mdsync/mdsync/md"

// With K = Σ m v⊗v, W = Σ r⊗f over pairs, and N atoms in a volume V:
//
//	ke = ½ tr K
//	T  = tr K / ((3N − 3) kB)
//	P  = (K + W) / V

// column is one thermo keyword. Its sums are all that a run computes and copies for it.
type column struct {
	title     string
	sums      md.Sum
	value     func(state) float64
	extensive bool // printed per atom when the input asks for that
	whole     bool
}

// state is a frame, and the one constant that frames do not hold.
type state struct {
	md.Frame
	totalMass float64
}

var columns = map[string]column{
	"step":  {title: "Step", whole: true, value: func(s state) float64 { return float64(s.Step()) }},
	"atoms": {title: "Atoms", whole: true, value: func(s state) float64 { return float64(s.Atoms()) }},
	"time":  {title: "Time", value: state.Time},
	"cpu":   {title: "CPU", value: state.Elapsed},

	"temp":     {title: "Temp", sums: md.Kinetic, value: state.temperature},
	"ke":       {title: "KinEng", sums: md.Kinetic, extensive: true, value: state.kineticEnergy},
	"pe":       {title: "PotEng", sums: md.Potential, extensive: true, value: state.Potential},
	"epair":    {title: "E_pair", sums: md.Potential, extensive: true, value: state.Potential},
	"evdwl":    {title: "E_vdwl", sums: md.Potential, extensive: true, value: state.Potential},
	"etotal":   {title: "TotEng", sums: md.Kinetic | md.Potential, extensive: true, value: state.totalEnergy},
	"enthalpy": {title: "Enthalpy", sums: md.Kinetic | md.Potential | md.Virial, extensive: true, value: state.enthalpy},

	// There are no bonds or charges.
	"emol": zero("E_mol"), "ebond": zero("E_bond"), "eangle": zero("E_angle"), "edihed": zero("E_dihed"), "eimp": zero("E_impro"),
	"ecoul": zero("E_coul"), "elong": zero("E_long"),

	"press": {title: "Press", sums: md.Kinetic | md.Virial, value: state.pressure},
	"pxx":   stress("Pxx", 0),
	"pyy":   stress("Pyy", 1),
	"pzz":   stress("Pzz", 2),
	"pxy":   stress("Pxy", 3),
	"pxz":   stress("Pxz", 4),
	"pyz":   stress("Pyz", 5),

	"vol":     {title: "Volume", value: func(s state) float64 { return s.Box().Volume() }},
	"density": {title: "Density", value: func(s state) float64 { return s.Units().ToDensity * s.totalMass / s.Box().Volume() }},
	"lx":      edge("Lx", 0),
	"ly":      edge("Ly", 1),
	"lz":      edge("Lz", 2),

	"fmax":  {title: "Fmax", sums: md.ForceMax, value: state.ForceMax},
	"fnorm": {title: "Fnorm", sums: md.ForceNorm, value: state.ForceNorm},
}

func zero(title string) column { return column{title: title, value: func(state) float64 { return 0 }} }

func stress(title string, component int) column {
	return column{title: title, sums: md.Kinetic | md.VirialTensor, value: func(s state) float64 {
		return (s.Kinetic()[component] + s.VirialTensor()[component]) / s.Box().Volume() * s.Units().ToPressure
	}}
}

func edge(title string, axis int) column {
	return column{title: title, value: func(s state) float64 { return s.Box().Edges()[axis] }}
}

func (s state) kineticEnergy() float64 {
	kinetic := s.Kinetic()
	if s.Atoms() < 2 {
		return 0 // no degrees of freedom, as LAMMPS counts them
	}
	return (kinetic[0] + kinetic[1] + kinetic[2]) / 2
}

func (s state) temperature() float64 {
	return 2 * s.kineticEnergy() / (float64(max(3*s.Atoms()-3, 1)) * s.Units().Boltzmann)
}

func (s state) totalEnergy() float64 { return s.kineticEnergy() + s.Potential() }

func (s state) pressure() float64 {
	return (2*s.kineticEnergy() + s.Virial()) / (3 * s.Box().Volume()) * s.Units().ToPressure
}

func (s state) enthalpy() float64 {
	return s.totalEnergy() + s.pressure()*s.Box().Volume()/s.Units().ToPressure
}
