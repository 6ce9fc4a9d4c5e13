package sim

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/text/outfile"
)

// prepareFiles comes before the input's first command.
func (m *machine) prepareFiles() (err error) {
	if !m.system.CountOnly {
		if m.options.Scratch && !m.options.NoFiles || m.options.NoFiles && m.rereads {
			m.scratch, err = outfile.TempDir(os.TempDir())
		}
		return err
	}
	if _, err := os.Stat(m.program.Name); err == nil { // a bundled input has no file
		_ = m.claims.Reads(m.program.Name, "the input") // nothing is written yet
	}
	for _, flag := range config.Names(m.options.Outputs) {
		path := m.options.Outputs[flag]
		if err = m.claims.Open(path, flag); err == nil && m.world.Rank() == 0 {
			err = outfile.Writable(path, flag, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) removeScratch() error {
	if m.scratch == "" {
		return nil
	}
	m.logPath = ""
	return os.RemoveAll(m.scratch)
}

// placed returns where one of the input's outputs really goes. The name keeps its wildcards and its .gz.
func (m *machine) placed(path string) string {
	if m.scratch == "" || path == os.DevNull {
		return path
	}
	folder, name := filepath.Split(path)
	return filepath.Join(m.scratch, fmt.Sprintf("%x-%s", crc32.ChecksumIEEE([]byte(folder)), name))
}

// writesFiles reports whether this rank writes the files that only one rank does.
func (m *machine) writesFiles() bool {
	return m.world.Rank() == 0 && !m.system.CountOnly && !m.options.NoFiles
}

// writesRereadable is writesFiles for the kinds of file that an input can read again.
func (m *machine) writesRereadable() bool {
	return m.world.Rank() == 0 && !m.system.CountOnly && (!m.options.NoFiles || m.rereads)
}

func (m *machine) Reads(source config.Source) error {
	for _, note := range source.Notes {
		m.Note(note)
	}
	if !m.system.CountOnly {
		return nil
	}
	return m.claims.Reads(source.Path, source.Kind)
}

// claim checks an output that stays open.
func (m *machine) claim(path, use string) error {
	if !m.system.CountOnly {
		return nil
	}
	if err := m.claims.Open(path, use); err != nil {
		return err
	}
	return m.probe(path, use, true)
}

// probe has one rank try whether one of the input's outputs can be written, if it will be.
func (m *machine) probe(path, use string, inPlace bool) error {
	if m.world.Rank() != 0 || m.options.NoFiles || m.options.Scratch {
		return nil
	}
	return outfile.Writable(path, use, inPlace)
}

func (m *machine) WriteData(path string, pairs datafile.Pairs) error {
	if err := m.system.Complete(); err != nil {
		return err
	}
	own := m.startOwn(path, false)
	if m.system.CountOnly {
		own.data = m.outline(pairs)
		// A restart may replace its own start, since the write is atomic.
		if err := m.claims.Write(path, "write_data", config.DataFile); err != nil {
			return err
		}
		return m.probe(path, "write_data", false)
	}
	if err := m.prepareToStore(); err != nil {
		return err
	}
	all := m.system.Gather()
	if !m.writesRereadable() {
		return nil
	}
	data := m.outline(pairs)
	atoms := make([]atom.Record, len(all.ID()))
	for i := range atoms {
		atoms[i] = all.Record(i)
	}
	title := fmt.Sprintf("LAMMPS data file via mdsync %s, timestep = %d, units = %s",
		summary.Version(), m.step, m.system.Units.Name)
	if wrong := m.options.wrong(); wrong != "" {
		title += ", " + wrong
	}
	return outfile.Replace(m.placed(path), func(out io.Writer) error { return data.Write(out, title, atoms) })
}
