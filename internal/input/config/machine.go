package config

import (
	"errors"
	"maps"
	"runtime"
	"time"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/dumpfile"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/minimize"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
)

// Program is an input, ready to drive a machine. Each rank executes it first on one that only
// validates, so that every fault is found before anything is allocated or written, and then on one that runs.
type Program struct {
	Name     string
	Resolved string // the input's text; for TOML, with defaults and overrides filled in
	Set, Var []string
	// Ranks and Threads apply when the caller names none; 0 leaves it open.
	Ranks, Threads int
	Hardware       *Hardware
	Execute        func(Machine) error
}

// DefaultRanks returns the ranks that the input asks for, but no more than there are CPUs.
func (p *Program) DefaultRanks() int { return max(min(p.Ranks, runtime.GOMAXPROCS(0)), 1) }

// Machine is what an input can do. Its methods raise a fault for what they refuse.
type Machine interface {
	Queries
	Files

	Styles() *style.Set
	// PairFunctions returns those of an outside program.
	PairFunctions() []md.PairFunction
	Run(Stage)
	// ResetStep renumbers the present step. openDumps are the dumps that go on.
	ResetStep(step int64, time float64, openDumps []dump.Settings)
	// KeepTime lets the steps of the minimizations since the last run count as time from here on.
	KeepTime()
	// Between returns a step in which a command can measure the atoms. After System.Change, it can change them too.
	Between(style.Names) *style.Resolver
	// SetDeadline ends the runs at a time on the wall clock, or never for the zero time.
	SetDeadline(time.Time)
	// Clear forgets the system, the styles, the dumps and the step.
	Clear()
}

// Queries is what a script's own language needs: its variables, conditions and included files.
type Queries interface {
	System() *system.System
	// Thermo returns the present value of a keyword, a compute or a fix, as the last run would print it.
	// In validation, a result of a run is NaN.
	Thermo(keyword string) float64
	// Unforeseen reports whether validation has lost track of the box or the step, through a fix that changes them.
	Unforeseen() bool
	// Choose picks a way for a condition that only a run could decide. A further validation takes the other.
	Choose(condition string) bool
	// Reads notes an input file, so that no output overwrites it.
	Reads(Source)
	// OwnText returns a file that the input itself has written, or nil for any other.
	OwnText(path string) *OwnText
}

// Files is what an input prints, writes and reads back.
type Files interface {
	Print(text string)
	Note(text string)
	// Log copies the log to a file from here on, or stops for an empty path.
	Log(path string, keepContents bool)
	PrintTo(path string, keepContents bool, text OwnText)
	WriteData(path string, pairs datafile.Pairs)
	// WriteDump takes the names and variables that its columns may refer to.
	WriteDump(dump.Settings, style.Names, formula.Scope)
	// ReadDump returns one frame of a dump. In validation, one that the input has yet to write has no atoms' values.
	ReadDump(path string, request dumpfile.Request) *dumpfile.Frame
	// Exists reports whether there is a file, and whether validation has had to guess, since the input writes it.
	Exists(path string) (exists, guessed bool)
	WriteRestart(path string, setup restart.Setup)
	// ReadRestart starts the system from a file. With appending, the input's outputs then go on in their files.
	ReadRestart(path string, on Processors, appending bool) *restart.Header
	// OwnData is OwnText for a data file. Before it reads one, it tells whether the text is guessed.
	OwnData(path string, guessed func(bool)) *datafile.Data
}

// ErrNoBox is Thermo's failure for a keyword that needs one.
var ErrNoBox = errors.New("is not known before there is a box")

// ErrNotCurrent is the failure for a result that no run has given.
var ErrNotCurrent = errors.New("is not current: put a run, if only of 0 steps, before this line")

// OwnText is text that an input writes.
type OwnText struct {
	Text string
	// Guessed is set if validation has had to make up some of it, so that a fault in it proves nothing.
	Guessed bool
}

// Source is a file that an input reads.
type Source struct {
	Path, Kind string
	Notes      []string // what reading it found, for the user
}

// The kinds of Source.
const (
	DataFile    = "the data file"
	RestartFile = "the restart file"
	DumpFile    = "a dump that is read"
	Potential   = "a potential file"
	Included    = "an included script"
)

// Stage is one run.
type Stage struct {
	Settings
	Pair  potential.Pair
	Scope formula.Scope // the variables
	Names style.Names
	Setup restart.Setup // for a restart file
	Part
	TimerEvery int64 // the steps between looks at the clock, if there is a deadline
}

// Part says how a run joins those around it.
type Part struct {
	Start, Stop *int64 // the steps between which ramps go, if not the run's own
	// Resumes skips the new lists and forces at the first step, unless anything has changed since the last run.
	Resumes bool
	// Minimize, if set, makes the steps its iterations.
	Minimize *minimize.Settings
}

// CreateBox starts a system on the grid that the settings ask for.
func (p Processors) CreateBox(s *system.System, data *datafile.Data) {
	s.CreateBox(data.Box, len(data.Masses)-1, p.Grid, p.Map == "numa")
	s.Triclinic = data.Triclinic
	copy(s.Masses, data.Masses)
	maps.Copy(s.Labels, data.Labels)
	if data.Atoms == nil {
		return
	}
	s.Add(data.Atoms)
	if s.Space.Shrinks() {
		s.Settle()
	}
}
