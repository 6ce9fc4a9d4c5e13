package style

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/md"
)

// StandIn takes the part, in a prediction, of a style that only LAMMPS has.
type StandIn struct {
	Name string
	kokkos.Style
	Interval int64 // of EndOfStep
	// Trips is how often, at each call, LAMMPS also takes v up and down again.
	Trips int
	// Pair makes it a pair style, and Feeds one that waits for a sum.
	Pair, Feeds bool
}

// AddStandIn adds one, which must never really run.
func (s *Set) AddStandIn(style StandIn) {
	s.entries = append(s.entries, &entry{
		kind: FixKind, name: style.Name, group: atom.AllGroup, habit: habitFrom(style.Style), value: &style,
	})
}

// standInHooks gives each of our hooks the ones of LAMMPS's that it stands
// for, and what a style typically declares there.
var standInHooks = map[md.Hook]struct {
	theirs kokkos.Hook
	kernel *peratom.Kernel
}{
	md.BeforeDrift: {kokkos.InitialIntegrate, &peratom.Kernel{InOut: md.X | md.V, Sums: 1}},
	md.AfterDrift:  {kokkos.PostIntegrate | kokkos.PreForce, &peratom.Kernel{In: md.X, Sums: 1}},
	md.AfterForces: {kokkos.PreReverse | kokkos.PostForce, &peratom.Kernel{In: md.X, InOut: md.F, Sums: 1}},
	md.EndOfStep:   {kokkos.FinalIntegrate | kokkos.EndOfStep, &peratom.Kernel{InOut: md.V, Sums: 1}},
}

func (f *StandIn) Hooks(step int64) (hooks md.Hook) {
	due := f.Style.Hooks
	if step%f.Interval != 0 {
		due &^= kokkos.EndOfStep
	}
	for ours, hook := range standInHooks {
		if due&hook.theirs != 0 {
			hooks |= ours
		}
	}
	return hooks
}

func (f *StandIn) Apply(hook md.Hook, s *Step) {
	totals := s.Launch(&peratom.Call{Kernel: standInHooks[hook].kernel, Group: atom.AllGroup})
	if f.Pair && s.onHost() {
		s.World.Record.Do(profile.Pairing, s.Tracker.Owned(), nil)
	}
	if last := hook > f.Hooks(s.Number)&^hook; !last {
		return
	}
	if f.Feeds {
		s.Total(totals)
	}
	for trip := 0; trip < f.Trips && s.actor.copies != 0; trip++ {
		s.Tracker.Run(&peratom.Call{Kernel: standInHooks[md.EndOfStep].kernel, Group: atom.AllGroup},
			&peratom.Totals{}, false, f.Name)
		s.copyUndeclared(md.V, md.V)
	}
}
