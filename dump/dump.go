// Package dump is the observer that writes trajectories. It asks
// for the fields behind its columns, and no others.
package dump

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Settings are the commands dump and dump_modify, or a TOML input's [[dump]] table.
type Settings struct {
	File    string   `toml:"file"`
	Every   int64    `toml:"every"`
	Style   string   `toml:"style"`
	Columns []string `toml:"columns"`
	Format  string   `toml:"float_format"`
	Append  bool     `toml:"append"`

	Serial     int         `toml:"-"` // the same in successive runs for a dump that stays open
	Group      uint32      `toml:"-"` // 0 for all atoms
	Labels     []string    `toml:"-"` // headings, where they differ from the columns
	Elements   []string    `toml:"-"`
	First      bool        `toml:"-"` // it has a frame at the first step that it sees
	Thresholds []Threshold `toml:"-"`
	Shape      `toml:"-"`
}

// Threshold is a test that an atom must pass to be in a dump.
type Threshold struct {
	Column, Operator string
	Bound            float64
}

// Writer writes one dump. It can outlive a run, and then goes on in the same file.
type Writer struct {
	// Extra, if set, is one more step to write.
	Extra *int64
	// Wrong, if set, goes into each frame's header.
	Wrong string

	settings  Settings
	formats   []format // by column
	fields    md.Field
	columns   []column
	computed  []string // the columns that computes and variables give
	path      string
	appending bool
	rank      int
	file      outfile.Frames
	last      int64 // the step last written, plus one
	hasUnits  bool  // the file has named them
	order     []uint64
	text      []byte
}

// Configure applies the settings. It raises a fault for a column that it does not know.
func (w *Writer) Configure(settings Settings) {
	fault.Within("dump.float_format", func() { fault.Must(textfile.ParseFormat(settings.Format)) })
	if strings.HasSuffix(settings.Style, "xyz") {
		settings.Columns = withPositionsFirst(settings.Columns)
	}
	w.settings, w.fields, w.columns, w.computed = settings, md.ID, nil, nil
	if settings.Group != 0 {
		w.fields |= md.Mask
	}
	names := slices.Clone(settings.Columns)
	for _, threshold := range settings.Thresholds {
		if !slices.Contains(names, threshold.Column) {
			names = append(names, threshold.Column)
		}
	}
	for k, name := range names {
		c, known := columnOf(name)
		if !known {
			fault.Raisef("dump.columns: %w", words.OneOf(name, slices.Sorted(maps.Keys(columns))...))
		}
		w.fields |= c.fields
		if c.fields == 0 {
			w.computed = append(w.computed, name)
		}
		if k < len(settings.Columns) {
			w.columns = append(w.columns, c)
		}
	}
	w.formats = settings.formats(w.columns)
}

// Open starts the file before any frame, so that an older run's never stays. In the path, a % stands for the rank.
// A * stands for the step, and then there is no file to start yet.
func (w *Writer) Open(path string, rank int, appending bool) error {
	w.path, w.rank, w.appending = path, rank, appending
	if strings.Contains(path, "*") {
		return nil
	}
	return w.file.Open(outfile.Name(path, 0, rank), appending)
}

// Name implements md.Observer.
func (w *Writer) Name() string { return "dump " + w.settings.File }

// Samples implements md.Sampler.
func (w *Writer) Samples() (global, perAtom []string) { return nil, w.computed }

// Needs implements md.Observer.
func (w *Writer) Needs(step int64) md.Needs {
	if step%w.settings.Every == 0 || w.Extra != nil && step == *w.Extra {
		return md.Needs{Fields: w.fields}
	}
	return md.Needs{}
}

// Observe implements md.Observer.
func (w *Writer) Observe(frame md.Frame) error {
	if frame.Step()+1 == w.last {
		return nil // the previous run ended on this step
	}
	w.last = frame.Step() + 1
	name := outfile.PaddedName(w.path, w.settings.Pad, frame.Step(), w.rank)
	return w.file.Write(name, w.appending, func(out io.Writer) error { return w.write(out, frame) })
}

// Skip leaves out a step that an earlier run has written.
func (w *Writer) Skip(step int64) { w.last = step + 1 }

// Mark says how far the file has come, for a restart. It returns nil if there is no file to go on in.
func (w *Writer) Mark() (*outfile.Mark, error) {
	mark, err := w.file.Mark()
	if mark != nil {
		mark.Step = w.last - 1
	}
	return mark, err
}

// Close ends the file.
func (w *Writer) Close() error { return w.file.Close() }

func (w *Writer) write(out io.Writer, frame md.Frame) error {
	var cells []cell
	for k, c := range w.columns {
		cells = append(cells, w.formats[k].bind(c, frame, w.settings.Elements))
	}
	if w.settings.Style == "cfg" {
		w.shapeForCFG(cells, frame)
	}
	w.sort(frame)
	w.sortByColumn(frame)
	text := w.header(w.text[:0], frame, len(w.order))
	for _, key := range w.order {
		for _, cell := range cells {
			text = cell(text, int(uint32(key)))
		}
		text = append(text, '\n')
		if len(text) > 1<<18 {
			if _, err := out.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	w.text = text
	_, err := out.Write(text)
	return err
}

// sort lists the group's atoms that meet the thresholds as id<<32 | index, in rising order.
func (w *Writer) sort(frame md.Frame) {
	ids := frame.IDs()
	// Ids are usually dense, and then each one's place is known without comparing.
	slots, dense := len(ids), len(ids) > 0 && int(slices.Max(ids)) <= 2*len(ids)
	if dense {
		slots = int(slices.Max(ids))
	}
	w.order = slices.Grow(w.order[:0], slots)[:slots]
	clear(w.order)
	for i, id := range ids {
		slot := i
		if dense {
			slot = int(id) - 1
		}
		if w.settings.Group == 0 || frame.Masks()[i]&w.settings.Group != 0 {
			w.order[slot] = uint64(id)<<32 | uint64(i)
		}
	}
	w.order = slices.DeleteFunc(w.order, func(key uint64) bool { return key == 0 })
	for _, threshold := range w.settings.Thresholds {
		c, _ := columnOf(threshold.Column)
		value, holds := c.values(frame), formula.Comparison(threshold.Operator)
		w.order = slices.DeleteFunc(w.order, func(key uint64) bool {
			return !holds(value(int(uint32(key))), threshold.Bound)
		})
	}
	if !dense {
		slices.Sort(w.order)
	}
}
