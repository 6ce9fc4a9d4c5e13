package job

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job/files"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Options is how to run, as opposed to what. Empty choices mean the defaults.
type Options struct {
	Device, SIMD, Precision, Halo, GPUAware string
	Strategy                                gpu.Strategy
	Threads                                 int // 0 shares the CPUs among the ranks
	ThreadsPerAtom                          int // on a GPU; 0 leaves it to the device
	Barrier, Audit, Overlap                 bool
	Forget                                  md.Field // whose syncs are skipped on purpose

	Placement placement.Request
	Notes     []string // for the user, from before the run
	BindNote  string   // from binding the whole process
	BindRanks bool     // bind each goroutine rank's threads

	Observers     []md.Observer
	Fixes         []md.Fix
	PairFunctions []md.PairFunction
	Log, Warn     io.Writer
	// Header and Footer, if set, give the text that opens the log and the text that closes it.
	Header, Footer func(*summary.Summary) string
	Progress       func(done, total int64)
	Outputs        map[string]string // files that the caller will write, by flag
	// Checked is called on rank 0 once the input is known to be good, before anything is written.
	Checked func() error
	// DropRows leaves thermo out of the summary, so that memory does not grow with the run.
	DropRows bool

	// Unfused takes integrator.Step, which the tests hold the fused one to.
	Unfused bool

	// What compare, explain and the lab need.
	Detail          bool    // keep every span and transfer
	Fingerprint     bool    // hash the final state
	NoOutput        bool    // no thermo between the ends, and no dumps
	NoFiles         bool    // ask for what dumps need, and write nothing
	Scratch         bool    // write the input's files into a temporary folder
	NoExpect        bool    // only list the input's unmet expectations, and do not fail for them
	MaxSteps        int64   // stop after this many, if not 0
	AtomStepSeconds float64 // a rank's time for one atom's step, if it is already measured
	Watch           func(step int64, tracker *gpu.Tracker, requests []transfer.Request, fetch func())
	WatchOperations func(*gpu.Tracker, *profile.Record, gpu.Side, device.Op)

	calibrating bool
	choseDevice bool // auto has chosen between OpenCL and the CPU
}

// Resolve fills in the defaults and checks the choices.
func (o *Options) Resolve() (err error) {
	defer fault.Catch(&err)
	chosen := func(flag, value string) string { return choose("--"+flag, value, Choices[flag]...) }
	o.SIMD = chosen("simd", o.SIMD)
	o.Precision = chosen("precision", o.Precision)
	o.Halo = chosen("halo", o.Halo)
	o.GPUAware = chosen("gpu-aware", o.GPUAware)
	o.Placement.Bind = chosen("bind", o.Placement.Bind)
	if o.Threads < 0 || o.Threads > config.MaxThreads {
		return fault.Inputf("--threads must be from 1 to %d, or 0 to use every CPU", config.MaxThreads)
	}
	if n := o.ThreadsPerAtom; n < 0 || n > device.MaxThreadsPerAtom || n&(n-1) != 0 {
		return fault.Inputf("--threads-per-atom must be a power of two up to %d, or 0 to go by the number of atoms",
			device.MaxThreadsPerAtom)
	}
	if o.Forget&^atom.Observable != 0 {
		return fault.Inputf("only %v can be forgotten", atom.Observable)
	}
	strategies := gpu.Strategies()
	o.Strategy = cmp.Or(o.Strategy, strategies[len(strategies)-1])
	o.Log, o.Warn = cmp.Or(o.Log, io.Discard), cmp.Or(o.Warn, io.Discard)
	o.chooseDevice()
	if o.GPUAware == "on" && o.Device == "opencl" {
		return fault.Inputf("--gpu-aware on: no MPI library can take OpenCL's buffers: use --gpu-aware off, or CUDA")
	}
	return fault.Input(o.Placement.Check())
}

// Choices has the values of some flags. The first of each is its default.
var Choices = map[string][]string{
	"simd": {"auto", "avx512", "avx2", "neon", "go"}, "precision": {"auto", "mixed", "double"},
	"halo": {"coalesced", "separate"}, "gpu-aware": {"auto", "on", "off"}, "bind": {"auto", "none", "remote"},
	"device": {"auto", "cuda", "opencl", "cpu"},
}

// StrategyNames lists the built-in strategies.
func StrategyNames() (names []string) {
	for _, strategy := range gpu.Strategies() {
		names = append(names, strategy.Name)
	}
	return names
}

// StrategyNamed returns the built-in strategy that --sync names.
func StrategyNamed(name string) (gpu.Strategy, error) {
	if err := words.OneOf(name, StrategyNames()...); err != nil {
		return gpu.Strategy{}, fault.Inputf("--sync: %w", err)
	}
	return gpu.Strategies()[slices.Index(StrategyNames(), name)], nil
}

// choose returns a flag's value, which by default is the first of its choices.
func choose(flag, value string, choices ...string) string {
	value = cmp.Or(value, choices[0])
	if err := words.OneOf(value, choices...); err != nil {
		fault.Raise(fault.Inputf("%s: %w", flag, err))
	}
	return value
}

func (o *Options) files() files.Options {
	return files.Options{Discard: o.NoFiles, Scratch: o.Scratch, Wrong: o.wrong()}
}

// FieldsToForget looks up the names that --forget gives.
func FieldsToForget(names []string) (fields md.Field, err error) {
	known := strings.Fields(atom.Observable.String())
	for _, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return 0, fault.Inputf("--forget: %.60q is not one of %s", name, strings.Join(known, ", "))
		}
		fields |= slices.Collect(atom.Each(atom.Observable))[at]
	}
	return fields, nil
}

// wrong returns the words that mark each output of a run that skips syncs, or "".
func (o *Options) wrong() string {
	if o.Forget == 0 {
		return ""
	}
	return fmt.Sprintf("%s: --forget skips the syncs of %v", summary.WrongMark, o.Forget)
}
