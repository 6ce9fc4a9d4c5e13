package advise

import (
	"cmp"
	"fmt"
	"math"

	"github.com/mdsync/mdsync/internal/input/lammps"
)

// Time is what a run's copies cost on a link. It is modelled.
type Time struct {
	Slots       int64   `json:"slots"`
	CopySeconds float64 `json:"copy_seconds_per_step"`
	StepSeconds float64 `json:"logged_seconds_per_step,omitempty"`
	Share       float64 `json:"share,omitempty"`
}

func (s *survey) ranks() int {
	if s.options.Ranks == 0 && s.log.Runs != nil {
		return s.log.Runs[0].Ranks
	}
	return max(s.options.Ranks, 1)
}

// takeFromLog gives the k-th run the log's steps and its rate of list builds.
func (s *survey) takeFromLog(shape *shape, k int) {
	if k >= len(s.log.Runs) {
		return
	}
	logged := s.log.Runs[k]
	if shape.steps >= 0 && shape.steps != logged.Steps {
		s.Assume(fmt.Sprintf("%v: the log's run %d is this one, though it has %d steps",
			shape.Place, k+1, logged.Steps))
	}
	shape.steps = logged.Steps
	shape.atoms = cmp.Or(s.options.Atoms, logged.Atoms)
	shape.rebuilds = cmp.Or(logged.Rebuilds(), shape.rebuilds)
	shape.key = fmt.Sprint(shape.key, shape.steps, shape.rebuilds)
}

// gpuAware goes by the flag, the log and the machine, in that order.
func (s *survey) gpuAware() bool {
	if s.options.GPUAware == "on" || s.options.GPUAware == "off" {
		return s.options.GPUAware == "on"
	}
	if !s.log.Unaware && s.machine.Network.GPUAware {
		s.Assume("MPI is GPU-aware: --gpu-aware off shows what it costs if not")
		return true
	}
	return false
}

// time returns nil unless the number of atoms is known.
func (s *survey) time(shape *shape, bytes Traffic, k int) *Time {
	const (
		growth        = 16384 // LAMMPS makes room for its own atoms in multiples of this
		typicalLayers = 2.6   // of atoms, in the ghosts on each side
	)
	if shape.atoms == 0 {
		return nil
	}
	var logged lammps.LoggedRun
	if k < len(s.log.Runs) {
		logged = s.log.Runs[k]
	}
	held := logged.Owned + logged.Ghosts
	if !(held > 0 && held < 1e15) || s.options.Atoms != 0 || s.options.Ranks != 0 {
		held = math.Pow(math.Cbrt(float64(shape.atoms)/float64(s.ranks()))+2*typicalLayers, 3)
		s.Assume("each rank has a cube of atoms, with a typical shell of ghosts")
	}
	link := s.machine.Link.Pageable
	s.Assume(fmt.Sprintf("copies reach %g GB/s down and %g up, as on the machine %s: --machine takes yours",
		link.Down, link.Up, s.machine.Name))
	t := &Time{Slots: int64(max(math.Ceil(float64(shape.atoms)/float64(s.ranks())/growth)*growth, held))}
	t.CopySeconds = float64(t.Slots) * (bytes.Down/link.Down + bytes.Up/link.Up) / 1e9
	if logged.Steps > 0 && logged.Seconds > 0 {
		t.StepSeconds = logged.Seconds / float64(logged.Steps)
		t.Share = t.CopySeconds / t.StepSeconds
	}
	return t
}
