package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// play checks a program, measures what its link model needs, and runs it. Failures
// are raised. verdict is for a run that ended in good order, but not as it should have.
func play(
	ctx context.Context, site *Site, program *config.Program, options Options,
) (result *summary.Summary, verdict error) {
	found := fault.Must(check(ctx, site, program, options))
	if found.scalesLink && options.AtomStepSeconds == 0 {
		options.AtomStepSeconds = measureStep(ctx, site, program, options, found)
	}

	m := newMachine(ctx, site, program, options, found, nil)
	if options.Checked != nil && site.World.Rank() == 0 {
		fault.Raise(options.Checked())
	}
	for _, note := range slices.Concat(options.Notes, site.Notes()) {
		m.Note(note)
	}
	fault.Raise(m.play())
	m.interrupted = m.interrupted || m.signalled()
	result = m.summarise()
	if result == nil {
		return nil, nil
	}
	if m.started {
		fault.Raise(m.print(report.Footer(result)))
	}
	if result.Interrupted {
		saved := ""
		if m.savedAs != "" {
			saved = ", and " + m.savedAs + " is the restart"
		}
		return result, fmt.Errorf("interrupted after step %d; the files are complete up to there%s", m.step, saved)
	}
	if options.NoExpect {
		return result, nil
	}
	return result, fault.List(result.UnmetErrors())
}

// check plays a program dry, as often as it takes to go both ways wherever a run would decide.
func check(ctx context.Context, site *Site, program *config.Program, options Options) (found findings, err error) {
	found.densities, found.hostStyles = map[int]float64{}, map[string]bool{}
	err = config.Explore(func(branches *config.Branches) error {
		m := newMachine(ctx, site, program, options, found, branches)
		err := m.play()
		found = m.findings
		found.totalSteps = max(found.totalSteps, m.steps)
		return err
	})
	return found, fault.Input(err)
}

// measureStep returns a rank's time for one atom's step, with no output and no link model.
func measureStep(ctx context.Context, site *Site, program *config.Program, options Options, found findings) float64 {
	const steps = 60
	options.calibrating = true
	options.NoOutput = true
	options.NoFiles = true
	options.MaxSteps = steps
	options.Log = io.Discard
	options.Warn = io.Discard
	options.Progress = nil
	options.Watch = nil
	options.Audit = false
	m := newMachine(ctx, site, program, options, found, nil)
	fault.Raise(m.play())
	computing := summary.Breakdown(m.world.Record.Times).Comp
	return m.world.ReduceOne(comm.Sum, computing) / max(m.atomSteps, 1)
}

// AtomStepSeconds measures what Options.AtomStepSeconds takes, so that several runs can share one
// link scale. It only checks the input, and returns 0, if options has the time or the link model needs none.
func AtomStepSeconds(
	ctx context.Context, launcher comm.Launcher, program *config.Program, options Options,
) (seconds float64, err error) {
	options.Threads = cmp.Or(options.Threads, program.Threads)
	if err := options.Resolve(); err != nil {
		return 0, err
	}
	err = Launch(launcher, options, func(site *Site) error {
		found, err := check(ctx, site, program, options)
		if err != nil || !found.scalesLink || options.AtomStepSeconds != 0 {
			return err
		}
		measured := measureStep(ctx, site, program, options, found)
		if !comm.InProcess(launcher) || site.World.Rank() == 0 {
			seconds = measured
		}
		return nil
	})
	return seconds, err
}

// play runs the program to its end, and closes the files whatever happens.
func (m *machine) play() (err error) {
	defer func() {
		closing := errors.Join(m.closeFiles(), m.removeScratch())
		if errors.Is(err, errEnough) || err == nil {
			err = closing
		}
	}()
	defer fault.Catch(&err)
	fault.Raise(m.prepareFiles())
	return m.program.Execute(m)
}

// signalled reports whether any rank has been told to stop. The loop asks only while it has steps left.
func (m *machine) signalled() bool {
	stop := 0.0
	if m.ctx.Err() != nil {
		stop = 1
	}
	return m.world.ReduceOne(comm.Max, stop) > 0
}
