package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

// machine is config.Machine on one rank.
type machine struct {
	ctx     context.Context
	site    *Site
	world   *comm.World
	program *config.Program
	options Options
	system  system.System
	styles  *style.Set
	step    int64
	time    float64
	// runTime is the time that the next run starts from.
	// As in LAMMPS, it lacks the steps of minimizations since the last.
	runTime float64
	findings
	checking   bool             // the play only looks for faults
	branches   *config.Branches // nil unless the system is dry
	unforeseen bool
	tally

	claims  *outfile.Claims
	scratch string              // the folder that stands in for the input's own, if there is one
	own     map[string]*ownFile // by resolved path
	dumps   map[int]*openDump
	files   []*styleFile // that are open
	logFile outfile.Frames
	logPath string
	notes   map[string]bool // those given so far
	started bool            // the log has its header

	resident *resident // nil until the first real run
	ended    ending
	halted   bool   // for good
	lost     string // what the last run did about lost atoms
	restarts
}

// findings is what the dry play learns for the real one.
type findings struct {
	totalSteps int64
	scalesLink bool
	densities  map[int]float64
	lateNeeds  md.Needs // that the script reads after a run
	// It reads anything that a force pass gives, after a run; and some run's steps are in mixed precision.
	readsResults, hasMixedSteps bool
	rereads                     bool // it reads a file that it has written
	// For a rehearsal.
	mostAtoms   int64
	checksLists bool
	hostStyles  map[string]bool
	link        config.Link
}

// everyTally is all that only a force pass can give.
var everyTally = md.Needs{Fields: md.Energy | atom.Virial, Sums: atom.Tallied}

// newMachine makes a dry machine if it is given branches to explore, and else a real one.
func newMachine(
	ctx context.Context, site *Site, program *config.Program, options Options, found findings,
	explored *config.Branches,
) *machine {
	m := &machine{
		ctx: ctx, site: site, program: program, options: options, findings: found, branches: explored,
		claims: outfile.NewClaims(), dumps: map[int]*openDump{}, notes: map[string]bool{},
		own: map[string]*ownFile{},
	}
	m.world = &comm.World{
		Comm: site.World.Comm, Record: profile.NewRecord(options.Detail), TimedBarrier: options.Barrier,
	}
	m.checking = explored != nil
	if site.played == nil {
		m.world.Record.Epoch = m.world.CommonOrigin(time.Now)
	} else {
		m.world.Record.Virtual, m.branches = site.played, cmp.Or(explored, config.FirstWay())
	}
	m.start(m.densities)
	if m.world.Rank() != 0 || m.system.CountOnly {
		m.options.Log = io.Discard
		m.options.Warn = io.Discard
		m.options.Progress = nil
		m.options.Watch = nil
	}
	return m
}

// start makes an empty system.
func (m *machine) start(densities map[int]float64) {
	m.system = system.System{
		World: m.world, Memory: m.site.memory, CountOnly: m.branches != nil, Unlimited: m.site.played != nil,
		Densities: densities,
	}
	for _, facts := range m.site.Ranks {
		seat := domain.Seat{Host: facts.Host, Node: -1}
		if len(facts.CPUNodes) == 1 {
			seat.Node = facts.CPUNodes[0]
		}
		m.system.Seats = append(m.system.Seats, seat)
	}
	m.styles = style.NewSet(owner{m, &m.system})
	for _, fix := range m.options.Fixes {
		m.styles.AddOutside(fix)
	}
}

func (m *machine) Clear() error {
	err := m.closeFiles()
	m.step = 0
	m.time, m.runTime = 0, 0
	m.resident = nil
	m.ended = ending{}
	m.halted = false
	m.unforeseen = false
	m.resumed = resumption{}
	m.start(map[int]float64{})
	return err
}

func (m *machine) closeFiles() error { return errors.Join(m.closeDumps(nil), m.styles.CloseFiles()) }

func (m *machine) Choose(condition string) bool {
	m.mayReadAnything()
	return m.branches.Choose(condition)
}

func (m *machine) Unforeseen() bool {
	return m.unforeseen || m.system.CountOnly && m.system.Space.Shrinks()
}

func (m *machine) System() *system.System { return &m.system }

func (m *machine) ResetStep(step int64, time float64, openDumps []config.Dump) error {
	for _, settings := range openDumps {
		if open := m.dumps[settings.Serial]; open != nil && open.hasFrames && !strings.Contains(open.path, "*") {
			return fmt.Errorf("%s already holds frames, so its steps would be out of order: undump it first", open.path)
		}
	}
	if step != m.step {
		m.resumed.renumbered = true
	}
	m.step, m.time, m.runTime, m.ended.edits = step, time, time, -1
	return m.styles.Renumber()
}

func (m *machine) KeepTime() { m.runTime = m.time }

func (m *machine) scene() *output.Scene {
	s := &m.system
	return &output.Scene{
		Units: s.Units, Space: s.Space, Atoms: s.Count, Masses: slices.Clone(s.Masses), First: m.step, Start: m.time,
	}
}

// frame returns one between runs, with no fields or sums.
func (m *machine) frame() output.Frame {
	return output.Frame{Scene: m.scene(), At: m.step, Bounds: m.system.Grid.Box}
}

// describe returns the summary's facts that are known before the run.
func (m *machine) describe() *summary.Summary {
	info, o, p := m.site.Device.Info(), &m.options, m.program
	s := &summary.Summary{
		Schema: summary.Schema, Version: summary.Version(),
		Input: summary.Input{Name: p.Name, Resolved: p.Resolved, Set: p.Set, Var: p.Var}, Clock: summary.Wall,
		Ranks: m.world.Size(), Device: info.Kind, DeviceName: info.Name, Driver: info.Driver, Kernel: info.Kernel,
		Sync: o.Strategy.Name, Precision: m.precision(), Wrong: o.wrong(), Barrier: o.Barrier,
		Halo: summary.Halo{Mode: o.Halo, GPUAware: m.gpuAware(), Overlap: o.Overlap}, Comm: m.world.Library(),
	}
	for rank, facts := range m.site.Ranks {
		s.PerRank = append(s.PerRank, summary.Rank{Rank: rank, Placement: facts})
	}
	return s
}

// gpuAware trusts --gpu-aware on over an MPI library's own answer, since not all of them give one.
func (m *machine) gpuAware() bool {
	claimed := m.world.Library().GPUAware
	return m.options.GPUAware == "on" && (claimed || !m.site.oneProcess) ||
		m.options.GPUAware == "auto" && claimed && m.options.Device == "cuda"
}
