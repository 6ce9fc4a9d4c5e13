package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

func (m *machine) ReadRestart(path string, on config.Processors, appending bool) (*restart.Header, error) {
	file, err := m.openRestart(path)
	if err != nil {
		return nil, err
	}
	h, s := &file.Header, &m.system
	units, known := config.UnitStyles[h.Units]
	s.Units, s.Space = units.Units, atom.Space{Flat: h.Dimension == 2}
	if err := s.Space.SetBoundary(h.Boundary); err != nil || !known {
		return nil, fmt.Errorf("%s: the restart file is damaged: its units or boundaries are unknown", path)
	}
	if err := on.CreateBox(s,
		&datafile.Data{Box: md.Box{Lo: h.Box[0], Hi: h.Box[1]}, Masses: h.Masses, Labels: h.Labels}); err != nil {
		return nil, err
	}
	// In a script the margins are new, as in LAMMPS.
	s.Space.Least = md.Box{Lo: h.Least[0], Hi: h.Least[1]}
	if appending {
		s.Space.Start(s.Space.Least)
	}
	if err := s.SetBox(s.Grid.Box); err != nil {
		return nil, err
	}
	file.Listed.Shuffled, s.Sorted = false, true
	m.step, m.time = h.Step, h.Time
	if own, _ := m.ownRestart(path); own == nil {
		m.resumed = newResumption(h, appending)
	}
	m.runTime = *cmp.Or(h.RunTime, &h.Time)
	m.styles.Offer(h.Fixes)
	return h, s.Add(file.Listed)
}

// openRestart has rank 0 read a file. A * in its name stands for the latest step.
func (m *machine) openRestart(path string) (*restart.File, error) {
	own, step := m.ownRestart(path)
	if own != nil && m.system.CountOnly {
		file := &restart.File{Header: own.header, Listed: own.header.Listing()}
		file.Step, file.Listed.Count, file.Listed.Highest = step, file.Atoms, int32(min(file.Atoms, system.MaxID))
		m.rereads, m.unforeseen, m.system.Estimated = true, true, true
		return file, nil
	}
	if own != nil {
		path = m.placed(outfile.Name(own.pattern, step, 0))
	} else if strings.Contains(path, "*") {
		path = fault.Must(comm.Share(m.world, func() (string, error) { return outfile.Latest(path) }))
	}
	if err := m.Reads(config.Source{Path: path, Kind: config.RestartFile}); err != nil {
		return nil, err
	}
	return comm.Share(m.world, func() (*restart.File, error) { return textfile.Parse(path, restart.Read) })
}

// ownRestart finds the last file of that name that the input itself has written, and its step.
func (m *machine) ownRestart(path string) (*writtenRestarts, int64) {
	for k := range slices.Backward(m.written) {
		w := &m.written[k]
		if w.pattern == path {
			return w, w.Last / w.Every * w.Every
		}
		// A dry play may have lost count of the steps.
		if step, fits := outfile.StepIn(w.pattern, path); fits && (w.Has(step) || m.system.CountOnly) {
			return w, step
		}
	}
	return nil, 0
}
