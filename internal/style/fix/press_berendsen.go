package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "press/berendsen",
	Arguments: "`iso`, `aniso`, `x`, `y`, `z`, `couple`, `modulus`, `dilate`",
}.RegisterFix(func(d *style.Definition) style.Fix {
	f := &pressBerendsen{every: every{1, md.EndOfStep}, modulus: 10}
	options := f.options(d)
	options["modulus"] = func() { f.modulus = d.Positive("a bulk modulus") }
	options["dilate"] = func() { f.dilatePartly(d) }
	d.Options(options)
	if f.check(d) == 0 {
		fault.Raisef("expected iso, aniso, x, y or z")
	}
	f.computes = d.Computes(atom.AllGroup, true)
	return f
})

// pressBerendsen multiplies each length by ∛(1 − (dt/τ)(P₀ − P)/B) at each step.
type pressBerendsen struct {
	every
	barostat
	modulus  float64
	computes *style.Computes
}

func (f *pressBerendsen) Start(s *style.Resolver) { f.start(s, f.computes) }

func (f *pressBerendsen) Apply(_ md.Hook, s *style.Step) {
	present, wanted, factor := f.present(s), f.wanted(s), alike(1)
	for k, axis := range f.axes {
		if axis.on {
			factor[k] = math.Cbrt(1 - s.Timestep/axis.damping*(wanted[k]-present[k])/f.modulus)
		}
	}
	resize(s, stretched(s.Box(), centre(s.Box()), factor), f.dilated)
}
