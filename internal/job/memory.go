package job

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/system"
)

var hostMemory = sync.OnceValues(memlimit.FromSystem)

// shareMemory returns this rank's share of the host's memory, and of its GPU's.
func (s *Site) shareMemory() (host, gpu int64) {
	own := s.Ranks[s.World.Rank()]
	limit, err := hostMemory()
	fault.Raise(err)
	if contained, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, contained)
	}
	host = int64(limit) / int64(s.count(func(other placement.Facts) bool { return other.Host == own.Host }))
	if s.oneProcess {
		host = min(host, addressSpace()/int64(s.World.Size()))
	} else {
		host = min(host, addressSpace())
	}
	if own.GPU == nil { // an OpenCL runtime for a CPU takes the host's memory
		return host, min(host, s.Device.Info().Memory)
	}
	return host, s.Device.Info().Memory / int64(s.count(func(other placement.Facts) bool {
		return other.GPU != nil && other.GPU.ID() == own.GPU.ID()
	}))
}

// deviceBytes estimates the memory that a rank's device needs for some atoms.
func (s *Site) deviceBytes(system *system.System, model *device.Model, owned float64) float64 {
	reach, slots := model.Reach(), owned*model.SlotsPerAtom()
	pairs := owned * min(4.0/3*math.Pi*reach*reach*reach*system.Density(reach), slots)
	perSlot := float64(130 + 2*model.PositionBytes() + 2*(model.Payload+model.StateBytes))
	perPair, scratch := 2.0, 0.0
	if !model.Fused() {
		perSlot += 80 // what the force stages have found
	}
	if model.Has(potential.ManyBodyForces) { // reverse forces, and each atom's own list or the bonds in hand
		perSlot, perPair, scratch = perSlot+80, perPair+4, min(300*pairs, device.BondScratch)
	}
	if s.device.Kind != "cpu" {
		return slots*(perSlot+100) + 6*pairs + scratch
	}
	kept := 0.0
	if model.Has(potential.Densities) && pairs*float64(model.PositionBytes())/2 < device.KeptLookups {
		kept = min(pairs*float64(model.PositionBytes()), device.KeptLookups)
	}
	return slots*perSlot + perPair*pairs + kept
}

// fits refuses a run that cannot be had here. It is called again whenever a list build finds the box changed.
func (s *Site) fits(system *system.System, model *device.Model) error {
	const farthest = 1e7 // reaches from the origin; past it, float64 blurs the ghost regions
	if max(-slices.Min(model.Box.Lo[:]), slices.Max(model.Box.Hi[:])) > farthest*model.Reach() {
		return fmt.Errorf("the box reaches more than the limit of %g times cutoff plus skin from the origin", farthest)
	}
	owned := float64(system.Count) / float64(s.World.Size())
	available, kind := s.memory, "memory"
	if s.device.Kind != "cpu" {
		available = s.gpuMemory
	}
	if s.Ranks[s.World.Rank()].GPU != nil {
		kind = "GPU memory"
	}
	err := system.Fits(s.deviceBytes(system, model, owned), available, kind)
	if slots, limit := owned*model.SlotsPerAtom(), s.Device.Info().MaxSlots; err == nil && slots > float64(limit) {
		err = fmt.Errorf("about %.3g atoms and ghosts on each rank exceed the limit of %d: use more ranks", slots,
			limit)
	}
	return err
}
