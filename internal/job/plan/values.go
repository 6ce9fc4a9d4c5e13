package plan

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
	"github.com/mdsync/mdsync/thermo"
)

// This file is what a script can read between runs.

func (s *State) scene() *output.Scene {
	system := &s.system
	return &output.Scene{
		Run: md.Run{
			FirstStep: s.Step, LastStep: s.Step, Atoms: system.Count, Dimensions: system.Space.Dimensions(),
			Boundary: system.Space.Boundary(), TimeLimit: s.secondsLeft(), Triclinic: system.Triclinic,
		},
		Start: s.Time, Units: system.Units, Masses: slices.Clone(system.Masses), Extensive: map[string]bool{},
	}
}

// secondsLeft returns 0 once the deadline has passed, and if there is none.
func (s *State) secondsLeft() float64 { return max(time.Until(s.Deadline).Seconds(), 0) }

// Frame returns one with no fields or sums.
func (s *State) Frame() output.Frame {
	return output.Frame{Scene: s.scene(), At: s.Step, Bounds: s.system.Grid.Box}
}

// Keyword is config.Machine's Thermo. It leaves the results of the last run to read.
func (s *State) Keyword(keyword string, read func(*style.Step, style.Value) float64) float64 {
	settings := thermo.Settings{Format: "%g", PerAtom: config.Thermo{}.PerAtom(s.system.Units)}
	plain := thermo.New(settings, formula.Scope{}, io.Discard)
	sums, samples, err := plain.Inputs(keyword)
	isResult := sums != 0 || samples != nil || keyword == "etail"
	outlastsEdit := thermo.IsClock(keyword) || keyword == "elapsed" || strings.HasPrefix(keyword, "f_")
	switch {
	case err != nil:
		fault.Raisef("%.40q is not supported in a formula", keyword)
	case keyword == "time":
		return s.Time
	case keyword == "timeremain":
		return s.secondsLeft()
	case s.system.Grid == nil:
		fault.Raisef("%s %w", keyword, config.ErrNoBox)
	case s.Last != nil && (outlastsEdit || isResult && s.Last.edits == s.system.Edits):
		return read(s.Last.values.Step, s.Last.values.Value(keyword))
	case isResult:
		fault.Raisef("%s %w", keyword, config.ErrNotCurrent)
	}
	frame := s.Frame()
	if keyword == "density" { // counting the atoms may fetch them
		frame.Scene.TotalMass = s.system.TotalMass()
	}
	return plain.Value(keyword, frame)
}

// Between measures on the device while the atoms are there.
func (s *State) Between(names style.Names) *style.Resolver {
	if !s.deviceIsCurrent() {
		return s.OnHost(names)
	}
	s.Last.values.Names = names
	return s.Last.values
}

// OnHost is Between on the host's atoms.
func (s *State) OnHost(names style.Names) *style.Resolver {
	system := &s.system
	return s.styles.Between(style.Run{
		Scene: s.scene(), Members: system.Census().Groups,
		Context: style.Context{Names: names, Algebra: algebra.Formulas{}},
		Model:   &device.Model{Box: system.Grid.Box, Space: system.Space, Masses: system.Masses, Units: system.Units},
	}, system.World, system.WithForces())
}
