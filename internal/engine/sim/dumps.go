package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

// openDump is a dump that may go on from run to run.
type openDump struct {
	dump.Writer
	path      string // as the input has it
	hasFrames bool

	claimed []string
	series  *outfile.Series // in place of those, for a file at each step
}

func everyRankWrites(path string) bool { return strings.Contains(path, "%") }

// sinksFor opens the dumps of a run up to step last, keeping those of the run before that go on.
func (m *machine) sinksFor(dumps []config.Dump, last int64, step *style.Step) (sinks []output.Sink, err error) {
	if err := m.closeDumps(dumps); err != nil {
		return nil, err
	}
	for _, settings := range dumps {
		if m.dumps[settings.Serial] == nil {
			m.dumps[settings.Serial] = &openDump{path: settings.File}
		}
		open := m.dumps[settings.Serial]
		open.Extra = nil
		if settings.First && !open.hasFrames {
			open.Extra = new(m.step)
		}
		if m.writesDump(open) {
			m.resumeDump(open, settings.Append || m.resumed.appending)
		}
		settings.Append = settings.Append || m.resumed.appending && !strings.Contains(open.path, "*")
		steps := outfile.Steps{First: m.step, Last: last, Every: settings.Every}
		if step.Minimizing { // it also writes wherever that stops
			steps.Every = 1
		}
		settings.Columns, err = m.styles.Expand(settings.Columns, true)
		if err != nil {
			return nil, fmt.Errorf("dump.columns: %w", err)
		}
		if err := m.prepareDump(open, settings, "dump", steps); err != nil {
			return nil, err
		}
		sink := output.Sink{
			Observer: open, EveryRank: everyRankWrites(open.path), PerAtom: len(settings.Columns),
			Converged: open.Needs(0),
		}
		if m.options.NoFiles {
			sink.Observer = unwritten{open}
		}
		sampleColumns(&sink,
			slices.DeleteFunc(settings.Read(), func(name string) bool { return !output.IsComputed(name) }), step)
		sinks = append(sinks, sink)
	}
	return sinks, nil
}

func (m *machine) prepareDump(d *openDump, settings config.Dump, use string, steps outfile.Steps) error {
	settings.File, d.Space = m.placed(d.path), m.system.Space
	d.Wrong = m.options.wrong()
	if err := d.Configure(settings, m.world.Rank()); err != nil {
		return err
	}
	_, writes := steps.Start()
	d.hasFrames = d.hasFrames || writes || d.Extra != nil
	switch {
	case m.system.CountOnly:
		return m.claimDump(d, use, steps)
	case m.writesDump(d):
		return d.Open()
	}
	return nil
}

func (m *machine) writesDump(d *openDump) bool {
	return m.writesFiles() || everyRankWrites(d.path) && !m.system.CountOnly && !m.options.NoFiles
}

func (m *machine) claimDump(d *openDump, use string, steps outfile.Steps) error {
	ranks := 1
	if everyRankWrites(d.path) {
		ranks = m.world.Size()
	}
	if !strings.Contains(d.path, "*") {
		// Rank 0 looks at every rank's file. If all did, the file system would be asked ranks² times.
		first, count := 0, ranks
		if m.world.Rank() != 0 {
			first, count = m.world.Rank(), 1
		}
		for k := len(d.claimed); k < count; k++ {
			path := outfile.Name(d.path, 0, first+k)
			if err := m.claim(path, use); err != nil {
				return err
			}
			d.claimed = append(d.claimed, path)
		}
		return nil
	}
	isNew := d.series == nil
	if isNew {
		d.series = m.claims.OpenSeries(d.path, use, ranks)
	}
	if d.Extra != nil {
		if err := m.claims.Extend(d.series, outfile.Steps{First: *d.Extra, Last: *d.Extra, Every: 1}); err != nil {
			return err
		}
	}
	if err := m.claims.Extend(d.series, steps); err != nil || !isNew {
		return err
	}
	return m.probe(d.path, use, false)
}

// unwritten asks for what a dump would, and drops it.
type unwritten struct{ md.Observer }

func (unwritten) Observe(md.Frame) error { return nil }

func (m *machine) closeDumps(except []config.Dump) (err error) {
	for serial, open := range m.dumps {
		if !slices.ContainsFunc(except, func(d config.Dump) bool { return d.Serial == serial }) {
			err = errors.Join(err, m.closeDump(open))
			delete(m.dumps, serial)
		}
	}
	return err
}

func (m *machine) closeDump(d *openDump) error {
	for _, path := range d.claimed {
		m.claims.Close(path)
	}
	if d.series != nil {
		d.series.End()
	}
	return d.Close()
}

func (m *machine) WriteDump(settings config.Dump) (err error) {
	d := &openDump{path: settings.File}
	defer func() { err = errors.Join(err, m.closeDump(d)) }()
	if err := m.prepareDump(d, settings, "write_dump",
		outfile.Steps{First: m.step, Last: m.step, Every: 1}); err != nil {
		return err
	}
	needs := d.Needs(0)
	if needs.Fields&md.Energy != 0 {
		return errors.New("per-atom energies exist only during a run: use dump with run 0")
	}
	if at := slices.IndexFunc(settings.Read(), output.IsComputed); at >= 0 {
		return fmt.Errorf("%s is computed only during a run: use dump with run 0", settings.Read()[at])
	}
	m.readsResults = m.readsResults || m.system.CountOnly && needs.Fields&md.F != 0
	if m.system.CountOnly || m.options.NoFiles {
		return nil
	}
	atoms := m.system.WithForces()
	if !everyRankWrites(d.path) {
		atoms = m.system.Gather()
		if m.world.Rank() != 0 {
			return nil
		}
	}
	frame := m.frame()
	frame.Declared, frame.Arrays = needs, &atoms
	return output.Observe(d, frame)
}
