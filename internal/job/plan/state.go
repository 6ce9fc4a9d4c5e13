// Package plan resolves an input's state into a plan for one run. It opens no device and no file,
// so validating, running and predicting all use it alike.
package plan

import (
	"errors"
	"io"
	"time"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	_ "github.com/mdsync/mdsync/internal/style/compute" // registers the styles
	"github.com/mdsync/mdsync/md"
)

// State is what an input's commands have built up so far, on one rank.
type State struct {
	Options
	Findings
	Step      int64
	Time      float64
	StepsDone int64         // by all runs
	Dumps     map[int]*Dump // that are open, by their serial numbers
	Last      *Plan         // nil before the first run
	Deadline  time.Time     // on the wall clock; zero for none

	system system.System
	styles *style.Set
	empty  system.System
	output Output
	// runTime is the time that the next run starts from.
	// As in LAMMPS, it lacks the steps of minimizations since the last.
	runTime  float64
	givenBox md.Box // see style.Run
	lost     string // what the last run did about lost atoms
}

// Options are the choices of the caller that a plan depends on.
type Options struct {
	Precision string
	Overlap   bool
	Observers []md.Observer
	Fixes     []md.Fix
	Pairs     []md.PairFunction
}

// Findings is what validating an input learns for running it.
type Findings struct {
	TotalSteps int64
	ScalesLink bool
	Densities  map[int]float64
	LateNeeds  md.Needs // that the input reads after a run
	// It reads anything that a force pass gives, after a run; and some run's steps are in mixed precision.
	ReadsResults, HasMixedSteps bool
	Rereads                     bool // it reads a file that it has written
	RereadsDumps                bool // and that may be a dump
}

// EveryTally is all that only a force pass can give.
var EveryTally = md.Needs{Fields: md.Energy | atom.Virial, Sums: atom.Tallied}

// MayReadAnything is for a validation that has had to guess, so that the run may read what it did not.
func (f *Findings) MayReadAnything() {
	f.LateNeeds, f.ReadsResults, f.HasMixedSteps = EveryTally, true, true
}

// Output takes the log, the notes and the styles' files.
type Output interface {
	io.Writer
	Print(text string)
	Note(text string)
	Create(spec style.FileSpec, use string) style.File
}

// Start comes before the input's first command. Each clear returns to the same empty system.
func (s *State) Start(empty system.System, output Output) {
	s.empty, s.output, s.Dumps = empty, output, map[int]*Dump{}
	s.reset(s.Densities)
}

func (s *State) reset(densities map[int]float64) {
	s.Step, s.Time, s.runTime, s.Last, s.Deadline = 0, 0, 0, nil, time.Time{}
	s.system, s.styles = s.empty, style.NewSet(owner{s.output, &s.system, &s.Step})
	s.system.Densities = densities
	for _, fix := range s.Fixes {
		s.styles.AddOutside(fix)
	}
}

// owner is the state, as its styles see it.
type owner struct {
	Output
	*system.System
	step *int64
}

func (o owner) Box() md.Box        { return o.Grid.Box }
func (o owner) Space() *atom.Space { return &o.System.Space }
func (o owner) Step() int64        { return *o.step }
func (o owner) Types() int         { return len(o.Masses) - 1 }

func (s *State) System() *system.System           { return &s.system }
func (s *State) Styles() *style.Set               { return s.styles }
func (s *State) PairFunctions() []md.PairFunction { return s.Pairs }
func (s *State) SetDeadline(at time.Time)         { s.Deadline = at }
func (s *State) KeepTime()                        { s.runTime = s.Time }

func (s *State) Clear() {
	defer s.reset(map[int]float64{})
	fault.Raise(s.CloseFiles())
}

// CloseFiles ends the dumps, and what the styles write.
func (s *State) CloseFiles() error { return errors.Join(s.closeDumps(nil), s.styles.CloseFiles()) }

func (s *State) ResetStep(step int64, time float64, openDumps []dump.Settings) {
	for _, settings := range openDumps {
		if d := s.Dumps[settings.Serial]; d != nil && d.hasFrames && !d.IsSeries() {
			fault.Raisef("%s already holds frames, so its steps would be out of order: undump it first", d.File)
		}
	}
	s.Step, s.Time, s.runTime = step, time, time
	if s.Last != nil {
		s.Last.edits = -1
	}
	s.styles.Renumber()
}
