package sim

import (
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
)

// addressSpace returns how much a run can use under ulimit -v and -d.
// It is read before the first run, whose heap later ones use again.
var addressSpace = sync.OnceValue(func() int64 {
	const mappedPerUsed = 1.5 // the collector maps more than is in use
	var all, data, unused uint64
	statm, _ := os.ReadFile("/proc/self/statm") // without it, nothing is known to be taken
	_, _ = fmt.Sscan(string(statm), &all, &unused, &unused, &unused, &unused, &data)
	left := uint64(math.MaxInt64)
	for resource, pages := range map[int]uint64{syscall.RLIMIT_AS: all, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			left = min(left, limit.Cur-min(pages*uint64(os.Getpagesize()), limit.Cur))
		}
	}
	return int64(float64(left) / mappedPerUsed)
})

// shareMemory returns this rank's share of the host's memory, and of its GPU's.
func (s *Site) shareMemory() (host, gpu int64) {
	own := s.Ranks[s.World.Rank()]
	limit, err := memlimit.FromSystem()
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
func (m *machine) deviceBytes(model *device.Model, owned float64) float64 {
	reach, slots := model.Reach(), owned*model.SlotsPerAtom()
	pairs := owned * min(4.0/3*math.Pi*reach*reach*reach*m.system.Density(reach), slots)
	perSlot := float64(130 + 2*model.PositionBytes() + 2*(model.Payload+model.StateBytes))
	perPair, scratch := 2.0, 0.0
	if !model.Fused() {
		perSlot += 80 // what the sweeps have found
	}
	if model.Has(potential.ManyBodyForces) { // reactions, and each atom's own list or the bonds in hand
		perSlot, perPair, scratch = perSlot+80, perPair+4, min(300*pairs, device.BondScratch)
	}
	if m.options.Device != "cpu" {
		return slots*(perSlot+100) + 6*pairs + scratch
	}
	return slots*perSlot + perPair*pairs
}

func (m *machine) checkMemory(model *device.Model) error {
	if m.site.rehearsal != nil {
		return nil
	}
	owned := float64(m.system.Count) / float64(m.world.Size())
	available, kind := m.site.memory, "memory"
	if m.options.Device != "cpu" {
		available = m.site.gpuMemory
	}
	if m.site.Ranks[m.world.Rank()].GPU != nil {
		kind = "GPU memory"
	}
	err := m.system.Fits(m.deviceBytes(model, owned), available, kind)
	if slots := owned * model.SlotsPerAtom(); err == nil && slots > device.MaxSlots {
		err = fmt.Errorf("about %.3g atoms and ghosts on each rank exceed the limit of %d: use more ranks",
			slots, device.MaxSlots)
	}
	return err
}

// memoryLine returns the line by which parsers of LAMMPS's logs find a table.
func (m *machine) memoryLine(model *device.Model, owned int) string {
	own := m.deviceBytes(model, float64(owned)) / (1 << 20)
	extremes := []float64{-own, own}
	m.world.Reduce(comm.Max, extremes)
	mean := m.world.ReduceOne(comm.Sum, own) / float64(m.world.Size())
	return fmt.Sprintf("Per MPI rank memory allocation (min/avg/max) = %.4g | %.4g | %.4g Mbytes\n",
		-extremes[0], mean, extremes[1])
}
