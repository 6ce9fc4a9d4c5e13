package files

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Writer writes the files that a Checker has passed, and the log.
type Writer struct {
	common
	Screen, Warn io.Writer // the log and the notes go here

	ctx     context.Context
	scratch string // the folder that stands in for the input's own, if there is one
	logFile outfile.Frames
	notes   map[string]bool // those given so far
	files   []*styleFile    // that are open
	resumed resumption
	turns   int    // of two restart files that alternate
	SavedAs string // the last restart's name
	savedAt int64
}

// NewWriter makes the temporary folder, if one is needed. Close removes it.
func NewWriter(ctx context.Context, state *plan.State, world *comm.World, options Options) *Writer {
	w := &Writer{ctx: ctx, notes: map[string]bool{}, Screen: io.Discard, Warn: io.Discard}
	w.common = common{State: state, options: options, world: world, own: map[string]*ownFile{}}
	if options.Scratch && !options.Discard || options.Discard && state.Rereads {
		w.scratch = fault.Must(outfile.TempDir(os.TempDir()))
	}
	return w
}

// Close ends every file but the log's, which is never left open.
func (w *Writer) Close() error {
	err := w.CloseFiles()
	if w.scratch == "" {
		return err
	}
	w.logPath = ""
	return errors.Join(err, os.RemoveAll(w.scratch))
}

// placed returns where one of the input's outputs really goes. The name keeps its wildcards and its .gz.
func (w *Writer) placed(path string) string {
	if w.scratch == "" || path == os.DevNull {
		return path
	}
	folder, name := filepath.Split(path)
	return filepath.Join(w.scratch, fmt.Sprintf("%x-%s", crc32.ChecksumIEEE([]byte(folder)), name))
}

// writesFiles reports whether this rank writes the files that only one rank does.
func (w *Writer) writesFiles() bool { return w.world.Rank() == 0 && !w.options.Discard }

// writesRereadable is writesFiles for the kinds of file that an input can read again.
func (w *Writer) writesRereadable() bool {
	return w.world.Rank() == 0 && (!w.options.Discard || w.Rereads)
}

func (w *Writer) Reads(source config.Source) {
	for _, note := range source.Notes {
		w.Note(note)
	}
}

func (w *Writer) OwnText(path string) *config.OwnText {
	own := w.findOwn(path)
	if own == nil {
		return nil
	}
	read := func() string { return fault.Must(textfile.ReadAll(w.placed(own.path), config.MaxBytes)) }
	return &config.OwnText{Text: comm.Share(w.world, read)}
}

func (w *Writer) OwnData(path string, _ func(bool)) *datafile.Data {
	if own := w.findOwn(path); own != nil {
		return new(datafile.Cache).Load(w.world, w.placed(own.path), w.System().Space)
	}
	return nil
}

func (w *Writer) WriteData(path string, pairs datafile.Pairs) {
	w.System().Complete()
	w.startOwn(path, false)
	w.PrepareToStore()
	all := w.System().Gather()
	if !w.writesRereadable() {
		return
	}
	atoms := make([]atom.Record, len(all.ID()))
	for i := range atoms {
		atoms[i] = all.Record(i)
	}
	title := fmt.Sprintf("LAMMPS data file via mdsync %s, timestep = %d, units = %s",
		summary.Version(), w.Step, w.System().Units.Name)
	if w.options.Wrong != "" {
		title += ", " + w.options.Wrong
	}
	data := w.outline(pairs)
	fault.Raise(outfile.Replace(w.placed(path), func(out io.Writer) error { return data.Write(out, title, atoms) }))
}
