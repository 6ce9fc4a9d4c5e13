package files

import (
	"io"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

func (w *Writer) nextRestart(r config.Restart) string {
	w.turns++
	if r.Other != "" && w.turns%2 == 0 {
		return r.Other
	}
	return r.File
}

// SaveDuringRun writes a periodic restart, of the atoms as they are in a frame.
func (w *Writer) SaveDuringRun(p *plan.Plan, frame md.Frame, atoms atom.Arrays) {
	snapshot := w.System().Snapshot(func() atom.Arrays { return atoms })
	snapshot.Grid, snapshot.Count = new(*snapshot.Grid), frame.Atoms()
	snapshot.Grid.Box = frame.Box()
	header := restart.Header{Step: frame.Step(), Time: frame.Time(), Setup: p.Setup, Fixes: w.Styles().States()}
	header.Describe(snapshot)
	w.save(w.nextRestart(p.Restart), snapshot, header)
}

// SaveLast ends a run with a restart, unless its last step has had one.
func (w *Writer) SaveLast(p *plan.Plan) {
	if w.SavedAs == "" || w.savedAt != w.Step {
		w.WriteRestart(w.nextRestart(p.Restart), p.Setup)
	}
}

func (w *Writer) WriteRestart(pattern string, setup restart.Setup) {
	w.PrepareToStore()
	w.save(pattern, w.System(), w.RestartHeader(setup))
}

// save has rank 0 write each rank's atoms in turn.
func (w *Writer) save(pattern string, s *system.System, header restart.Header) {
	if w.Rereads {
		w.restarts = append(w.restarts, ownRestarts{pattern: pattern, Steps: only(header.Step)})
	} else if w.options.Discard {
		return
	}
	w.SavedAs, w.savedAt = outfile.Name(pattern, header.Step, 0), header.Step
	header.Outputs = w.markOutputs()
	if w.world.Rank() != 0 {
		w.world.InTurn(s.Rows(), nil)
		return
	}
	fault.Raise(outfile.Replace(w.placed(w.SavedAs), func(out io.Writer) error {
		return header.Write(out, func(write func([]byte)) { w.world.InTurn(s.Rows(), write) })
	}))
}

func (w *Writer) ReadRestart(path string, on config.Processors, appending bool) *restart.Header {
	var file *restart.File
	if own, step := w.findRestart(path, outfile.Steps.Has); own != nil {
		file = w.readRestart(w.placed(outfile.Name(own.pattern, step, 0)))
	} else {
		file = w.readRestart(w.latest(path))
		w.resumed = newResumption(&file.Header, appending)
	}
	w.Restore(path, file, on, appending)
	return &file.Header
}

func (w *Writer) ResetStep(step int64, time float64, openDumps []dump.Settings) {
	w.resumed.renumbered = w.resumed.renumbered || step != w.Step
	w.State.ResetStep(step, time, openDumps)
}

func (w *Writer) Clear() {
	w.resumed = resumption{}
	w.State.Clear()
}
