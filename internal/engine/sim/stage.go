package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/internal/style/fix"
)

// Run checks one stage and, unless the machine is dry, runs it.
func (m *machine) Run(stage config.Stage) (err error) {
	defer fault.Catch(&err)
	if m.halted {
		return nil
	}
	ramp := [2]int64{*cmp.Or(stage.Start, &m.step), *cmp.Or(stage.Stop, new(m.step+stage.Run.Steps))}
	fault.Raise(m.system.Complete())
	var cured []string
	if r := m.site.rehearsal; r != nil {
		if stage.Minimize != nil || m.system.Space.Flat {
			return errors.New("a prediction cannot play a minimization, or two dimensions")
		}
		if service, found := style.HostPair(&stage.Pair); found && r.AsLAMMPS {
			return fmt.Errorf("LAMMPS has %s only on the host", service.Name)
		}
		defer m.resize()()
		cured = r.Cured
		if !m.checking {
			defer func(skipped int64) { m.step += skipped }(r.rehearse(&stage))
		}
	}
	if stage.Minimize == nil && !stage.Resumes {
		m.time = m.runTime
	}
	m.adjust(&stage)
	fault.Raise(m.prepareAtoms(&stage))
	model, peers, err := m.model(&stage)
	if err != nil {
		return err
	}
	resumed := stage.Resumes && m.canResume(model) && stage.Restart == m.ended.restart
	if resumed {
		model = m.resident.exchange.Model
	}
	m.ended = ending{
		table: fault.Must(m.newTable(&stage)), edits: m.system.Edits, resumable: stage.Minimize == nil,
		restart: stage.Restart,
	}
	m.ended.table.Record = m.recordRow

	run := style.Run{
		Scene: m.scene(), Model: model, Ramp: ramp, Resumed: resumed, Late: m.lateNeeds,
		Minimizing: stage.Minimize != nil, Services: m.services(&stage, model), Scope: stage.Scope,
		Names: stage.Names, Algebra: algebra.Formulas{}, Keyword: m.keyword, Members: m.system.Census().Groups,
		Cured: cured,
	}
	run.Scene.Timestep, run.Scene.Tail = model.Timestep, model.Tail(m.system.Census().Types)
	if !m.checking {
		m.equip(&run, &stage)
	}
	last, claimed := m.step+stage.Run.Steps, error(nil)
	if m.system.CountOnly { // before anything that only one rank may refuse, since later lines depend on it
		claimed = m.claimRestarts(&stage, last)
	}
	step := fault.Must(m.styles.Start(run))
	m.ended.step = step
	sinks := append([]output.Sink{thermoSink(m.ended.table, len(stage.Thermo.Columns), step)},
		fault.Must(m.sinksFor(stage.Dump, last, step))...)
	for _, observer := range m.options.Observers {
		sinks = append(sinks, output.Sink{Observer: observer})
	}

	if m.system.CountOnly {
		err = cmp.Or(m.checkStage(&stage, model), claimed)
	}
	if !m.checking && err == nil {
		m.expect, run.Output.Sinks = stage.Expect, sinks
		last, err = m.integrate(&stage, run, peers)
		m.interrupted, m.halted = err == nil && m.signalled(), m.styles.Halted() == style.HaltEveryRun
	}
	m.steps, m.time, m.step = m.steps+last-m.step, run.Scene.TimeAt(last), last
	if stage.Minimize == nil {
		m.KeepTime()
	}
	if err == nil && stage.Restart.File != "" && (m.interrupted || stage.Restart.AtEnd) {
		err = m.saveLast(&stage)
	}
	switch {
	case err != nil:
		return err
	case m.interrupted || m.options.MaxSteps > 0 && m.steps >= m.options.MaxSteps && !m.checking:
		if !m.system.CountOnly { // a dry script would list it among its refusals
			return errEnough
		}
	case stage.Run.WriteData != "":
		return m.WriteData(stage.Run.WriteData, datafile.Pairs{})
	}
	return nil
}

// services lists what a run does at its steps besides the input's fixes.
func (m *machine) services(stage *config.Stage, model *device.Model) (services []style.Service) {
	if service, found := style.HostPair(&model.Pair); found {
		services = append(services, service)
	}
	if model.Space.Shrinks() {
		services = append(services, fix.ShrinkWrap)
	}
	// As in LAMMPS, such a step builds the lists, which a job that starts from it will do too.
	if every := stage.Restart.Every; every > 0 {
		services = append(services, style.Service{Name: "restart", Fix: saver{m, stage}, RebuildEvery: every})
	}
	return services
}

// adjust applies the options that change what a stage does.
func (m *machine) adjust(stage *config.Stage) {
	if stage.Minimize != nil { // a line search moves atoms far at a time
		stage.Neighbor.Every = 1
		stage.Neighbor.Delay = 0
		stage.Neighbor.Check = true
		stage.Run.Warmup = 0
	}
	if m.checking {
		return
	}
	if m.options.NoOutput {
		stage.Thermo.Every, stage.Dump = 0, nil
		if !m.rereads {
			stage.Restart = config.Restart{}
		}
	}
	if left := m.options.MaxSteps - m.steps; m.options.MaxSteps > 0 && left < stage.Run.Steps {
		stage.Expect.Final = nil // it is for the whole run
		stage.Run.Steps, stage.Run.Warmup =
			left, int64(float64(stage.Run.Warmup)/float64(stage.Run.Steps)*float64(left))
	}
	if m.options.calibrating {
		stage.Run.Warmup, stage.Link = stage.Run.Steps/3, config.DefaultSettings().Link
	}
}

func (m *machine) model(stage *config.Stage) (model *device.Model, peers []int, err error) {
	s := &m.system
	model = &device.Model{
		Pair: stage.Pair, Box: s.Grid.Box, Space: s.Grid.Space,
		Masses: slices.Clone(s.Masses), Units: s.Units, Timestep: *stage.Run.Timestep,
		Skin: *stage.Neighbor.Skin, Check: stage.Neighbor.Check, Payload: stage.Payload.Width(), StateBytes: s.StateBytes(),
		Overlap: m.options.Overlap && stage.Pair.Fused() && m.world.Size() > 1,
		Double:  m.isDouble(stage),
	}
	if model.Reach() < 1e-12 {
		return nil, nil, errors.New("every cutoff is 0, and so is the skin")
	}
	peers, err = s.Grid.Fit(model, m.world.Rank())
	return model, peers, err
}

// checkStage refuses what cannot run here, before anything is allocated.
func (m *machine) checkStage(stage *config.Stage, model *device.Model) error {
	m.unforeseen = m.unforeseen || m.styles.Resizes() || m.styles.MayHalt() || stage.Minimize != nil
	m.hasMixedSteps = m.hasMixedSteps || !model.Double
	if stage.Resumes { // its first row is made from the pass before
		m.lateNeeds = everyTally
	}
	if m.checking {
		for _, name := range m.styles.OnHost() {
			m.hostStyles[name] = true
		}
	}
	m.findings.link, m.checksLists = stage.Link, m.checksLists || stage.Neighbor.Check
	m.scalesLink = m.scalesLink || stage.Link.GPURate > 0 && m.modelled(stage.Link)
	if m.options.GPUAware == "on" && m.options.Device == "opencl" && m.site.rehearsal == nil {
		return errors.New("--gpu-aware on: no MPI library can take OpenCL's buffers: use --gpu-aware off, or CUDA")
	}
	if m.options.GPUAware == "on" && !m.gpuAware() {
		return fmt.Errorf("--gpu-aware on: %s cannot take device buffers", m.world.Library().Name)
	}
	if m.step+stage.Run.Steps > config.MaxStep {
		return fmt.Errorf("the run would pass the limit of %d steps", config.MaxStep)
	}
	return m.checkBox(model)
}

// checkBox is called again whenever a list build finds the box changed.
func (m *machine) checkBox(model *device.Model) error {
	const farthest = 1e7 // reaches from the origin; past it, float64 blurs the ghost regions
	for axis := range 3 {
		if max(-model.Box.Lo[axis], model.Box.Hi[axis]) > farthest*model.Reach() {
			return fmt.Errorf("the box reaches more than the limit of %g times cutoff plus skin from the origin",
				farthest)
		}
	}
	return m.checkMemory(model)
}

// modelled reports whether any rank's link is.
func (m *machine) modelled(settings config.Link) bool {
	for rank := range m.world.Size() {
		if settings.Of(m.options.Device, rank, m.world.Size()).Bandwidth > 0 {
			return true
		}
	}
	return false
}

func (m *machine) ownLink(settings config.Link) transfer.Link {
	model := settings.Of(m.options.Device, m.world.Rank(), m.world.Size())
	if r := m.site.rehearsal; r != nil && !m.options.calibrating {
		model = r.link(settings, m.world.Rank())
	}
	if m.modelled(settings) {
		m.linkScale = 1
		if settings.GPURate > 0 && m.options.AtomStepSeconds > 0 {
			m.linkScale = m.options.AtomStepSeconds * settings.GPURate * 1e6
		}
		model.Scale = m.linkScale
	}
	return model
}
