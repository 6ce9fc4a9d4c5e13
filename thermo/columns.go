package thermo

import "github.com/mdsync/mdsync/md"

// With K = Σ m v⊗v, W = Σ r⊗f over pairs, and N atoms in a volume V of d dimensions:
//
//	ke = ½ tr K
//	T  = tr K / ((dN − d) kB)
//	P  = (K + W) / V

// column is one thermo keyword. Its sums are all that a run computes and copies for it.
type column struct {
	title     string
	sums      md.Sum
	coupled   bool // it reads the sample named Coupling
	fixed     bool // and the one named FixEnergy, if any fix adds to that
	value     func(state) float64
	extensive bool // printed per atom when the input asks for that
	whole     bool
	clock     bool // it depends on the wall clock
}

// state is a frame, as a table sees it.
type state struct {
	md.Frame
	table *Table
	since moment // of the row before
}

// moment is the steps and the seconds since a run began.
type moment struct{ steps, seconds float64 }

var columns = map[string]column{
	"step":    {title: "Step", whole: true, value: func(s state) float64 { return float64(s.Step()) }},
	"atoms":   {title: "Atoms", whole: true, value: func(s state) float64 { return float64(s.Atoms()) }},
	"time":    {title: "Time", value: state.Time},
	"elapsed": {title: "Elapsed", whole: true, value: elapsedSteps},
	"dt":      {title: "Dt", value: func(s state) float64 { return s.Run().Timestep }},

	"cpu":        {title: "CPU", clock: true, value: state.Elapsed},
	"cpuremain":  {title: "CPULeft", clock: true, value: state.secondsLeft},
	"spcpu":      {title: "S/CPU", clock: true, value: state.stepsPerSecond},
	"tpcpu":      {title: "T/CPU", clock: true, value: state.timePerSecond},
	"timeremain": {title: "TimeoutLeft", clock: true, value: state.secondsToTimeout},

	"temp":  {title: "Temp", sums: md.Kinetic, value: state.temperature},
	"ke":    {title: "KinEng", sums: md.Kinetic, extensive: true, value: state.kineticEnergy},
	"pe":    {title: "PotEng", sums: md.Potential, fixed: true, extensive: true, value: state.potentialEnergy},
	"epair": {title: "E_pair", sums: md.Potential, extensive: true, value: state.Potential},
	"evdwl": {title: "E_vdwl", sums: md.Potential, extensive: true, value: state.Potential},
	"etotal": {
		title: "TotEng", sums: md.Kinetic | md.Potential, fixed: true, extensive: true, value: state.totalEnergy,
	},
	"enthalpy": {
		title: "Enthalpy", sums: md.Kinetic | md.Potential | md.Virial, fixed: true, extensive: true,
		value: state.enthalpy,
	},
	"etail":   {title: "E_tail", extensive: true, value: state.TailEnergy},
	"ecouple": {title: "Ecouple", coupled: true, extensive: true, value: state.coupling},
	"econserve": {
		title: "Econserve", sums: md.Kinetic | md.Potential, coupled: true, fixed: true, extensive: true,
		value: func(s state) float64 { return s.totalEnergy() + s.coupling() },
	},

	// There are no bonds or charges.
	"emol":   zero("E_mol"),
	"ebond":  zero("E_bond"),
	"eangle": zero("E_angle"),
	"edihed": zero("E_dihed"),
	"eimp":   zero("E_impro"),
	"ecoul":  zero("E_coul"),
	"elong":  zero("E_long"),

	"press": {title: "Press", sums: md.Kinetic | md.Virial, value: state.pressure},
	"pxx":   stress("Pxx", 0),
	"pyy":   stress("Pyy", 1),
	"pzz":   stress("Pzz", 2),
	"pxy":   stress("Pxy", 3),
	"pxz":   stress("Pxz", 4),
	"pyz":   stress("Pyz", 5),

	"vol":     {title: "Volume", value: state.Volume},
	"density": {title: "Density", value: state.density},
	"lx":      edge("Lx", 0),
	"ly":      edge("Ly", 1),
	"lz":      edge("Lz", 2),
	"xlo":     face("Xlo", 0, 0),
	"ylo":     face("Ylo", 0, 1),
	"zlo":     face("Zlo", 0, 2),
	"xhi":     face("Xhi", 1, 0),
	"yhi":     face("Yhi", 1, 1),
	"zhi":     face("Zhi", 1, 2),

	"xy": zero("Xy"),
	"xz": zero("Xz"),
	"yz": zero("Yz"),

	"fmax":  {title: "Fmax", sums: md.ForceMax, value: state.ForceMax},
	"fnorm": {title: "Fnorm", sums: md.ForceNorm, value: state.ForceNorm},
}

func zero(title string) column { return column{title: title, value: func(state) float64 { return 0 }} }

func stress(title string, component int) column {
	return column{title: title, sums: md.Kinetic | md.VirialTensor, value: func(s state) float64 {
		if s.table.barometer != nil {
			return s.Value(s.table.barometer[1+component])
		}
		return (s.Kinetic()[component] + s.VirialTensor()[component]) / s.Volume() * s.Units().ToPressure
	}}
}

func edge(title string, axis int) column {
	return column{title: title, value: func(s state) float64 { return s.Box().Edges()[axis] }}
}

func face(title string, side, axis int) column {
	return column{title: title, value: func(s state) float64 { return [2]md.Vec{s.Box().Lo, s.Box().Hi}[side][axis] }}
}

func (s state) density() float64 { return s.Units().ToDensity * s.TotalMass() / s.Volume() }

func (s state) coupling() float64 { return s.Value(Coupling) }

// Kinetic is the chosen thermometer's, if there is one.
func (s state) Kinetic() (tensor md.Tensor) {
	if s.table.thermometer == nil {
		return s.Frame.Kinetic()
	}
	for k, name := range s.table.thermometer[1:] {
		tensor[k] = s.Value(name)
	}
	return tensor
}

func (s state) kineticEnergy() float64 {
	kinetic := s.Kinetic()
	if s.Run().Atoms < 2 {
		return 0 // no degrees of freedom, as LAMMPS counts them
	}
	return (kinetic[0] + kinetic[1] + kinetic[2]) / 2
}

func (s state) temperature() float64 {
	if s.table.thermometer != nil {
		return s.Value(s.table.thermometer[0])
	}
	return 2 * s.kineticEnergy() / (s.dimensions() * float64(max(s.Run().Atoms-1, 1)) * s.Units().Boltzmann)
}

func (s state) dimensions() float64 { return float64(s.Run().Dimensions) }

func (s state) potentialEnergy() float64 {
	if s.table.settings.PE != "" {
		return s.Value("c_" + s.table.settings.PE)
	}
	if s.table.settings.FixEnergy {
		return s.Potential() + s.Value(FixEnergy)
	}
	return s.Potential()
}

func (s state) totalEnergy() float64 { return s.kineticEnergy() + s.potentialEnergy() }

func (s state) pressure() float64 {
	if s.table.barometer != nil {
		return s.Value(s.table.barometer[0])
	}
	return (2*s.kineticEnergy() + s.Virial()) / (s.dimensions() * s.Volume()) * s.Units().ToPressure
}

func (s state) enthalpy() float64 {
	return s.totalEnergy() + s.pressure()*s.Volume()/s.Units().ToPressure
}

// secondsLeft assumes that the run goes on as fast as it has come.
func (s state) secondsLeft() float64 {
	return s.Elapsed() * float64(max(s.Run().LastStep-s.Step(), 0)) / max(elapsedSteps(s), 1) * min(elapsedSteps(s), 1)
}

func (s state) stepsPerSecond() float64 {
	if s.Elapsed() <= s.since.seconds {
		return 0
	}
	return (elapsedSteps(s) - s.since.steps) / (s.Elapsed() - s.since.seconds)
}

func (s state) timePerSecond() float64 { return s.stepsPerSecond() * s.Run().Timestep }

func (s state) secondsToTimeout() float64 { return max(s.Run().TimeLimit-s.Elapsed(), 0) }

func elapsedSteps(s state) float64 { return float64(s.Step() - s.Run().FirstStep) }
