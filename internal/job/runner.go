package job

import (
	"time"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/integrator"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/fix"
	"github.com/mdsync/mdsync/internal/style/imitate"
	"github.com/mdsync/mdsync/internal/style/minimize"
	"github.com/mdsync/mdsync/md"
)

// runner takes plans through the loop, on whatever device, clock and network its site has.
type runner struct {
	job
	world *comm.World
	state *plan.State
	log   plan.Output

	// These last from run to run, with the atoms on the device.
	tracker  *gpu.Tracker
	exchange *domain.Exchange
	listAge  int64
	started  bool // the log has its header
	tally
}

// resolve plans a stage as the options change it.
func (r *runner) resolve(stage config.Stage) *plan.Plan {
	o := &r.options
	if o.NoOutput {
		stage.Thermo.Every = 0
		if !r.state.RereadsDumps {
			stage.Dump = nil
		}
		if !r.state.Rereads {
			stage.Restart = config.Restart{}
		}
	}
	if left := o.MaxSteps - r.state.StepsDone; o.MaxSteps > 0 && left < stage.Run.Steps {
		stage.Expect.Final = nil // it is for the whole run
		r.state.Shorten(&stage, left)
	}
	if o.calibrating {
		stage.Run.Warmup, stage.Link = stage.Run.Steps/3, config.DefaultSettings().Link
	}
	r.state.Prepare(&stage)
	return r.state.Resolve(stage)
}

// openDevice starts afresh, with no atoms.
func (r *runner) openDevice(settings config.Link, link transfer.Link) {
	o := &r.options
	if r.site.modelled(settings) {
		r.linkScale = 1
		if settings.GPURate > 0 && o.AtomStepSeconds > 0 {
			r.linkScale = o.AtomStepSeconds * settings.GPURate * 1e6
		}
		link.Scale = r.linkScale
	}
	dev := r.site.reopen(r.world.Record)
	copier := &transfer.Copier{Memory: dev, Record: r.world.Record, Link: link, Pageable: settings.Memory == "pageable"}
	r.tracker, r.listAge = gpu.NewTracker(dev, copier, o.Strategy, o.Audit), 0
	r.tracker.Forget(o.Forget)
	if o.WatchOperations != nil {
		r.tracker.Watch = func(side gpu.Side, op device.Op) { o.WatchOperations(r.tracker, r.world.Record, side, op) }
	}
	r.exchange = &domain.Exchange{
		World: r.world, Device: dev, Atoms: r.tracker, Copier: copier, Separate: o.Halo == "separate",
		GPUAware: r.site.gpuAware(o), Fits: func(model *device.Model) error {
			return r.site.fits(r.state.System(), model)
		},
	}
}

// equip joins a plan to the device. cured is as in imitate.LAMMPS, and save writes a periodic restart.
func (r *runner) equip(
	p *plan.Plan, link transfer.Link, cured []string, save func(md.Frame, atom.Arrays),
) (*integrator.Rank, style.Engine) {
	if p.Fresh {
		r.openDevice(p.Link, link)
	}
	o, styles := &r.options, r.state.Styles()
	pipeline := &output.Pipeline{
		World: r.world, Source: r.tracker, Scene: p.Scene, Model: p.Model, Sinks: p.Sinks, Async: o.Strategy.Async,
		Audit: o.Audit,
	}
	if o.Watch != nil {
		pipeline.Fetching = func(requests []transfer.Request, fetch func()) {
			o.Watch(r.world.Record.Step, r.tracker, requests, fetch)
		}
	}
	rank := &integrator.Rank{
		Context: r.ctx, World: r.world, Model: p.Model, Tracker: r.tracker, Exchange: r.exchange, Fixes: styles,
		Output: pipeline, First: p.First, Last: p.Last, Warmup: p.Run.Warmup, Every: p.Neighbor.Every,
		Delay: p.Neighbor.Delay, Resumed: p.Resumed, Late: r.state.LateNeeds, ListAge: r.listAge, Double: p.Double,
		EndsInDouble: p.EndsInDouble, Progress: func(step int64) {
			if o.Progress != nil {
				o.Progress(min(r.state.StepsDone+step-p.First, r.state.TotalSteps), r.state.TotalSteps)
			}
		},
	}
	lammps := &imitate.LAMMPS{
		Strategy: o.Strategy, Tracker: r.tracker, Copier: r.exchange.Copier, Cured: cured, Styles: styles.All(),
	}
	engine := style.Engine{
		World: r.world, Tracker: r.tracker, Exchange: r.exchange, Output: pipeline, Wrapper: lammps,
		Fail: fault.Raise, SetBox: r.tracker.SetBox, Recut: r.exchange.Recut,
		Halt: func(how style.Halt) { rank.Halted = max(rank.Halted, how) },
	}
	if p.Model.Space.Shrinks() {
		engine.Services = []style.Service{fix.ShrinkWrap}
	}
	if !r.state.Deadline.IsZero() {
		engine.Services = append(engine.Services, style.Service{
			Name: "timer", Fix: timeout{r.state.Deadline, p.First, p.TimerEvery, r.state.LateNeeds},
		})
	}
	// As in LAMMPS, such a step builds the lists, which a job that starts from it will do too.
	if every := p.Restart.Every; every > 0 {
		engine.Services = append(engine.Services, style.Service{
			Name: "restart", Fix: saver{r.tracker, every, save}, RebuildEvery: every,
		})
	}
	engine.Services = append(engine.Services, lammps.Services(&p.Model.Pair)...)
	return rank, engine
}

func (r *runner) unload() atom.Arrays { return r.tracker.Unload(profile.ForSetup, "next command") }

// integrate runs the loop on some atoms, or with nil on those that the device still has. It counts them at the end.
func (r *runner) integrate(p *plan.Plan, rank *integrator.Rank, engine style.Engine, atoms *atom.Arrays) (left int64) {
	r.printHeader()
	r.state.Styles().Attach(engine)
	system, record := r.state.System(), r.world.Record
	record.Step, p.Model.Lost, r.exchange.Lenient = p.First, atom.Loss{}, p.Thermo.Lenient()
	if !p.Resumed {
		r.tracker.Start(p.Model, atoms)
		r.exchange.Grid, r.exchange.Model, r.exchange.Peers = system.Grid, p.Model, p.Peers
	}
	r.expect, p.Table.Record, p.Table.Preamble = p.Expect, r.recordRow, r.memoryLine(p.Model)
	defer rank.Output.Close()

	r.world.Barrier() // set-up may take any time; the loop may not
	r.world.Timeout = time.Duration(p.Processors.Timeout * float64(time.Second))
	before := record.Wall()
	record.Counts = r.counts // what came between the runs is left out
	var last int64
	var minimized minimize.Report
	switch {
	case p.Minimize != nil:
		minimized = integrator.Minimize(rank, p.Minimize)
		last = p.First + minimized.Iterations
	case r.options.Unfused:
		last = integrator.Run(rank, integrator.Step)
	default:
		last = integrator.Run(rank, integrator.FusedStep)
	}
	record.SetTiming(false)
	r.counts, r.world.Timeout, system.Grid.Box, r.listAge = record.Counts, 0, p.Model.Box, rank.ListAge
	r.state.Advance(p, last)
	if p.Model.Lost.Atoms > 0 {
		system.Recount()
		r.state.NoteLost(p.Model.Lost.Atoms)
	}

	r.owned, r.slots, r.rebuilds = r.tracker.Owned(), r.tracker.Slots(), r.rebuilds+rank.Rebuilds
	left = int64(r.world.ReduceOne(comm.Sum, float64(r.owned)))
	seconds := r.world.ReduceOne(comm.Sum, (record.Wall()-before).Seconds()) / float64(r.world.Size())
	steps := max(last-p.First-p.Run.Warmup, 0)
	r.timedSteps, r.atomSteps = r.timedSteps+steps, r.atomSteps+float64(steps)*float64(system.Count)
	r.printLoop(p, seconds, steps, minimized)
	return left
}

// signalled reports whether any rank has been told to stop. The loop asks only while it has steps left.
func (r *runner) signalled() bool {
	return r.world.ReduceOne(comm.Max, float64(peratom.Flag(r.ctx.Err() != nil))) > 0
}
