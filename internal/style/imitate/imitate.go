// Package imitate makes a run copy what LAMMPS-Kokkos would. It wraps the styles, which know nothing of it.
// What each style costs comes from package kokkos, and the copies follow from gpu.Validity, as they do in advise.
package imitate

import (
	"slices"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/text/words"
)

// LAMMPS implements style.Wrapper for one run.
type LAMMPS struct {
	Strategy gpu.Strategy
	Tracker  *gpu.Tracker
	Copier   *transfer.Copier
	// Cured names the styles that are taken to be on the GPU, whatever LAMMPS does.
	Cured []string
	// Styles lists the input's fixes and computes.
	Styles []style.Info
}

// traits returns what LAMMPS does for a style. One that it does not know is on the host, and has no hook of its own.
func (l *LAMMPS) traits(info style.Info) kokkos.Style {
	if info.Kind == style.ServiceKind || slices.Contains(l.Cured, info.Name) {
		return kokkos.Style{OnGPU: true}
	}
	if standIn, is := info.Value.(*StandIn); is {
		return standIn.Style
	}
	traits, known := kokkos.Lookup(string(info.Kind), info.Style)
	if !known {
		traits.Hooks = 0
	}
	traits.KeepsState = traits.KeepsState || kokkos.KeepsStateFor(info.Style, info.Args)
	return traits
}

// OnHost keeps a force style there under every strategy, since a strategy changes only what is copied.
func (l *LAMMPS) OnHost(info style.Info) bool {
	if standIn, is := info.Value.(*StandIn); is && (l.Strategy.Undeclared || standIn.Force) {
		return !l.Strategy.Undeclared && !standIn.OnGPU
	}
	return l.Strategy.HostStyles && !l.traits(info).OnGPU
}

func (l *LAMMPS) copyLikeLAMMPS(info style.Info) bool { return l.Strategy.Undeclared && l.OnHost(info) }

func (l *LAMMPS) wrapStandIn(info style.Info, standIn *StandIn) style.Fix {
	standIn.hostWork = func() {
		if standIn.Pair && !standIn.OnGPU {
			l.Copier.Record.Do(profile.Pairing, l.Tracker.Owned(), nil)
		}
	}
	if !l.Strategy.Undeclared || l.traits(info).OnGPU {
		return standIn
	}
	r := &replay{StandIn: standIn, name: info.Name, copier: l.Copier, tracker: l.Tracker}
	if standIn.Copies.Bytes != nil {
		r.perStep[0], r.perStep[1] = standIn.Copies.Bytes(l.Cured)
	}
	return r
}

func (l *LAMMPS) Wrap(info style.Info, fix style.Fix) style.Fix {
	if standIn, is := fix.(*StandIn); is {
		return l.wrapStandIn(info, standIn)
	}
	wrapped := hostFix{Fix: fix, tracker: l.Tracker, name: info.Name, traits: l.traits(info), interval: 1}
	if wrapped.traits.HasInterval && wrapped.traits.Hooks&kokkos.EndOfStep != 0 {
		wrapped.interval = (&words.List{Left: info.Args}).Int("an interval", 1, style.MaxInterval)
	}
	for _, compute := range l.Styles {
		if info.Style == "ave/chunk" && compute.Kind == style.ComputeKind && compute.ID == info.Args[3] {
			wrapped.trips = kokkos.PositionTrips(compute.Args)
		}
	}
	switch {
	case l.copyLikeLAMMPS(info):
		return wrapped
	case info.Measures != nil && l.copyLikeLAMMPS(*info.Measures) && !slices.Contains(l.Cured, info.Name):
		rule := kokkos.Newest().Quirks().BiasOf("fix id group " + info.Style + "/kk")
		rule.Down = min(rule.Down, 1) // for npt's second one, ours measures again after it has scaled
		return &biasedFix{Fix: fix, tracker: l.Tracker, name: info.Name, rule: rule}
	}
	return fix
}

// Services returns the copies that belong to no fix. Those for a pair style on the host come after the forces,
// which are still the device's. Per-atom state on the host takes every list build's migration there.
func (l *LAMMPS) Services(pair *potential.Pair) (services []style.Service) {
	if info, found := HostPair(pair); found && l.copyLikeLAMMPS(info) {
		traits := l.traits(info)
		traits.Hooks = kokkos.PreReverse
		copies := hostFix{Fix: &StandIn{Interval: 1}, tracker: l.Tracker, name: info.Name, traits: traits, interval: 1}
		services = []style.Service{{Name: info.Name, Fix: copies}}
	}
	for _, info := range l.Styles {
		if l.copyLikeLAMMPS(info) && l.traits(info).KeepsState {
			return append(services, style.Service{Name: "migration", Fix: migration{l.Tracker, info.Name}})
		}
	}
	return services
}

// HostPair returns the first of a potential's parts that LAMMPS has only on the host, if there is one.
func HostPair(pair *potential.Pair) (info style.Info, found bool) {
	for _, part := range pair.Parts {
		if traits, _ := kokkos.Lookup("pair", part.Style); !traits.OnGPU && part.Style != potential.NoStyle {
			return style.Info{Kind: "pair", Style: part.Style, Name: "pair " + part.Style}, true
		}
	}
	return info, false
}

// HostStyles names the fixes, and the computes with per-atom state, that LAMMPS has only on the host.
// It leaves out what no edit of a script could move: a force style, and MPI.
func HostStyles(styles []style.Info) (names []string) {
	for _, info := range styles {
		if standIn, is := info.Value.(*StandIn); is && standIn.Force || info.Name == UnawareMPI {
			continue
		}
		if traits := new(LAMMPS).traits(info); !traits.OnGPU && (info.Kind == style.FixKind || traits.KeepsState) {
			names = append(names, info.Name)
		}
	}
	return names
}
