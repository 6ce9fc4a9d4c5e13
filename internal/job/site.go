package job

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/mdsync/mdsync/gpu/backend"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/system"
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

	// A prediction has its own of these.
	newHost func() profile.Host
	open    func(device.Options) (device.Device, error)
	readers func(*comm.World) *comm.World // see system.System
	anyID   bool                          // there may be more atoms than ids can number
}

// Launch gives each rank its place and a device, and runs body there.
func Launch(launcher comm.Launcher, options Options, body func(*Site)) error {
	var lock sync.Mutex
	var sites []*Site
	oneProcess := comm.InProcess(launcher)
	err := launcher.Launch(func(c comm.Comm) (err error) {
		defer fault.Catch(&err)
		site := &Site{open: backend.Open, readers: func(all *comm.World) *comm.World { return all }}
		lock.Lock()
		sites = append(sites, site)
		lock.Unlock()
		defer site.enter(c, options, oneProcess)()
		site.settle(options)
		body(site)
		return nil
	})
	// Messages that a failure left in flight may still use the devices' buffers.
	for _, site := range sites {
		if site.Device != nil && (err == nil || oneProcess) {
			err = cmp.Or(err, site.Device.Close())
		}
	}
	return err
}

// enter puts the calling goroutine in its place.
func (s *Site) enter(c comm.Comm, options Options, oneProcess bool) (leave func()) {
	s.World, s.note = comm.NewWorld(c), options.BindNote
	s.localRank, s.localRanks = c.Local()
	s.oneProcess = oneProcess
	s.newHost = func() profile.Host { return profile.NewHost(s.World.CommonOrigin(profile.Now)) }
	launched := comm.LaunchedJob()
	if !oneProcess && !options.BindRanks && !launched.SeatUnknown && launched.LocalRank != s.localRank {
		s.note = fmt.Sprintf(
			"the launcher calls this local rank %d, and MPI %d: "+
				"the GPU is chosen by MPI's number, and any binding by the launcher's",
			launched.LocalRank, s.localRank)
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
func (s *Site) reopen(record *profile.Record) device.Device {
	if old := s.Device; old != nil {
		s.Device = nil
		fault.Raise(old.Close())
	}
	s.device.Untimed = record.Untimed
	s.Device = fault.Must(s.open(s.device))
	return s.Device
}

func (s *Site) emptySystem(world *comm.World, countOnly bool) system.System {
	empty := system.System{
		World: world, Readers: s.readers(world), Memory: s.memory, CountOnly: countOnly, Unlimited: s.anyID,
	}
	for _, facts := range s.Ranks {
		seat := domain.Seat{Host: facts.Host, Node: -1}
		if len(facts.CPUNodes) == 1 {
			seat.Node = facts.CPUNodes[0]
		}
		empty.Seats = append(empty.Seats, seat)
	}
	return empty
}

// gpuAware trusts --gpu-aware on over an MPI library's own answer, since not all of them give one.
func (s *Site) gpuAware(o *Options) bool {
	claimed := s.World.Library().GPUAware
	return o.GPUAware == "on" && (claimed || !s.oneProcess) || o.GPUAware == "auto" && claimed && o.Device == "cuda"
}

// link returns this rank's link model, and modelled whether any rank has one.
func (s *Site) link(settings config.Link) transfer.Link {
	return settings.Of(s.device.Kind, s.World.Rank(), s.World.Size())
}

func (s *Site) modelled(settings config.Link) bool {
	for rank := range s.World.Size() {
		if settings.Of(s.device.Kind, rank, s.World.Size()).Bandwidth > 0 {
			return true
		}
	}
	return false
}

// OpenAnother opens a second device like the rank's own.
func (s *Site) OpenAnother() (device.Device, error) { return backend.Open(s.device) }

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
