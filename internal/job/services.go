package job

import (
	"time"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// saver is the fix behind periodic restarts. It waits for the step's output, which a restart must not be ahead of.
type saver struct {
	tracker *gpu.Tracker
	every   int64
	save    func(md.Frame, atom.Arrays)
}

func (f saver) Hooks(step int64) md.Hook {
	if step%f.every != 0 {
		return 0
	}
	return style.AfterOutput
}

func (f saver) Apply(_ md.Hook, s *style.Step) {
	s.FlushOutput()
	atoms := f.tracker.Unload(profile.ForFix, "restart")
	f.save(s.Frame(0)(), atoms)
}

// timeout is the fix behind the command timer. It ends a run once the deadline has passed on every rank's clock.
type timeout struct {
	deadline     time.Time
	first, every int64
	late         md.Needs // what the input reads after the run, which may end at any of these steps
}

func (f timeout) Hooks(step int64) md.Hook {
	if (step-f.first)%f.every != 0 {
		return 0
	}
	return md.EndOfStep
}

func (f timeout) Needs(step int64) md.Needs {
	if f.Hooks(step) == 0 {
		return md.Needs{}
	}
	return f.late
}

func (f timeout) Apply(_ md.Hook, s *style.Step) {
	left := []float64{time.Until(f.deadline).Seconds()}
	s.Reduce(comm.Max, left)
	if left[0] <= 0 {
		s.Halt(style.HaltEveryRun)
	}
}
