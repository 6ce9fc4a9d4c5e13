package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/text/outfile"
)

// invocation is the flags that the simulating commands share, and the ranks that they ask for.
type invocation struct {
	options        job.Options
	ranks          int
	sync           string
	set, variables []string
	forget         []string
	files          resultFiles

	launcher  comm.Launcher
	finish    comm.Finish
	jobStatus *int // the exit status of a recorded job
}

func (j *invocation) placementFlags(flags *pflag.FlagSet) {
	o := &j.options
	flags.StringVar(&o.Device, "device", "auto",
		"cpu, cuda, opencl, opencl:N, or auto: cuda in a cuda build, else an OpenCL GPU, else cpu")
	flags.StringVar(&o.SIMD, "simd", "auto", "the CPU device's kernels: auto, avx512, avx2, neon or go")
	flags.IntVar(&j.ranks, "ranks", 0, "ranks inside this process (default 1, or what the input asks for)")
	flags.IntVar(&o.Threads, "threads", 0, "threads for each rank (default: the CPUs, shared among the ranks)")
	flags.StringVar(&o.Placement.Bind, "bind", "auto", "bind threads and memory to a NUMA node: auto, none or remote")
	flags.IntSliceVar(&o.Placement.GPUs, "gpus", nil, "the GPU indexes that a host's ranks take in turn (default: all)")
}

func (j *invocation) simulationFlags(flags *pflag.FlagSet) {
	o := &j.options
	j.placementFlags(flags)
	flags.StringVar(&o.Precision, "precision", "auto",
		"auto (mixed for the steps of dynamics, and double for all else), mixed or double")
	inputFlags(flags, &j.set, &j.variables)
	messageFlags(flags, o)
	flags.IntVar(&o.ThreadsPerAtom, "threads-per-atom", 0,
		"GPU threads that share an atom's pairs: 1, 2, 4 or 8 (default: by the number of atoms)")
	flags.BoolVar(&o.Audit, "audit", false, "fill stale copies with NaN, and catch writes that were not declared")
	j.files.flags(flags)
}

func inputFlags(flags *pflag.FlagSet, set, variables *[]string) {
	flags.StringArrayVar(set, "set", nil, "override a TOML key: `KEY=VALUE`")
	flags.StringArrayVar(variables, "var", nil, "set a LAMMPS script's index variable: `NAME=VALUE`")
}

func messageFlags(flags *pflag.FlagSet, o *job.Options) {
	flags.StringVar(&o.Halo, "halo", "coalesced",
		"how ghosts are sent: coalesced (a message for each neighbouring rank) or separate (also for each image)")
	flags.StringVar(&o.GPUAware, "gpu-aware", "auto", "hand device buffers to MPI: auto, on or off")
	flags.BoolVar(&o.Overlap, "overlap", false, "compute the forces that need no ghosts while the ghosts are sent")
	flags.BoolVar(&o.Barrier, "barrier", false, "put a timed barrier before each call that all ranks make together")
}

func (j *invocation) syncFlags(flags *pflag.FlagSet) {
	flags.StringVar(&j.sync, "sync", "async", "the strategy for copies: full (as LAMMPS), selective, reduce or async")
	flags.StringSliceVar(&j.forget, "forget", nil, "skip the syncs of a `FIELD` on purpose, which makes the run wrong")
}

func (j *invocation) chooseStrategy() (err error) {
	j.options.Strategy, err = job.StrategyNamed(j.sync)
	if err != nil {
		return err
	}
	j.options.Forget, err = job.FieldsToForget(j.forget)
	return err
}

func (j *invocation) load(args []string, otherwise string, extra ...string) (*config.Program, error) {
	return job.Load(append(args, otherwise)[0], slices.Concat(j.set, extra), j.variables)
}

// start binds this process and connects the ranks. Any earlier error of any process ends them all.
// wanted is the ranks to use if neither a flag nor a launcher says.
func (j *invocation) start(wanted int, earlier error) (err error) {
	launched, o := comm.LaunchedJob(), &j.options
	if j.ranks < 0 || j.ranks > comm.MaxGoroutines {
		return fault.Inputf("--ranks must be from 1 to %d", comm.MaxGoroutines)
	}
	if earlier == nil {
		earlier = o.Resolve()
	}
	o.Warn = os.Stderr
	o.Outputs = j.files.paths()
	o.Detail = j.files.needDetail()
	o.DropRows = !j.files.needRows()
	o.Checked = sync.OnceValue(j.files.setAside)
	inside := cmp.Or(j.ranks, wanted, 1)
	// A whole process can be bound only before MPI starts, so the launcher must have said where it sits.
	o.BindRanks = launched.Size == 1 && inside > 1 && !launched.SizeUnknown || launched.SeatUnknown
	if !o.BindRanks && earlier == nil {
		o.BindNote = o.Placement.BindProcess(launched.LocalRank, launched.LocalSize)
	}
	if launched.MayHavePeers() {
		if earlier == nil {
			earlier = o.SelectGPU(launched)
		}
		j.launcher, j.finish, err = comm.Join(launched, o.Device == "cuda")
		if err != nil {
			return err
		}
	}
	if j.launcher == nil {
		j.launcher = comm.Goroutines(inside)
	} else if j.ranks != 0 && j.ranks != j.launcher.Size() {
		earlier = fault.Inputf("--ranks %d conflicts with the launcher's %d processes", j.ranks, j.launcher.Size())
	}
	if err := comm.Agree(j.launcher, earlier); err != nil {
		return err
	}
	return o.AgreeOnDevice(j.launcher)
}

// noteRanks says so if the input cannot have the ranks that it asks for, unless --ranks was given to change them.
func (j *invocation) noteRanks(program *config.Program) {
	note := fmt.Sprintf("processors.ranks is %d, and this runs on %d", program.Ranks, j.launcher.Size())
	switch {
	case program.Ranks == 0 || program.Ranks == j.launcher.Size():
	case j.ranks == 0 && comm.InProcess(j.launcher):
		j.options.Notes = append(j.options.Notes,
			fmt.Sprintf("%s, one for each CPU: give --ranks %d to have them all", note, program.Ranks))
	case slices.ContainsFunc(j.set,
		func(assignment string) bool { return strings.HasPrefix(assignment, "processors") }):
		j.options.Notes = append(j.options.Notes, note+", as --ranks or the launcher says")
	}
}

// startWith loads the one input of run or explain, and starts.
func (j *invocation) startWith(args []string) *config.Program {
	program, err := j.load(args, "lj")
	fault.Raise(j.start(cmp.Or(program, &config.Program{}).DefaultRanks(), errors.Join(err, j.chooseStrategy())))
	j.noteRanks(program)
	return program
}

// screen is where text for people goes: standard output, unless a flag has taken that for its file.
func (j *invocation) screen() *os.File {
	if slices.Contains(slices.Collect(maps.Values(j.files.paths())), outfile.Stdout) {
		return os.Stderr
	}
	return os.Stdout
}

func show(screen *os.File, text string) error {
	_, err := screen.WriteString(text)
	return err
}
