package sim

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/integrator"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/minimize"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// resident is the parts that last from run to run, with the atoms on the device.
type resident struct {
	tracker  *gpu.Tracker
	exchange *domain.Exchange
	listAge  int64
}

// canResume reports whether the device still holds what a run of this model would start from.
func (m *machine) canResume(model *device.Model) bool {
	if m.resident == nil || !m.system.OnDevice() ||
		m.ended.edits != m.system.Edits || m.styles.Changed() || !m.ended.resumable {
		return false
	}
	last := m.resident.exchange.Model
	return last.Timestep == model.Timestep && last.Skin == model.Skin && last.Check == model.Check &&
		reflect.DeepEqual(last.Pair, model.Pair)
}

// equip gives a run the device, and a pipeline for its output.
func (m *machine) equip(run *style.Run, stage *config.Stage) {
	o := &m.options
	if m.resident == nil {
		m.site.reopen(m.world.Record)
		dev := m.site.Device
		copier := &transfer.Copier{
			Memory: dev, Record: m.world.Record, Link: m.ownLink(stage.Link), Pageable: stage.Link.Memory == "pageable",
		}
		tracker := gpu.NewTracker(dev, copier, o.Strategy, o.Audit)
		tracker.Forget(o.Forget)
		m.resident = &resident{tracker: tracker, exchange: &domain.Exchange{
			World: m.world, Device: dev, Slots: tracker, Copier: copier, Separate: o.Halo == "separate",
			GPUAware: m.gpuAware(), Fits: m.checkBox,
		}}
	}
	tracker := m.resident.tracker
	run.Strategy = o.Strategy
	run.World = m.world
	run.Device = m.site.Device
	run.Tracker = tracker
	run.Exchange = m.resident.exchange
	run.Output = &output.Pipeline{
		World: m.world, Source: tracker, Scene: run.Scene, Model: run.Model, Async: o.Strategy.Async, Audit: o.Audit,
	}
	if o.Watch != nil {
		run.Output.Fetching = func(requests []transfer.Request, fetch func()) {
			o.Watch(m.world.Record.Step, tracker, requests, fetch)
		}
	}
}

// lend returns the atoms to upload, or nil if the device still has them.
func (m *machine) lend(model *device.Model) *atom.Arrays {
	tracker := m.resident.tracker
	unload := func() atom.Arrays { return tracker.Unload(profile.ForSetup, "next command") }
	if m.site.rehearsal == nil {
		return m.system.MoveToDevice(unload)
	}
	supposed := m.supposeAtoms(model, m.resident.exchange.Copier.Pageable)
	if m.system.MoveToDevice(func() (none atom.Arrays) { unload(); return none }) == nil {
		return nil
	}
	return supposed
}

// integrate runs the loop.
func (m *machine) integrate(stage *config.Stage, run style.Run, peers []int) (last int64, err error) {
	m.printHeader()
	if library := m.world.Library(); m.gpuAware() && !library.GPUAware {
		m.Note(fmt.Sprintf("--gpu-aware on: %s does not say that it takes device buffers, and gets them all the same",
			library.Name))
	}
	model := run.Model
	record := m.world.Record
	tracker := run.Tracker
	exchange := m.resident.exchange
	record.Step, model.Lost, exchange.Lenient = m.step, atom.Loss{}, stage.Thermo.Lenient()
	atoms := m.lend(model)
	if !run.Resumed {
		tracker.Start(model, atoms)
		exchange.Grid, exchange.Model, exchange.Peers = m.system.Grid, model, peers
	}
	m.ended.table.Preamble = m.memoryLine(model, tracker.Owned())

	defer run.Output.Close()
	r := &integrator.Rank{
		Context: m.ctx, World: m.world, Model: model, Device: run.Device, Exchange: exchange, Fixes: m.styles,
		Output: run.Output, First: m.step, Last: m.step + stage.Run.Steps, Warmup: stage.Run.Warmup,
		Every: stage.Neighbor.Every, Delay: stage.Neighbor.Delay, Resumed: run.Resumed, ListAge: m.resident.listAge,
		Double: m.isDouble(stage), EndsInDouble: m.endsInDouble(), Tracker: tracker,
	}
	if progress := m.options.Progress; progress != nil {
		r.Progress = func(step int64) { progress(min(m.steps+step-r.First, m.totalSteps), m.totalSteps) }
	}

	m.world.Barrier() // set-up may take any time; the loop may not
	m.world.Timeout = time.Duration(stage.Processors.Timeout * float64(time.Second))
	before := record.Wall()
	record.Counts = m.counts // what came between the runs is left out
	var outcome string
	if stage.Minimize == nil {
		last = integrator.Run(r)
	} else {
		last, outcome = m.minimize(r, stage)
	}
	record.SetTiming(false)
	m.counts = record.Counts
	m.world.Timeout, m.system.Grid.Box, m.resident.listAge = 0, model.Box, r.ListAge

	if model.Lost.Atoms > 0 {
		m.system.Recount()
		m.noteLost(model.Lost.Atoms, last)
	}
	m.owned, m.slots = tracker.Owned(), tracker.Slots()
	if int64(m.world.ReduceOne(comm.Sum, float64(m.owned))) != run.Scene.Atoms-model.Lost.Atoms && !m.system.CountOnly {
		return last, errors.New("the number of atoms changed during the run")
	}
	loop := report.Loop{
		Steps: max(last-r.First-r.Warmup, 0), Atoms: m.system.Count, Ranks: m.world.Size(), Timestep: model.Timestep,
		Units: model.Units,
	}
	loop.Seconds = m.world.ReduceOne(comm.Sum, (record.Wall()-before).Seconds()) / float64(loop.Ranks)
	m.rebuilds += r.Rebuilds
	m.timedSteps += loop.Steps
	m.atomSteps += float64(loop.Steps) * float64(loop.Atoms)
	if outcome != "" { // no time has passed, so there is no performance in ns/day
		took, _, _ := strings.Cut(loop.String(), "\n")
		return last, m.print(took + "\n\n" + outcome)
	}
	return last, m.print(loop.String())
}

// minimize also returns its report.
func (m *machine) minimize(r *integrator.Rank, stage *config.Stage) (last int64, outcome string) {
	var report minimize.Report
	settings := *stage.Minimize
	settings.PerAtom = stage.Thermo.PerAtom(m.system.Units)
	minimize.Prepare(m.ended.step, &settings)
	last = integrator.Minimize(r, func(loop minimize.Loop) bool {
		report = minimize.Run(m.ended.step, &settings, loop)
		return report.Reason != ""
	})
	report.Iterations = last - r.First
	if report.Reason == "" {
		report.Reason = "walltime limit reached"
		if report.Iterations == stage.Run.Steps {
			report.Reason = "max iterations"
		}
	}
	return last, report.String()
}
