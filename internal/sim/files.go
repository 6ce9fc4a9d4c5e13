package sim

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/config"
	"github.com/mdsync/mdsync/internal/datafile"
	"github.com/mdsync/mdsync/internal/outfile"
	"github.com/mdsync/mdsync/internal/output"
	"github.com/mdsync/mdsync/internal/potential"
	"github.com/mdsync/mdsync/internal/summary"
	"github.com/mdsync/mdsync/md"
)

const readByInput = "a file that the input reads"

func (m *machine) Reads(path string) error {
	if use := m.claims.Use(path); m.system.Dry && strings.HasPrefix(use, "the file of ") {
		return fmt.Errorf("%s is also %s, and would be overwritten", path, use)
	}
	m.claims.Reserve(path, readByInput)
	return nil
}

func (m *machine) claim(path, use string) error {
	if !m.system.Dry {
		return nil
	}
	return m.claims.Claim(path, use)
}

// claimOnce checks a file that is written whole, and may be written again later.
func (m *machine) claimOnce(path, use string) error {
	err := m.claim(path, use)
	if err == nil {
		m.claims.Release(path)
	}
	return err
}

// sinksFor opens a run's dumps, keeping those of the run before that go on.
func (m *machine) sinksFor(dumps []config.Dump) (sinks []output.Sink, err error) {
	if err := m.closeDumps(dumps); err != nil {
		return nil, err
	}
	for _, settings := range dumps {
		open := m.dumps[settings.Serial]
		if open == nil {
			if err := m.claim(settings.File, "dump"); err != nil {
				return nil, err
			}
			open = &openDump{path: settings.File}
			m.dumps[settings.Serial] = open
		}
		if err := open.Configure(settings, m.world.Rank()); err != nil {
			return nil, err
		}
		sink := output.Sink{Observer: open, EveryRank: strings.Contains(settings.File, "%")}
		if m.options.NoFiles {
			sink.Observer = unwritten{open}
		}
		sinks = append(sinks, sink)
	}
	return sinks, nil
}

// unwritten asks for what a dump would, and drops it.
type unwritten struct{ md.Observer }

func (unwritten) Observe(md.Frame) error { return nil }

func (m *machine) closeDumps(except []config.Dump) (err error) {
	for serial, open := range m.dumps {
		if !slices.ContainsFunc(except, func(d config.Dump) bool { return d.Serial == serial }) {
			err = errors.Join(err, open.Close())
			m.claims.Release(open.path)
			delete(m.dumps, serial)
		}
	}
	return err
}

func (m *machine) WriteData(path string, pairs map[[2]int]potential.LJTerm) error {
	if m.claims.Use(path) == readByInput {
		m.claims.Release(path) // a restart may replace its own start, since the write is atomic
	}
	if err := errors.Join(m.system.Complete(), m.claimOnce(path, "write_data")); err != nil || m.system.Dry {
		return err
	}
	all := m.system.Gather()
	if !m.writesFiles() {
		return nil
	}
	data := datafile.Data{Box: m.system.Grid.Box, Masses: m.system.Masses, Pairs: pairs}
	for i := range all.ID() {
		data.Atoms = append(data.Atoms, all.Record(i))
	}
	title := fmt.Sprintf("LAMMPS data file via mdsync %s, timestep = %d, units = %s", summary.Version(), m.step, m.system.Units.Name)
	return outfile.Replace(path, func(out io.Writer) error { return data.Write(out, title) })
}

func (m *machine) WriteDump(settings config.Dump) error {
	var writer dump.Writer
	if err := errors.Join(writer.Configure(settings, m.world.Rank()), m.claimOnce(settings.File, "write_dump")); err != nil {
		return err
	}
	needs := writer.Needs(0)
	if needs.Fields&md.Energy != 0 {
		return errors.New("per-atom energies exist only during a run: use dump with run 0")
	}
	if m.system.Dry || m.options.NoFiles {
		return nil
	}
	atoms := m.system.WithForces()
	if !strings.Contains(settings.File, "%") {
		if atoms = m.system.Gather(); m.world.Rank() != 0 {
			return nil
		}
	}
	frame := output.Frame{Scene: m.scene(0), At: m.step, Declared: needs, Arrays: &atoms}
	return errors.Join(output.Observe(&writer, frame), writer.Close())
}
