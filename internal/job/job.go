// Package job executes an input on every rank. Three machines can do that, and each has package plan resolve the runs:
// a validator takes no step, an executor really runs, and a predictor runs on a virtual device, clock and network.
package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job/plan"
)

// job is one program on one rank.
type job struct {
	ctx     context.Context
	site    *Site
	program *config.Program
	options Options
}

// Run validates a program and runs it. The process with rank 0 gets the summary,
// also when the run was interrupted or did not meet its expectations.
func Run(
	ctx context.Context, launcher comm.Launcher, program *config.Program, options Options,
) (result *summary.Summary, err error) {
	var verdict error
	err = launchValidated(ctx, launcher, program, options, func(j job, found plan.Findings) {
		s, failed := j.run(found)
		if j.site.World.Rank() == 0 {
			result, verdict = s, failed
		}
	})
	if err != nil {
		return nil, err
	}
	return result, comm.Agree(launcher, verdict)
}

// AtomStepSeconds validates a program, and returns Options.AtomStepSeconds, so that several runs can share one
// link scale. It measures that if the link model needs it and options lacks it.
func AtomStepSeconds(
	ctx context.Context, launcher comm.Launcher, program *config.Program, options Options,
) (seconds float64, err error) {
	err = launchValidated(ctx, launcher, program, options, func(j job, _ plan.Findings) {
		if !comm.InProcess(launcher) || j.site.World.Rank() == 0 {
			seconds = j.options.AtomStepSeconds
		}
	})
	return seconds, err
}

func launchValidated(
	ctx context.Context, launcher comm.Launcher, program *config.Program, options Options,
	body func(job, plan.Findings),
) error {
	options.Threads = cmp.Or(options.Threads, program.Threads)
	if err := options.Resolve(); err != nil {
		return err
	}
	return Launch(launcher, options, func(site *Site) {
		j := job{ctx, site, program, options}
		found := j.validate(func(v *validator) config.Machine { return v })
		if found.ScalesLink && options.AtomStepSeconds == 0 {
			e := j.calibration().newExecutor(found)
			fault.Raise(e.execute())
			j.options.AtomStepSeconds = e.runner.atomStepSeconds()
		}
		body(j, found)
	})
}

// run raises its failures. verdict is for a run that ended in good order, but not as it should have.
func (j job) run(found plan.Findings) (result *summary.Summary, verdict error) {
	if j.options.Checked != nil && j.site.World.Rank() == 0 {
		fault.Raise(j.options.Checked())
	}
	e := j.newExecutor(found)
	for _, note := range slices.Concat(j.options.Notes, j.site.Notes()) {
		e.Note(note)
	}
	fault.Raise(e.execute())
	r := e.runner
	interrupted, shares := e.interrupted || r.signalled(), comm.Gather(r.world, r.share())
	if shares == nil {
		return nil, nil
	}
	result = r.summarise(shares)
	result.Interrupted = interrupted
	if r.started && j.options.Footer != nil {
		r.print(j.options.Footer(result))
	}
	if interrupted {
		saved := ""
		if e.SavedAs != "" {
			saved = ", and " + e.SavedAs + " is the restart"
		}
		return result, fmt.Errorf("interrupted after step %d; the files are complete up to there%s", e.Step, saved)
	}
	if j.options.NoExpect {
		return result, nil
	}
	return result, fault.List(result.UnmetErrors())
}

// calibration returns a job of a few steps, with no output and no link model.
func (j job) calibration() job {
	o := &j.options
	o.calibrating, o.NoOutput, o.NoFiles, o.MaxSteps, o.Audit = true, true, true, 60, false
	o.Log, o.Warn, o.Progress, o.Watch, o.WatchOperations = io.Discard, io.Discard, nil, nil, nil
	return j
}

// atomStepSeconds returns a rank's time for one atom's step.
func (r *runner) atomStepSeconds() float64 {
	return r.world.ReduceOne(comm.Sum, summary.Breakdown(r.world.Record.Times).Comp) / max(r.atomSteps, 1)
}

// newWorld has a record of its own.
func (j job) newWorld() *comm.World {
	record := profile.NewRecord(j.site.newHost(), j.options.Detail)
	return &comm.World{Comm: j.site.World.Comm, Record: record, TimedBarrier: j.options.Barrier}
}

func (j job) newState(found plan.Findings) *plan.State {
	o := &j.options
	return &plan.State{Findings: found, Options: plan.Options{
		Precision: o.Precision, Overlap: o.Overlap, Observers: o.Observers, Fixes: o.Fixes, Pairs: o.PairFunctions,
	}}
}
