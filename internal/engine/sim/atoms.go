package sim

import (
	"fmt"

	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
)

// prepareAtoms does to the system what LAMMPS does before a run's first step.
func (m *machine) prepareAtoms(stage *config.Stage) error {
	s, scratch := &m.system, 0
	if stage.Minimize != nil {
		scratch = stage.Minimize.Scratch()
	}
	s.SetScratch(scratch)
	m.dropUnclaimed()
	m.lost = stage.Thermo.Lost
	leaking := s.Space.Leaks() && stage.Thermo.Lenient()
	s.Estimated = s.Estimated || s.CountOnly && leaking
	if axes := fault.Must(domain.Axes(stage.Processors.Balance)); axes != nil && !stage.Resumes {
		edits := s.Edits
		if err := s.Balance(axes); err != nil {
			return err
		}
		s.Edits = edits
	}
	// The device could do the rest itself, but a box may shrink by more than a sub-domain.
	if s.OnDevice() && (stage.Resumes || !leaking) || !s.Space.Leaks() && !s.Space.Shrinks() {
		return nil
	}
	return m.settle()
}

// prepareToStore does what LAMMPS does before it writes a data file or a restart file.
func (m *machine) prepareToStore() error {
	m.styles.SetReferenceBox(m.system.Grid.Box)
	return m.settle()
}

// settle wraps the atoms, and brings a box that is not periodic up to date with them.
func (m *machine) settle() error {
	s := &m.system
	if s.CountOnly {
		return nil
	}
	defer func(edits int) { s.Edits = edits }(s.Edits) // the last run's results still stand
	if err := s.Settle(); err != nil {
		return err
	}
	if !s.Space.Leaks() {
		return nil
	}
	escaped := s.DropEscaped()
	if escaped > 0 && !(config.Thermo{Lost: m.lost}).Lenient() {
		return fmt.Errorf("%d atom(s) are lost beyond a fixed face (thermo_modify lost ignore lets them go)", escaped)
	}
	m.noteLost(escaped, m.step)
	return s.Complete()
}

func (m *machine) noteLost(atoms, step int64) {
	if atoms > 0 && m.lost == "warn" {
		m.Note(fmt.Sprintf("by step %d, %d atom(s) were lost through a fixed face, and %d are left",
			step, atoms, m.system.Count))
	}
}
