package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "box/relax",
	Arguments: "`iso`, `aniso`, `x`, `y`, `z`, `couple`, `vmax`, `nreset`, `dilate`, `fixedpoint`",
	Values:    "The energy of the outer pressure",
	Minimizes: true,
}.RegisterFix(func(d *style.Definition) style.Fix {
	f := &boxRelax{farthest: 1e-4, fixed: centre(d.Box())}
	options := f.optionsWith(d, func() pressureAxis {
		pressure := d.Float("a pressure")
		return pressureAxis{on: true, start: pressure, stop: pressure}
	})
	options["vmax"] = func() { f.farthest = d.Positive("a strain") }
	options["nreset"] = func() { f.resetting = d.Int("an interval", 0, style.MaxInterval) }
	options["dilate"] = func() { f.dilatePartly(d) }
	options["fixedpoint"] = func() { f.fixed = md.Vec{d.Float("x"), d.Float("y"), d.Float("z")} }
	d.Options(options)
	count := f.check(d)
	if count == 0 {
		fault.Raisef("expected iso, aniso, x, y or z")
	}
	for _, axis := range f.axes {
		f.mean += axis.start / float64(count)
	}
	for _, axis := range f.axes {
		f.uneven = f.uneven || axis.on && math.Abs(axis.start-f.mean) > 1e-6
	}
	f.computes = d.Computes(atom.AllGroup, true, "virial")
	return f
})

// boxRelax has a minimization also change the box's lengths L. Its coordinates are s = L/L₀, or one s for all axes.
// With P the mean of the wanted pressures Pₐ, its energy is that of Parrinello and Rahman:
//
//	E = P V₀ (sₓ s_y s_z − 1) + ½ V₀ Σ (Pₐ − P) sₐ²
type boxRelax struct {
	barostat
	computes  *style.Computes
	mean      float64
	uneven    bool // the pressures differ, and only then does L₀ matter
	farthest  float64
	resetting int64 // the iterations after which L₀ becomes L
	fixed     md.Vec

	minimizing    bool
	reference     md.Box // of L₀
	initial, line md.Box // where the minimization and the present line search began
	energy        float64
	force         md.Vec
}

func (f *boxRelax) Start(s *style.Resolver) {
	f.minimizing, f.reference, f.initial = s.Minimizing(), s.GivenBox(), s.GivenBox()
	f.start(s, f.computes)
}

func (f *boxRelax) Hooks(int64) md.Hook {
	if !f.minimizing {
		return 0
	}
	return style.PostForce
}

// work returns the energy, its slopes by each s, and those of the volume as an energy for each unit of pressure.
func (f *boxRelax) work(s *style.Step) (energy float64, slopes, volumeSlopes md.Vec) {
	unit, strains := s.Space.Volume(f.reference)/s.Units.ToPressure, ratio(s.Box(), f.reference)
	for a, axis := range f.axes {
		if !axis.on {
			strains[a] = 1
		}
	}
	energy = f.mean * unit * (strains[0]*strains[1]*strains[2] - 1)
	for a, axis := range f.axes {
		if axis.on {
			volumeSlopes[a] = unit * strains[(a+1)%3] * strains[(a+2)%3]
			slopes[a] = f.mean * volumeSlopes[a]
		}
		if axis.on && f.uneven {
			extra := unit * (axis.start - f.mean) * strains[a]
			energy, slopes[a] = energy+extra*strains[a]/2, slopes[a]+extra
		}
	}
	return energy, slopes, volumeSlopes
}

func (f *boxRelax) Apply(_ md.Hook, s *style.Step) {
	energy, slopes, volumeSlopes := f.work(s)
	for a, pressure := range f.present(s) {
		f.force[a] = float64(pressure*volumeSlopes[a]) - slopes[a]
	}
	if f.isotropic() {
		f.force = md.Vec{f.force[0] + f.force[1] + f.force[2]}
	}
	f.energy = energy
}

func (f *boxRelax) Freedom() int { return map[bool]int{true: 1, false: 3}[f.isotropic()] }

func (f *boxRelax) Force() (float64, md.Vec) { return f.energy, f.force }
func (f *boxRelax) Farthest() float64        { return f.farthest }
func (f *boxRelax) BeginLine(s *style.Step)  { f.line = s.Box() }

func (f *boxRelax) MoveBox(s *style.Step, by md.Vec) {
	if f.isotropic() {
		by = alike(by[0])
	}
	box := s.Box()
	for a, axis := range f.axes {
		if axis.on {
			growth := by[a] * f.initial.Edges()[a] / f.line.Edges()[a] // as in LAMMPS, also after a reset
			box.Lo[a] = f.line.Lo[a] + float64((f.line.Lo[a]-f.fixed[a])*growth)
			box.Hi[a] = f.line.Hi[a] + float64((f.line.Hi[a]-f.fixed[a])*growth)
		}
	}
	resize(s, box, f.dilated)
}

func (f *boxRelax) EndLine(s *style.Step) (reset bool) {
	reset = f.uneven && f.resetting > 0 && (s.Number-s.FirstStep)%f.resetting == 0
	if reset {
		f.reference = s.Box()
	}
	return reset
}

func (f *boxRelax) Results() (scalar, vector style.Series) {
	return style.Series{Length: 1, Extensive: true, Sample: func(s *style.Step) style.Later {
		if s.Number == 0 { // as in LAMMPS
			return style.Known(0)
		}
		energy, _, _ := f.work(s)
		return style.Known(energy)
	}}, vector
}
