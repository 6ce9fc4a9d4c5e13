package job

import (
	"errors"
	"fmt"
	"time"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/job/files"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
	"github.com/mdsync/mdsync/thermo"
)

// executor is the config.Machine that really runs.
type executor struct {
	*files.Writer
	runner      *runner
	halted      bool // for good
	interrupted bool
}

// errEnough ends an input early, and is no failure.
var errEnough = errors.New("enough steps")

func (j job) newExecutor(found plan.Findings) *executor {
	world := j.newWorld()
	e := &executor{Writer: files.NewWriter(j.ctx, j.newState(found), world, j.options.files())}
	e.Start(j.site.emptySystem(world, false), e)
	if world.Rank() == 0 {
		e.Screen, e.Warn = j.options.Log, j.options.Warn
	} else {
		j.options.Progress, j.options.Watch, j.options.WatchOperations = nil, nil, nil
	}
	e.runner = &runner{job: j, world: world, state: e.State, log: e}
	return e
}

// execute takes the program to its end, and closes the files whatever happens.
func (e *executor) execute() (err error) {
	defer func() {
		closing := e.Close()
		if errors.Is(err, errEnough) || err == nil {
			err = closing
		}
	}()
	defer fault.Catch(&err)
	return e.runner.program.Execute(e)
}

func (e *executor) Run(stage config.Stage) {
	if e.outOfTime() || e.halted {
		return
	}
	r := e.runner
	p := r.resolve(stage)
	e.OpenDumps(p)
	rank, engine := r.equip(p, r.site.link(p.Link), nil, func(frame md.Frame, atoms atom.Arrays) {
		defer func(timeout time.Duration) { r.world.Timeout = timeout }(r.world.Timeout)
		r.world.Timeout = 0
		defer r.world.Record.Enter(profile.Output).Leave()
		e.SaveDuringRun(p, frame, atoms)
		r.world.Barrier()
	})
	if r.integrate(p, rank, engine, e.System().MoveToDevice(r.unload)) != p.Scene.Atoms-p.Model.Lost.Atoms {
		fault.Raisef("the number of atoms changed during the run")
	}
	e.interrupted, e.halted = r.signalled(), rank.Halted == style.HaltEveryRun
	e.halted = e.outOfTime() || e.halted
	if p.Restart.File != "" && (e.interrupted || p.Restart.AtEnd) {
		e.SaveLast(p)
	}
	if e.interrupted || r.options.MaxSteps > 0 && e.StepsDone >= r.options.MaxSteps {
		fault.Raise(errEnough)
	}
	if p.Run.WriteData != "" {
		e.WriteData(p.Run.WriteData, datafile.Pairs{})
	}
}

// Thermo reads the device, which the last run has left as it was.
func (e *executor) Thermo(keyword string) float64 {
	value := e.Keyword(keyword, (*style.Step).Now)
	if thermo.IsClock(keyword) { // all ranks must take the same branch on it
		return e.runner.world.ReduceOne(comm.Max, value)
	}
	return value
}

// SetDeadline also lets runs go ahead again after a fix halt, as in LAMMPS.
func (e *executor) SetDeadline(at time.Time) { e.Deadline, e.halted = at, false }

// outOfTime reports whether the deadline has passed, and says so.
func (e *executor) outOfTime() bool {
	passed := !e.Deadline.IsZero() && e.Thermo("timeremain") == 0
	if passed {
		e.Note(fmt.Sprintf("the limit of timer timeout was reached by step %d, so no more steps are taken", e.Step))
	}
	return passed
}

// A run knows every result, so it has nothing to guess.
func (*executor) Unforeseen() bool   { return false }
func (*executor) Choose(string) bool { return true }

func (e *executor) Clear() {
	e.halted = false
	e.Writer.Clear()
}
