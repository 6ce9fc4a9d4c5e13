package imitate

import (
	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/md"
)

// hostFix copies around a fix that LAMMPS has only on the host, and wherever else LAMMPS would call it.
type hostFix struct {
	style.Fix
	tracker  *gpu.Tracker
	name     string
	traits   kokkos.Style
	interval int64
	trips    int // of the positions to the GPU and back, whenever the fix acts
}

func (f hostFix) Hooks(step int64) md.Hook {
	return f.Fix.Hooks(step) | hooksOf(f.traits.Due(step, f.interval))
}

// Apply marks the fields before the fix and after it, as LAMMPS does, so a GPU compute within it uploads them too.
func (f hostFix) Apply(hook md.Hook, s *style.Step) {
	declare(f.tracker, f.name, f.traits.Reads, f.traits.Writes)
	if f.Fix.Hooks(s.Number)&hook != 0 {
		for range f.trips {
			declareOnDevice(f.tracker, f.name, 0, kokkos.X)
			declare(f.tracker, f.name, 0, kokkos.X)
		}
		f.Fix.Apply(hook, s)
	}
	declare(f.tracker, f.name, 0, f.traits.Writes)
	if hook == style.OwnDrift { // LAMMPS's force pass comes next, and uploads the forces that it then replaces
		declareOnDevice(f.tracker, f.name, kokkos.F, 0)
	}
}

// biasedFix copies around a thermostat on the GPU whose temperature compute is on the host.
type biasedFix struct {
	style.Fix
	tracker *gpu.Tracker
	name    string
	rule    kokkos.Bias
	owed    float64 // uploads, since the rule's number need not be whole
}

func (f *biasedFix) Apply(hook md.Hook, s *style.Step) {
	if hook != style.OwnDrift {
		declare(f.tracker, f.name, kokkos.All, 0)
		for f.owed += f.rule.Up; f.owed >= 1; f.owed-- {
			declare(f.tracker, f.name, 0, kokkos.All)
			declareOnDevice(f.tracker, f.name, kokkos.All, 0)
		}
		downloads := int(f.rule.Down)
		if hook == style.InitialIntegrate { // the first above was one
			downloads--
		}
		for range downloads {
			declareOnDevice(f.tracker, f.name, 0, kokkos.V)
			declare(f.tracker, f.name, kokkos.V, 0)
		}
	}
	f.Fix.Apply(hook, s)
}

// migration takes every array to the host and back at each list build but a run's first.
type migration struct {
	tracker *gpu.Tracker
	name    string
}

func (migration) Hooks(int64) md.Hook { return style.PreNeighbor }

func (m migration) Apply(_ md.Hook, s *style.Step) {
	if s.Number != s.FirstStep {
		declare(m.tracker, m.name, 0, kokkos.All)
	}
}

// declare tells the tracker that the host uses some of LAMMPS's arrays, as far as we have them.
func declare(tracker *gpu.Tracker, name string, reads, writes kokkos.Mask) {
	tracker.OnHost(use(tracker, name, reads, writes))
}

func declareOnDevice(tracker *gpu.Tracker, name string, reads, writes kokkos.Mask) {
	tracker.OnDevice(use(tracker, name, reads, writes))
}

func use(tracker *gpu.Tracker, name string, reads, writes kokkos.Mask) device.Op {
	_, valid := tracker.Valid()
	return device.Op{Name: name, In: fieldsOf(reads) & valid.Computed(), InOut: fieldsOf(writes) & valid.Computed()}
}

var (
	ourFields = map[kokkos.Mask]md.Field{
		kokkos.X: md.X, kokkos.V: md.V, kokkos.F: md.F, kokkos.Tag: md.ID, kokkos.Type: md.Type,
		kokkos.Group: md.Mask, kokkos.Image: md.Image, kokkos.Other: md.Payload,
	}
	ourHooks = map[kokkos.Hook]md.Hook{
		kokkos.InitialIntegrate:                  md.BeforeDrift,
		kokkos.PostIntegrate | kokkos.PreForce:   md.AfterDrift,
		kokkos.PreReverse | kokkos.PostForce:     md.AfterForces,
		kokkos.FinalIntegrate | kokkos.EndOfStep: md.EndOfStep,
	}
)

func fieldsOf(arrays kokkos.Mask) md.Field { return translate(arrays, ourFields) }
func hooksOf(hooks kokkos.Hook) md.Hook    { return translate(hooks, ourHooks) }

func translate[Theirs ~uint32, Ours md.Field | md.Hook](set Theirs, table map[Theirs]Ours) (ours Ours) {
	for theirs, member := range table {
		if set&theirs != 0 {
			ours |= member
		}
	}
	return ours
}
