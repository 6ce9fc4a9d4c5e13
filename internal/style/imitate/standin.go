package imitate

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/md"
)

// StandIn takes the part, in a prediction, of a style that only LAMMPS has. It must never really run.
type StandIn struct {
	kokkos.Style
	Interval int64 // of EndOfStep
	// Trips is how often, in each step that it acts, LAMMPS also takes v up and down again.
	Trips int
	// Pair makes it a pair style, and Feeds one that waits for a sum.
	Pair, Feeds bool

	hostWork func()
}

// typicalKernels declares what a style typically uses at each hook.
var typicalKernels = map[md.Hook]*peratom.Kernel{
	md.BeforeDrift: {InOut: md.X | md.V, Sums: 1},
	md.AfterDrift:  {In: md.X, Sums: 1},
	md.AfterForces: {In: md.X, InOut: md.F, Sums: 1},
	md.EndOfStep:   {InOut: md.V, Sums: 1},
}

func (f *StandIn) Hooks(step int64) md.Hook { return hooksOf(f.Due(step, f.Interval)) }

func (f *StandIn) Apply(hook md.Hook, s *style.Step) {
	totals := s.Launch(&peratom.Call{Kernel: typicalKernels[hook], Group: atom.AllGroup})
	f.hostWork()
	if f.Feeds && isLast(hook, f.Hooks(s.Number)) {
		s.Total(totals)
	}
}

func isLast(hook, among md.Hook) bool { return hook > among&^hook }
