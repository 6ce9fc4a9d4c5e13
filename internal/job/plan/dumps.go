package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

// Dump is one that may go on from run to run.
type Dump struct {
	dump.Writer
	dump.Settings
	Steps outfile.Steps // at which the present run may write
	// OnClose gives up the names that the dump has claimed, and Series holds them for a file at each step.
	OnClose []func()
	Series  *outfile.Series

	hasFrames bool
}

// IsSeries reports whether the dump has a file for each step, and PerRank whether for each rank.
func (d *Dump) IsSeries() bool { return strings.Contains(d.File, "*") }
func (d *Dump) PerRank() bool  { return strings.Contains(d.File, "%") }

func (d *Dump) Close() error {
	for _, release := range d.OnClose {
		release()
	}
	return d.Writer.Close()
}

func (s *State) resolveDump(p *Plan, settings dump.Settings) {
	d := cmp.Or(s.Dumps[settings.Serial], &Dump{})
	s.Dumps[settings.Serial] = d
	d.Extra, d.Steps = nil, outfile.Steps{First: p.First, Last: p.Last, Every: settings.Every}
	if settings.First && !d.hasFrames {
		d.Extra = &p.First
	}
	if p.Minimize != nil { // it also writes wherever that stops
		d.Steps.Every = 1
	}
	_, writes := d.Steps.Start()
	d.Settings, d.hasFrames = settings, d.hasFrames || writes || d.Extra != nil
	fault.Within("dump.columns", func() { d.Columns = s.styles.Expand(settings.Columns, true) })
	d.Configure(d.Settings)
	sink := p.values.Sink(d)
	sink.EveryRank, sink.PerAtom, sink.Converged = d.PerRank(), len(d.Columns), d.Needs(0)
	p.Dumps, p.Sinks = append(p.Dumps, d), append(p.Sinks, sink)
}

func (s *State) closeDumps(except []dump.Settings) (err error) {
	for serial, d := range s.Dumps {
		if !slices.ContainsFunc(except, func(open dump.Settings) bool { return open.Serial == serial }) {
			err = errors.Join(err, d.Close())
			delete(s.Dumps, serial)
		}
	}
	return err
}

// OneFrame returns the dump of a write_dump command.
func (s *State) OneFrame(settings dump.Settings) *Dump {
	d := &Dump{Settings: settings, Steps: outfile.Steps{First: s.Step, Last: s.Step, Every: 1}}
	d.Configure(settings)
	if d.Needs(0).Fields&md.Energy != 0 {
		fault.Raisef("the column pe exists only during a run: name a compute pe/atom")
	}
	return d
}

// ComputedColumn is one that a write_dump takes from a compute or a variable. Evaluate gives this rank's values.
type ComputedColumn struct {
	Name     string
	Evaluate func() (ids []int32, values []float64)
}

// Computed looks those up. They are found on the device, which must still be as the last run has left it.
func (s *State) Computed(d *Dump, names style.Names, scope formula.Scope) (needs md.Needs, columns []ComputedColumn) {
	_, computed := d.Samples()
	for _, name := range computed {
		if s.Last == nil || s.Last.edits != s.system.Edits {
			fault.Raisef("%s %w", name, config.ErrNotCurrent)
		}
		r := s.Last.values
		r.Names, r.Scope = names, scope
		more, evaluate := r.Column(name)
		needs, columns = needs.With(more), append(columns, ComputedColumn{name, func() ([]int32, []float64) {
			evaluate(r.Step)
			return r.FetchResult("write_dump")
		}})
	}
	return needs, columns
}
