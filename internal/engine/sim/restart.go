package sim

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

// restarts is what a machine knows of restart files.
type restarts struct {
	written []writtenRestarts
	turns   int    // of two files that alternate
	savedAs string // the last one's name
	savedAt int64
	resumed resumption
}

// writtenRestarts is files that the input itself has written. A dry play has only their header.
type writtenRestarts struct {
	pattern string
	outfile.Steps
	header restart.Header
}

// saver is the fix that writes them during a run.
type saver struct {
	*machine
	stage *config.Stage
}

func (f saver) Hooks(step int64) md.Hook {
	if step%f.stage.Restart.Every != 0 {
		return 0
	}
	return md.EndOfStep
}

// Apply waits for the step's output, which the restart must not be ahead of.
func (saver) Apply(md.Hook, *style.Step) {}

func (f saver) AfterOutput(s *style.Step) {
	s.FlushOutput()
	atoms := s.Tracker.Unload(profile.ForFix, "restart")
	if f.system.CountOnly {
		return
	}
	snapshot, frame := f.system.Snapshot(func() atom.Arrays { return atoms }), s.Frame(0)()
	snapshot.Grid, snapshot.Count = new(*snapshot.Grid), frame.Atoms()
	snapshot.Grid.Box = frame.Box()

	defer func(timeout time.Duration) { s.World.Timeout = timeout }(s.World.Timeout)
	s.World.Timeout = 0
	defer s.World.Record.Enter(profile.Output).Leave()
	fault.Raise(f.save(f.nextRestart(f.stage.Restart), snapshot, restart.Header{
		Step: s.Number, Time: frame.Time(), Setup: f.stage.Setup,
	}))
	s.World.Barrier()
}

func (m *machine) nextRestart(r config.Restart) string {
	m.turns++
	if r.Other != "" && m.turns%2 == 0 {
		return r.Other
	}
	return r.File
}

// saveLast ends a run with a restart, unless its last step has had one.
func (m *machine) saveLast(stage *config.Stage) error {
	if m.savedAs != "" && m.savedAt == m.step {
		return nil
	}
	return m.WriteRestart(m.nextRestart(stage.Restart), stage.Setup)
}

func (m *machine) WriteRestart(pattern string, setup restart.Setup) error {
	if err := m.prepareToStore(); err != nil {
		return err
	}
	header := restart.Header{Step: m.step, Time: m.time, Setup: setup}
	if m.runTime != m.time {
		header.RunTime = new(m.runTime)
	}
	err := m.save(pattern, &m.system, header)
	if err != nil || !m.system.CountOnly {
		return err
	}
	return m.claimRestart(outfile.Name(pattern, m.step, 0))
}

// save has rank 0 write each rank's atoms in turn.
func (m *machine) save(pattern string, s *system.System, header restart.Header) (err error) {
	m.remember(pattern, outfile.Steps{First: header.Step, Last: header.Step, Every: 1}, s, &header)
	if s.CountOnly || m.options.NoFiles && !m.rereads {
		return nil
	}
	m.savedAs, m.savedAt = outfile.Name(pattern, header.Step, 0), header.Step
	header.Outputs = m.markOutputs()
	if m.world.Rank() != 0 {
		m.world.InTurn(s.Rows(), nil)
		return nil
	}
	return outfile.Replace(m.placed(m.savedAs), func(out io.Writer) error {
		return header.Write(out, func(write func([]byte)) { m.world.InTurn(s.Rows(), write) })
	})
}

// remember completes a header, and notes that the input may read it again.
func (m *machine) remember(pattern string, steps outfile.Steps, s *system.System, header *restart.Header) {
	header.Describe(s)
	header.Fixes = m.styles.States()
	if s.CountOnly || m.rereads {
		m.written = append(m.written, writtenRestarts{pattern, steps, *header})
	}
}

// claimRestart lets a restart replace its own start, since the write is atomic.
func (m *machine) claimRestart(path string) error {
	if m.options.Forget != 0 && !m.options.NoFiles {
		return errWrongRestart
	}
	if err := m.claims.Write(path, "restart", config.RestartFile); err != nil {
		return err
	}
	return m.probe(path, "restart", false)
}

// claimRestarts checks those of a run up to step last. A signal may ask for one at any step.
func (m *machine) claimRestarts(stage *config.Stage, last int64) (err error) {
	for _, pattern := range []string{stage.Restart.File, stage.Restart.Other} {
		if pattern == "" {
			continue
		}
		steps := outfile.Steps{First: m.step + 1, Last: last, Every: cmp.Or(stage.Restart.Every, math.MaxInt64/2)}
		if _, writes := steps.Start(); writes {
			m.remember(pattern, steps, &m.system, &restart.Header{Time: m.time, Setup: stage.Setup})
		}
		err = cmp.Or(err, m.claimRestart(outfile.Name(pattern, last, 0)))
		if strings.Contains(pattern, "*") {
			series := m.claims.OpenSeries(pattern, "restart", 1)
			err = cmp.Or(err, m.claims.Extend(series, steps))
			series.End()
		}
	}
	return err
}

// dropUnclaimed forgets the state from a restart file that no style has taken by the first run.
func (m *machine) dropUnclaimed() {
	names := m.system.DropUnclaimed()
	for _, state := range m.styles.Offer(nil) {
		names = append(names, fmt.Sprintf("the state of fix %s %s", state.ID, state.Style))
	}
	if names != nil {
		m.Note("no style of the same id and kind has taken these from the restart file: " + strings.Join(names, ", "))
	}
}
