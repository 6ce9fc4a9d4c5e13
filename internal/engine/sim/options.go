// Package sim wires an input, a device, a tracker and observers into a run on every rank.
package sim

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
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
	Progress      func(done, total int64)
	Outputs       map[string]string // files that the caller will write, by flag
	// Checked is called on rank 0 once the input is known to be good, before anything is written.
	Checked func() error
	// DropRows leaves thermo out of the summary, so that memory does not grow with the run.
	DropRows bool

	// What compare and explain need.
	Detail          bool    // keep every span and transfer
	Fingerprint     bool    // hash the final state
	NoOutput        bool    // no thermo between the ends, and no dumps
	NoFiles         bool    // ask for what dumps need, and write nothing
	Scratch         bool    // write the input's files into a temporary folder
	NoExpect        bool    // only list the input's unmet expectations, and do not fail for them
	MaxSteps        int64   // stop after this many, if not 0
	AtomStepSeconds float64 // a rank's time for one atom's step, if it is already measured
	Watch           func(step int64, tracker *gpu.Tracker, requests []transfer.Request, fetch func())

	calibrating bool
	choseDevice bool // auto has chosen between OpenCL and the CPU
}

// Resolve fills in the defaults and checks the choices.
func (o *Options) Resolve() (err error) {
	choose := func(flag string, value *string, choices ...string) {
		if *value == "" {
			*value = choices[0]
		}
		if bad := words.OneOf(*value, choices...); bad != nil && err == nil {
			err = fault.Inputf("--%s: %w", flag, bad)
		}
	}
	choose("simd", &o.SIMD, "auto", "avx512", "avx2", "go")
	choose("precision", &o.Precision, "auto", "mixed", "double")
	choose("halo", &o.Halo, "coalesced", "separate")
	choose("gpu-aware", &o.GPUAware, "auto", "on", "off")
	choose("bind", &o.Placement.Bind, "auto", "none", "remote")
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
	if o.Strategy == (gpu.Strategy{}) {
		o.Strategy = strategies[len(strategies)-1]
	}
	if o.Log == nil {
		o.Log = io.Discard
	}
	if o.Warn == nil {
		o.Warn = io.Discard
	}
	if err == nil {
		err = o.chooseDevice()
	}
	if err != nil {
		return err
	}
	return fault.Input(o.Placement.Check())
}

// Run plays a program on every rank. The process with rank 0 gets the summary,
// also when the run was interrupted or did not meet its expectations.
func Run(
	ctx context.Context, launcher comm.Launcher, program *config.Program, options Options,
) (result *summary.Summary, err error) {
	options.Threads = cmp.Or(options.Threads, program.Threads)
	if err := options.Resolve(); err != nil {
		return nil, err
	}
	var verdict error
	err = Launch(launcher, options, func(site *Site) error {
		s, failed := play(ctx, site, program, options)
		if site.World.Rank() == 0 {
			result, verdict = s, failed
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, comm.Agree(launcher, verdict)
}

// Launch gives each rank its place and a device, and runs body there.
func Launch(launcher comm.Launcher, options Options, body func(*Site) error) error {
	var lock sync.Mutex
	var sites []*Site
	oneProcess := comm.InProcess(launcher)
	err := launcher.Launch(func(c comm.Comm) (err error) {
		defer fault.Catch(&err)
		site := &Site{}
		lock.Lock()
		sites = append(sites, site)
		lock.Unlock()
		defer site.enter(c, options, oneProcess)()
		site.settle(options)
		return body(site)
	})
	// Messages that a failure left in flight may still use the devices' buffers.
	for _, site := range sites {
		if site.Device != nil && (err == nil || oneProcess) {
			closing := site.Device.Close()
			if err == nil {
				err = closing
			}
		}
	}
	return err
}

var errEnough = errors.New("enough steps")
