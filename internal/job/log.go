package job

import (
	"cmp"
	"fmt"
	"io"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/style/minimize"
)

// This file has the lines of the log that parsers of LAMMPS's logs look for.

func (r *runner) print(text string) { fault.Must(io.WriteString(r.log, text)) }

func (r *runner) printHeader() {
	if !r.started && r.options.Header != nil {
		r.print(r.options.Header(r.describe()))
	}
	r.started = true
	if library := r.world.Library(); r.site.gpuAware(&r.options) && !library.GPUAware {
		r.log.Note("--gpu-aware on: " + library.Name +
			" does not say that it takes device buffers, and gets them all the same")
	}
}

// memoryLine comes just before thermo's table.
func (r *runner) memoryLine(model *device.Model) string {
	own := r.site.deviceBytes(r.state.System(), model, float64(r.tracker.Owned())) / (1 << 20)
	extremes := []float64{-own, own}
	r.world.Reduce(comm.Max, extremes)
	mean := r.world.ReduceOne(comm.Sum, own) / float64(r.world.Size())
	return fmt.Sprintf("Per MPI rank memory allocation (min/avg/max) = %.4g | %.4g | %.4g Mbytes\n",
		-extremes[0], mean, extremes[1])
}

// printLoop reports a run's timed steps.
func (r *runner) printLoop(p *plan.Plan, seconds float64, steps int64, minimized minimize.Report) {
	atoms := r.state.System().Count
	text := fmt.Sprintf("Loop time of %.6g on %d procs for %d steps with %d atoms\n\n", seconds, r.world.Size(), steps,
		atoms)
	if p.Minimize != nil { // no time has passed, so there is no performance in ns/day
		if minimized.Iterations == p.Run.Steps {
			minimized.Reason = cmp.Or(minimized.Reason, "max iterations")
		}
		minimized.Reason = cmp.Or(minimized.Reason, "walltime limit reached")
		r.print(text + minimized.String())
		return
	}
	rate := 0.0
	if seconds > 0 {
		rate = float64(steps) / seconds
	}
	perDay := rate * p.Model.Timestep * 86400
	simulated := fmt.Sprintf("%.3f tau/day", perDay)
	if nanoseconds, ok := map[string]float64{"metal": 1e-3, "real": 1e-6}[p.Model.Units.Name]; ok && rate > 0 {
		simulated = fmt.Sprintf("%.3f ns/day, %.3f hours/ns", perDay*nanoseconds, 24/(perDay*nanoseconds))
	} else if ok {
		simulated = "0.000 ns/day, 0.000 hours/ns"
	}
	r.print(text + fmt.Sprintf("Performance: %s, %.3f timesteps/s, %.3f Matom-step/s\n", simulated, rate,
		rate*float64(atoms)/1e6))
}
