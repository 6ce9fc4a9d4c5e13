package sim

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/virtual"
	"github.com/mdsync/mdsync/internal/fault"
)

// Site is a rank's surroundings.
type Site struct {
	World  *comm.World
	Device device.Device
	Ranks  []placement.Facts // every rank's

	localRank, localRanks int
	memory, gpuMemory     int64 // this rank's share
	oneProcess            bool
	binding               placement.Binding
	note                  string
	device                device.Options

	// Both are nil in a real run.
	rehearsal *Scenario
	played    *virtual.Rank
}

// enter puts the calling goroutine in its place.
func (s *Site) enter(c comm.Comm, options Options, oneProcess bool) (leave func()) {
	s.World, s.note = comm.NewWorld(c), options.BindNote
	s.localRank, s.localRanks = c.Local()
	s.oneProcess = oneProcess
	job := comm.LaunchedJob()
	if !oneProcess && !options.BindRanks && !job.SeatUnknown && job.LocalRank != s.localRank {
		s.note = fmt.Sprintf(
			"the launcher calls this local rank %d, and MPI %d: the GPU follows MPI, and any binding the launcher",
			job.LocalRank, s.localRank,
		)
	}
	if options.BindRanks {
		s.binding = options.Placement.Plan(s.localRank, s.localRanks)
		s.note = s.binding.BindThread()
	}
	if options.Device != "cuda" {
		return func() {}
	}
	runtime.LockOSThread() // a CUDA context belongs to a thread
	return runtime.UnlockOSThread
}

// settle opens the device and learns where all ranks are.
func (s *Site) settle(options Options) {
	s.device = device.Options{
		Kind: options.Device, SIMD: options.SIMD, Threads: 1, ThreadsPerAtom: options.ThreadsPerAtom,
		StartThread: func() { s.binding.BindThread() },
	}
	if chosen := options.Placement.GPU(s.localRank); chosen != nil {
		s.device.GPU = chosen.Index
	}
	s.reopen(s.World.Record)
	own := options.Placement.Observe(s.localRank, s.Device.AllocPinned(1<<18))
	own.Note = s.note
	s.Ranks = comm.AllGather(s.World, own)

	for rank := range s.Ranks {
		facts := &s.Ranks[rank]
		facts.Threads = options.Threads
		if options.Device != "cpu" {
			facts.Threads = 1
		} else if facts.Threads == 0 {
			facts.Threads = max(min(len(facts.CPUs), runtime.GOMAXPROCS(0))/s.count(func(other placement.Facts) bool {
				return other.Host == facts.Host && len(other.CPUs.Intersect(facts.CPUs)) >= min(len(facts.CPUs), 1)
			}), 1)
		}
	}
	s.device.Threads = s.Ranks[s.World.Rank()].Threads
	s.memory, s.gpuMemory = s.shareMemory()
}

func (s *Site) count(match func(placement.Facts) bool) (n int) {
	for _, facts := range s.Ranks {
		if match(facts) {
			n++
		}
	}
	return n
}

// reopen replaces the device with a fresh one, which stops a record's clock while it compiles.
func (s *Site) reopen(record *profile.Record) {
	if s.played != nil {
		s.Device = s.played.NewDevice()
		return
	}
	if old := s.Device; old != nil {
		s.Device = nil
		fault.Raise(old.Close())
	}
	s.device.Untimed = record.Untimed
	opened, err := gpu.Open(s.device)
	fault.Raise(err)
	s.Device = opened
}

// OpenAnother opens a second device like the rank's own.
func (s *Site) OpenAnother() (device.Device, error) { return gpu.Open(s.device) }

// Notes lists what the user should know about the placement and the transport.
func (s *Site) Notes() (notes []string) {
	for rank, facts := range s.Ranks {
		if facts.Note != "" &&
			slices.IndexFunc(s.Ranks, func(f placement.Facts) bool { return f.Note == facts.Note }) == rank {
			notes = append(notes, fmt.Sprintf("rank %d: %s", rank, facts.Note))
		}
	}
	if note := s.World.Library().Note; note != "" {
		notes = append(notes, note)
	}
	return notes
}
