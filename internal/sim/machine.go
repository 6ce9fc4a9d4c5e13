package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/atom"
	"github.com/mdsync/mdsync/internal/comm"
	"github.com/mdsync/mdsync/internal/config"
	"github.com/mdsync/mdsync/internal/domain"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/outfile"
	"github.com/mdsync/mdsync/internal/output"
	"github.com/mdsync/mdsync/internal/profile"
	"github.com/mdsync/mdsync/internal/report"
	"github.com/mdsync/mdsync/internal/summary"
	"github.com/mdsync/mdsync/internal/system"
	"github.com/mdsync/mdsync/md"
	"github.com/mdsync/mdsync/thermo"
)

// machine is config.Machine on one rank.
type machine struct {
	ctx     context.Context
	host    *Host
	world   *comm.World
	program *config.Program
	options Options
	system  system.System
	step    int64
	time    float64
	findings
	tally

	claims  outfile.Claims
	dumps   map[int]*openDump
	logFile outfile.Frames
	logPath string
	started bool // the log has its header

	ended ending
}

// findings is what the dry play learns for the real one.
type findings struct {
	totalSteps int64
	scalesLink bool
	lateSums   md.Sum // that the script reads after a run
}

type openDump struct {
	dump.Writer
	path string
}

// ending observes the sums at a run's last step.
type ending struct {
	frame     output.Frame
	totalMass float64
	edits     int
	valid     bool
}

func (e *ending) Name() string         { return "script" }
func (e *ending) Needs(int64) md.Needs { return md.Needs{} }

func (e *ending) Observe(frame md.Frame) error {
	e.frame = frame.(output.Frame)
	e.frame.Sums = new(*e.frame.Sums)
	return nil
}

// newMachine makes a real machine from the dry one that checked the program, or a dry one from nil.
func newMachine(ctx context.Context, host *Host, program *config.Program, options Options, checked *machine) *machine {
	host.World.Barrier() // so that the ranks' clocks start together
	m := &machine{ctx: ctx, host: host, program: program, options: options, claims: outfile.Claims{}, dumps: map[int]*openDump{}}
	m.world = &comm.World{Comm: host.World.Comm, Record: profile.NewRecord(options.Detail), TimedBarrier: options.Barrier}
	m.system = system.System{World: m.world, Dry: checked == nil}
	m.system.Memory, _ = host.memory()
	for _, facts := range host.Ranks {
		seat := domain.Seat{Host: facts.Host, Node: -1}
		if len(facts.CPUNodes) == 1 {
			seat.Node = facts.CPUNodes[0]
		}
		m.system.Seats = append(m.system.Seats, seat)
	}
	if checked != nil {
		m.findings = checked.findings
	}
	if m.world.Rank() != 0 || m.system.Dry {
		m.options.Log, m.options.Warn, m.options.Progress, m.options.Watch = io.Discard, io.Discard, nil, nil
	}
	m.claims.Reserve(program.Name, "the input")
	return m
}

func (m *machine) System() *system.System { return &m.system }

func (m *machine) ResetStep(step int64) { m.step, m.ended.valid = step, false }

func (m *machine) Note(text string) { _, _ = fmt.Fprintln(m.options.Warn, "mdsync: note:", text) }

// writesFiles reports whether this rank writes the files that only one rank does.
func (m *machine) writesFiles() bool {
	return m.world.Rank() == 0 && !m.system.Dry && !m.options.NoFiles
}

// Write sends text to the log, and to a script's log file.
func (m *machine) Write(text []byte) (int, error) {
	if _, err := m.options.Log.Write(text); err != nil || m.logPath == "" {
		return len(text), err
	}
	err := m.logFile.Write(m.logPath, true, func(out io.Writer) error {
		_, err := out.Write(text)
		return err
	})
	return len(text), errors.Join(err, m.logFile.Close())
}

func (m *machine) print(text string) error {
	_, err := io.WriteString(m, text)
	return err
}

func (m *machine) Print(text string) error { return m.print(text + "\n") }

func (m *machine) Log(path string, keepContents bool) error {
	if m.logPath = ""; path == "" {
		return nil
	}
	if err := m.claim(path, "log"); err != nil || !m.writesFiles() {
		return err
	}
	m.logPath = path
	return errors.Join(m.logFile.Write(path, keepContents, func(io.Writer) error { return nil }), m.logFile.Close())
}

func (m *machine) printHeader() {
	if !m.started {
		m.started = true
		fault.Raise(m.print(report.Header(m.describe())))
	}
}

func (m *machine) scene(timestep float64) *output.Scene {
	s := &m.system
	return &output.Scene{Box: s.Grid.Box, Units: s.Units, Atoms: s.Count, Masses: slices.Clone(s.Masses), Timestep: timestep, First: m.step, Start: m.time}
}

func (m *machine) Thermo(keyword string, settings config.Thermo) (float64, error) {
	if m.system.Grid == nil {
		return 0, fmt.Errorf("%s is not known before there is a box", keyword)
	}
	settings.Columns = []string{keyword}
	if keyword == "density" {
		m.ended.totalMass = m.system.TotalMass()
	}
	table, err := thermo.New(settings, m.system.Units, m.ended.totalMass, io.Discard)
	if err != nil {
		return 0, err
	}
	var value float64
	plain := output.Frame{Scene: m.scene(0), At: m.step, Seconds: m.ended.frame.Seconds, Sums: &atom.Sums{}}
	if fault.Try(func() { value = table.Value(keyword, plain) }) == nil {
		return value, nil
	}
	// It needs sums, which only a run computes.
	if !m.ended.valid || m.ended.edits != m.system.Edits {
		return 0, fmt.Errorf("%s is not current: put a run, if only of 0 steps, before this line", keyword)
	}
	if m.system.Dry {
		m.lateSums |= table.Needs(0).Sums
		return 1, nil
	}
	return table.Value(keyword, m.ended.frame), nil
}

// describe returns the summary's facts that are known before the run.
func (m *machine) describe() *summary.Summary {
	info, o, p := m.host.Device.Info(), &m.options, m.program
	s := &summary.Summary{
		Schema: summary.Schema, Version: summary.Version(), Input: summary.Input{Name: p.Name, Resolved: p.Resolved, Set: p.Set, Var: p.Var},
		Ranks: m.world.Size(), Device: info.Kind, DeviceName: info.Name, Kernel: info.Kernel, Sync: o.Strategy.Name, Precision: o.Precision,
		Barrier: o.Barrier, Halo: summary.Halo{Mode: o.Halo, GPUAware: m.gpuAware()}, Comm: m.world.Library(),
	}
	for rank, facts := range m.host.Ranks {
		s.PerRank = append(s.PerRank, summary.Rank{Rank: rank, Placement: facts})
	}
	return s
}

func (m *machine) gpuAware() bool {
	return m.world.Library().GPUAware && (m.options.GPUAware == "on" || m.options.GPUAware == "auto" && m.options.Device == "cuda")
}
