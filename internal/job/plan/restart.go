package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/md"
)

// RestartHeader describes the state between runs.
func (s *State) RestartHeader(setup restart.Setup) restart.Header {
	header := restart.Header{Step: s.Step, Time: s.Time, Setup: setup, Fixes: s.styles.States()}
	if s.runTime != s.Time {
		header.RunTime = new(s.runTime)
	}
	header.Describe(&s.system)
	return header
}

// Restore starts the system from a restart file. With appending, the box keeps the file's margins.
func (s *State) Restore(path string, file *restart.File, on config.Processors, appending bool) {
	h, system := &file.Header, &s.system
	units, known := config.UnitStyles[h.Units]
	system.Units, system.Space = units.Units, atom.Space{Flat: h.Dimension == 2}
	if err := system.Space.SetBoundary(h.Boundary); err != nil || !known {
		fault.Raisef("%s: the restart file is damaged: its units or boundaries are unknown", path)
	}
	box := md.Box{Lo: h.Box[0], Hi: h.Box[1]}
	on.CreateBox(system, &datafile.Data{Box: box, Triclinic: h.Triclinic, Masses: h.Masses, Labels: h.Labels})
	// In a script the margins are new, as in LAMMPS.
	system.Space.Least = md.Box{Lo: h.Least[0], Hi: h.Least[1]}
	if appending {
		system.Space.Start(system.Space.Least)
	}
	system.SetBox(box)
	file.Listed.Shuffled, system.Sorted = false, true
	s.Step, s.Time, s.runTime = h.Step, h.Time, *cmp.Or(h.RunTime, &h.Time)
	s.styles.Offer(h.Fixes)
	system.Add(file.Listed)
}

// dropUnclaimed forgets the state from a restart file that no style has taken by the first run.
func (s *State) dropUnclaimed() {
	names := s.system.DropUnclaimed()
	for _, state := range s.styles.Offer(nil) {
		names = append(names, fmt.Sprintf("the state of fix %s %s", state.ID, state.Style))
	}
	if names != nil {
		s.output.Note("the restart file has these, and the script defines no style of the same id and kind for them: " +
			strings.Join(names, ", "))
	}
}
