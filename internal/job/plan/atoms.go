package plan

import (
	"fmt"

	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Prepare does to the state what LAMMPS does before a run's first step.
func (s *State) Prepare(stage *config.Stage) {
	s.system.Complete()
	s.givenBox = s.system.Grid.Box
	fault.Raise(s.closeDumps(stage.Dump))
	if stage.Minimize == nil && !stage.Resumes {
		s.Time = s.runTime
	}
	system, scratch := &s.system, 0
	if stage.Minimize != nil {
		scratch = stage.Minimize.Scratch()
	}
	system.SetScratch(scratch)
	s.dropUnclaimed()
	s.lost = stage.Thermo.Lost
	leaking := system.Space.Leaks() && stage.Thermo.Lenient()
	if axes := fault.Must(domain.Axes(stage.Processors.Balance)); axes != nil && !stage.Resumes {
		edits := system.Edits
		system.Balance(axes)
		system.Edits = edits
	}
	// The device could do the rest itself, but a box may shrink by more than a sub-domain.
	if system.OnDevice() && (stage.Resumes || !leaking) || !system.Space.Leaks() && !system.Space.Shrinks() {
		return
	}
	s.settle()
}

// PrepareToStore does what LAMMPS does before it writes a data file or a restart file.
func (s *State) PrepareToStore() {
	s.styles.SetReferenceBox(s.system.Grid.Box)
	s.settle()
}

// settle wraps the atoms, and brings a box that is not periodic up to date with them.
func (s *State) settle() {
	system := &s.system
	if system.CountOnly {
		return
	}
	defer func(edits int) { system.Edits = edits }(system.Edits) // the last run's results still stand
	system.Settle()
	if !system.Space.Leaks() {
		return
	}
	escaped := system.DropEscaped()
	if escaped > 0 && !(config.Thermo{Lost: s.lost}).Lenient() {
		fault.Raisef("the box has lost %s through a fixed face (thermo_modify lost ignore allows that)",
			words.Count(escaped, "atom"))
	}
	s.NoteLost(escaped)
	system.Complete()
}

// NoteLost warns of atoms that have left, if the input asks for that.
func (s *State) NoteLost(atoms int64) {
	if atoms > 0 && s.lost == "warn" {
		s.output.Note(fmt.Sprintf("by step %d, the box had lost %s through a fixed face, which leaves %d",
			s.Step, words.Count(atoms, "atom"), s.system.Count))
	}
}
