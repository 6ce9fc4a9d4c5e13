package files

import (
	"errors"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/dumpfile"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// This file has the Writer's side of dumps.

// OpenDumps comes before a run. A dump that is discarded still asks for its fields.
func (w *Writer) OpenDumps(p *plan.Plan) {
	for k, d := range p.Dumps {
		if w.discardsDumps() {
			p.Sinks[1+k].Observer = unwritten{d}
		} else if w.world.Rank() == 0 || d.PerRank() {
			w.resumeDump(d, d.Append || w.resumed.appending)
			w.openDump(d, d.Append || w.resumed.appending && !d.IsSeries())
		}
	}
}

func (w *Writer) discardsDumps() bool { return w.options.Discard && !w.RereadsDumps }

func (w *Writer) openDump(d *plan.Dump, appending bool) {
	d.Wrong = w.options.Wrong
	fault.Raise(d.Open(w.placed(d.File), w.world.Rank(), appending))
}

type unwritten struct{ md.Observer }

func (unwritten) Observe(md.Frame) error { return nil }

func (w *Writer) WriteDump(settings dump.Settings, names style.Names, scope formula.Scope) {
	d := w.OneFrame(settings)
	if w.discardsDumps() {
		return
	}
	atoms, frame := w.System().WithForces(), w.Frame()
	if !d.PerRank() {
		atoms = w.System().Gather()
	}
	frame.Declared, frame.Arrays, frame.Computed = d.Needs(0), &atoms, map[string][]byte{}
	_, columns := w.Computed(d, names, scope)
	for _, column := range columns {
		frame.Computed[column.Name] = atom.Bytes(w.inOrderOf(atoms.ID(), column, d.PerRank()))
	}
	if w.world.Rank() == 0 || d.PerRank() {
		w.openDump(d, d.Append)
		fault.Raise(errors.Join(output.Observe(d, frame), d.Close()))
	}
}

// inOrderOf evaluates a column. It goes by the ids, since the host may have handed atoms to other ranks since the run.
func (w *Writer) inOrderOf(wanted []int32, column plan.ComputedColumn, everyRank bool) []float64 {
	ids, values := column.Evaluate()
	if everyRank {
		ids, values = comm.Pool(w.world, ids), comm.Pool(w.world, values)
	} else {
		ids = atom.View[int32](w.world.GatherBytes(atom.Bytes(ids)))
		values = atom.View[float64](w.world.GatherBytes(atom.Bytes(values)))
	}
	byID, ordered := make(map[int32]float64, len(ids)), make([]float64, len(wanted))
	for i, id := range ids {
		byID[id] = values[i]
	}
	for i, id := range wanted {
		ordered[i] = byID[id]
	}
	return ordered
}

func (w *Writer) Exists(path string) (exists, guessed bool) {
	return w.exists(w.placed(path)) || w.exists(path), false
}

func (w *Writer) ReadDump(path string, request dumpfile.Request) *dumpfile.Frame {
	if w.exists(w.placed(path)) {
		return w.readDump(w.placed(path), request)
	}
	return w.readDump(textfile.Beside(request.Script, path), request)
}
