package recording

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Minimizes tells a minimizer's loop from an integrator's.
func (r Run) Minimizes() bool {
	class, _ := methodOf(r.Function)
	return strings.HasPrefix(class, "Min")
}

// The library counts steps by the calls that the loop makes. Other loops make theirs from functions further in.
func (r Run) countsSteps() bool { return strings.Contains(r.Function, "Verlet") }

// takeFromLog gives the runs LAMMPS's own steps and times, if the log has the same runs.
// The library cannot tell a run of no steps from one of a single step, and does not see the last output being written.
// Steps that neither of them gives become 0.
func (r *Recording) takeFromLog(rank *Rank) {
	logged, loops := r.Log.Runs, int64(0)
	for _, run := range rank.Runs {
		loops += run.Loops
	}
	if lacking := loops - int64(len(logged)); lacking < 0 || lacking > 0 && rank.Finished {
		logged = nil
	}
	for k := range rank.Runs {
		run := &rank.Runs[k]
		own := logged[:min(run.Loops, int64(len(logged)))]
		logged = logged[len(own):]
		steps, seconds := int64(0), 0.0
		for _, part := range own {
			steps, seconds = steps+part.Steps, seconds+part.Seconds
		}
		counted := run.countsSteps()
		switch {
		case int64(len(own)) == run.Loops && (!counted || max(steps-run.Steps, run.Steps-steps) <= run.Loops):
			run.Steps, run.NS = steps, max(1e9*seconds, run.Copies.Both().Seconds()*1e9+run.KernelWaitNS)
		case !counted:
			run.Steps = 0
		}
	}
}

// AsLog returns what the job's log says, or else what the library counted, which lacks the atoms.
func (r *Recording) AsLog() (lammps.Log, error) {
	log := r.Log
	rows, _, err := r.Busiest().Details()
	if err != nil {
		return log, err
	}
	log.Unaware = r.Size > 1 && Relays(rows)
	if log.Runs != nil {
		return log, nil
	}
	for _, run := range r.Busiest().Runs {
		log.Runs = append(log.Runs,
			lammps.LoggedRun{Seconds: run.Seconds(), Ranks: r.Size, Steps: run.Steps, Builds: -1})
	}
	if log.Runs == nil {
		return log, fmt.Errorf("%s has no run, neither in its log nor in its ranks' files", r.Folder)
	}
	return log, nil
}

// ReadLog reads a log of LAMMPS's, or a recording in its place.
func ReadLog(path string) (lammps.Log, error) {
	if !IsFolder(path) {
		return textfile.Parse(path, lammps.ReadLog)
	}
	r, err := Read(path)
	if err != nil {
		return lammps.Log{}, err
	}
	return r.AsLog()
}
