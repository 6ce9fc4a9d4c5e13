// Package mdsync runs molecular dynamics on a device, and copies to the host
// only what observers ask for.
//
// [Run] runs an input. To read results as they come, implement [md.Observer];
// to change the atoms, [md.Fix]; to add a potential, [md.PairFunction];
// to change what is copied, define a [gpu.Strategy].
package mdsync

import (
	"cmp"
	"context"
	"io"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/sim"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Options are the command's flags of the same names. The zero value gives the defaults.
type Options struct {
	Set       []string // KEY=VALUE
	Var       []string // NAME=VALUE
	Device    string
	Precision string
	Ranks     int // goroutines of this process
	Threads   int
	Audit     bool
	Strategy  gpu.Strategy

	// Observers are served along with the input's thermo and dumps.
	Observers []md.Observer
	// Fixes act on the host, after the input's own.
	Fixes []md.Fix
	// PairFunctions are pair styles that the input may use, beside mdsync's own.
	PairFunctions []md.PairFunction
	// Log receives the LAMMPS-shaped log, unless it is nil.
	Log io.Writer
}

// Result holds the JSON summary's values of the same names.
type Result struct {
	Atoms, Steps int64
	FOM          float64 // Matom-steps/s
	Modelled     bool    // a link model shaped the times
	Thermo       []map[string]float64
	OutputBytes  map[string]int64
	LinkBytes    map[string]int64
}

// Run runs a .toml file, a LAMMPS script or a bundled input. Cancelling ctx ends
// it after the current step. A run that is cancelled, or that fails the input's
// expectations, returns its result along with the error.
func Run(ctx context.Context, input string, options Options) (*Result, error) {
	program, err := sim.Load(input, options.Set, options.Var)
	if err != nil {
		return nil, err
	}
	if options.Ranks < 0 || options.Ranks > comm.MaxGoroutines {
		return nil, fault.Inputf("Ranks must be from 0 to %d", comm.MaxGoroutines)
	}
	s, err := sim.Run(ctx, comm.Goroutines(cmp.Or(options.Ranks, program.DefaultRanks())), program, sim.Options{
		Device: options.Device, Precision: options.Precision, Threads: options.Threads, Audit: options.Audit,
		Strategy: options.Strategy, Observers: options.Observers, Fixes: options.Fixes, PairFunctions: options.PairFunctions, Log: options.Log,
	})
	if s == nil {
		return nil, err
	}
	return &Result{Atoms: s.Atoms, Steps: s.Steps, FOM: s.FOM, Modelled: s.Modelled, Thermo: s.Thermo, OutputBytes: s.OutputBytes, LinkBytes: s.LinkBytes}, err
}
