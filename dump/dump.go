// Package dump is the observer that writes trajectories, sorted by id. It asks
// for the fields behind its columns, and no others.
//
// It is here to be read. Its Writer takes internal types.
package dump

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Writer writes one dump. It can outlive a run, and then goes on in the same file.
type Writer struct {
	Space atom.Space
	// Extra, if set, is one more step to write.
	Extra *int64
	// Wrong, if set, goes into each frame's header.
	Wrong string

	settings config.Dump
	format   textfile.Format
	fields   md.Field
	columns  []column
	rank     int
	file     outfile.Frames
	last     int64 // the step last written, plus one
	order    []uint64
	text     []byte
}

// Configure checks the settings and applies them. A % in the file's name becomes rank.
func (w *Writer) Configure(settings config.Dump, rank int) (err error) {
	w.format, err = textfile.ParseFormat(settings.Format)
	if err != nil {
		return fmt.Errorf("dump.float_format: %w", err)
	}
	if settings.Style != "lammps" {
		settings.Columns = withPositionsFirst(settings.Columns)
	}
	w.fields, w.columns = md.ID, nil
	if settings.Group != 0 {
		w.fields |= md.Mask
	}
	for k, name := range settings.Read() {
		c, known := columnOf(name)
		if !known {
			return fmt.Errorf("dump.columns: %w", words.OneOf(name, slices.Sorted(maps.Keys(columns))...))
		}
		w.fields |= c.fields
		if k < len(settings.Columns) {
			w.columns = append(w.columns, c)
		}
	}
	w.settings, w.rank = settings, rank
	return nil
}

// Open starts the file before any frame, so that an older run's never stays.
// With a file for each step, there is none to start.
func (w *Writer) Open() error {
	if strings.Contains(w.settings.File, "*") {
		return nil
	}
	return w.file.Open(outfile.Name(w.settings.File, 0, w.rank), w.settings.Append)
}

// Name implements md.Observer.
func (w *Writer) Name() string { return "dump " + w.settings.File }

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
	name := outfile.Name(w.settings.File, frame.Step(), w.rank)
	return w.file.Write(name, w.settings.Append, func(out io.Writer) error { return w.write(out, frame) })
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
	for _, c := range w.columns {
		cells = append(cells, c.bind(w, frame))
	}
	w.sort(frame)
	text := w.header(w.text[:0], frame, len(w.order))
	for _, key := range w.order {
		for _, cell := range cells {
			text = append(cell(text, int(uint32(key))), ' ')
		}
		text[len(text)-1] = '\n'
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
