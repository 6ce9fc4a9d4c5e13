// Package mdsync runs molecular dynamics on a device, and copies to the host
// only what observers ask for.
//
// [Run] runs an input. To read results as they come, implement [md.Observer];
// to change the atoms, [md.Fix]; to add a potential, [md.PairFunction];
// to change what is copied, define a [gpu.Strategy]. [Compare] and [Explain]
// then show what those cost, as the commands do.
package mdsync

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/compare"
	"github.com/mdsync/mdsync/internal/tools/explain"
	"github.com/mdsync/mdsync/internal/tools/report"
	"github.com/mdsync/mdsync/md"
)

// Options are the command's flags of the same names. The zero value gives the defaults.
type Options struct {
	Set       []string // KEY=VALUE
	Var       []string // NAME=VALUE
	Device    string
	Precision string // "auto", "mixed" or "double"
	Ranks     int    // goroutines of this process
	Threads   int
	Audit     bool
	Strategy  gpu.Strategy

	// Observers are served along with the input's thermo and dumps.
	Observers []md.Observer
	// Fixes act on the host, after the input's own.
	Fixes []md.Fix
	// PairFunctions are pair styles that the input may use, beside mdsync's own.
	PairFunctions []md.PairFunction
	// Log receives what the command would print, unless it is nil.
	Log io.Writer
	// Forget skips the syncs of these fields, which makes the run wrong on purpose.
	Forget md.Field
}

// Run runs a .toml file, a LAMMPS script or a bundled input. Cancelling ctx ends
// it after the current step. A run that is cancelled, or that fails the input's
// expectations, returns its result along with the error.
func Run(ctx context.Context, input string, options Options) (result *Result, err error) {
	defer fault.Catch(&err)
	program, ranks := options.load(input)
	s, err := job.Run(ctx, ranks, program, options.internal())
	return resultOf(s), err
}

// Compare runs an input under each built-in strategy, and then under options.Strategy if that is another.
// It returns each one's median run, and fails unless all end in the same state. With 0 repeats it
// makes as many as about 12 seconds allow. Fixes and observers serve in every run, so a fix must keep
// nothing from one run to the next.
func Compare(ctx context.Context, input string, repeats int, options Options) (results []*Result, err error) {
	defer fault.Catch(&err)
	program, ranks := options.load(input)
	c := compare.Comparison{Options: options.internal(), Repeats: repeats}
	c.Cases = []compare.Case{{Program: program, Launcher: ranks}}
	own := options.Strategy
	switch {
	case repeats < 0:
		return nil, fault.Inputf("repeats must not be negative")
	case options.Forget != 0:
		return nil, fault.Inputf("strategies cannot be compared with Forget, which makes their results differ")
	case own == gpu.Strategy{} || slices.Contains(gpu.Strategies(), own):
	case own.Name == "" ||
		slices.ContainsFunc(gpu.Strategies(), func(s gpu.Strategy) bool { return s.Name == own.Name }):
		return nil, fault.Inputf("the strategy needs a name of its own, not %q", own.Name)
	default:
		c.Own = []gpu.Strategy{own}
	}
	runs, err := c.Run(ctx)
	if runs == nil {
		return nil, err
	}
	for _, run := range runs {
		results = append(results, resultOf(run))
	}
	return results, errors.Join(err, options.print(report.Comparison(runs)))
}

// Explain runs up to so many steps and writes none of the input's files. It tells options.Log
// which fields cross at each step, and why.
func Explain(ctx context.Context, input string, steps int64, options Options) (result *Result, err error) {
	defer fault.Catch(&err)
	program, ranks := options.load(input)
	if steps < 1 || steps > explain.MaxSteps {
		return nil, fault.Inputf("steps must be from 1 to %d", explain.MaxSteps)
	}
	shortened := options.internal()
	shortened.MaxSteps = steps
	text, s, err := explain.Run(ctx, ranks, program, shortened)
	return resultOf(s), errors.Join(err, options.print(text))
}

func (o Options) load(input string) (*config.Program, comm.Launcher) {
	program := fault.Must(job.Load(input, o.Set, o.Var))
	if o.Ranks < 0 || o.Ranks > comm.MaxGoroutines {
		fault.Raise(fault.Inputf("Ranks must be from 0 to %d", comm.MaxGoroutines))
	}
	return program, comm.Goroutines(cmp.Or(o.Ranks, program.DefaultRanks()))
}

func (o Options) internal() job.Options {
	return job.Options{
		Device: o.Device, Precision: o.Precision, Threads: o.Threads, Audit: o.Audit, Strategy: o.Strategy,
		Observers: o.Observers, Fixes: o.Fixes, PairFunctions: o.PairFunctions, Log: o.Log, Forget: o.Forget,
		Header: report.Header, Footer: report.Footer,
	}
}

func (o Options) print(text string) error {
	_, err := io.WriteString(cmp.Or(o.Log, io.Discard), text)
	return err
}
