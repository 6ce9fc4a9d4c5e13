// Package doctor measures where ranks run and how fast their links are, and names what is wrong.
package doctor

import (
	"errors"
	"runtime"
	"slices"

	"github.com/mdsync/mdsync/gpu/backend"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/job"
)

// Report is the diagnosis. Its keys are promised to scripts.
type Report struct {
	Schema      int          `json:"schema"`
	Version     string       `json:"version"`
	Device      string       `json:"device"`
	Kernel      string       `json:"kernel"`
	Comm        comm.Library `json:"comm"`
	AllreduceUS float64      `json:"allreduce_us"`
	Ranks       []Rank       `json:"ranks"`
	// OpenCL lists the devices that rank 0 can see. Where there is none, NoOpenCL says why.
	OpenCL   []device.GPU `json:"opencl_devices,omitempty"`
	NoOpenCL string       `json:"no_opencl,omitempty"`
	Notes    []string     `json:"notes,omitempty"`
	Load     *Load        `json:"load,omitempty"`
	Findings []Finding    `json:"findings"`
	LinkTOML string       `json:"link_toml"`
}

// Rank is one rank's place and links.
type Rank struct {
	Rank int `json:"rank"`
	placement.Facts
	Link   Link   `json:"link"`    // as the rank is placed
	ByNode []Link `json:"by_node"` // with the host buffer on each NUMA node in turn
}

// Link is a measured device-to-host link.
type Link struct {
	Node     int   `json:"node"` // -1 for wherever the rank's memory goes
	Pinned   Speed `json:"pinned"`
	Pageable Speed `json:"pageable"`
}

// Speed is the median of repeated copies, small for the latency and large for the bandwidth.
type Speed struct {
	LatencyUS float64 `json:"latency_us"`
	GBPerS    float64 `json:"gb_per_s"`
}

// Prepare turns to the CPU device where the default would be a GPU and there is none, as on a login node.
func Prepare(options *job.Options) []Finding {
	if wanted, _ := options.WantedDevice(); wanted != "auto" || !backend.HasCUDA {
		return nil
	}
	if _, err := backend.Visible("cuda", -1); errors.Is(err, device.ErrNoGPU) {
		options.Device = "cpu"
		return []Finding{{"no-gpu", err.Error(), "srun --gpus 1 mdsync doctor"}}
	}
	return nil
}

// Run examines every rank, and adds to what Prepare found. The process with rank 0 gets the report.
func Run(launcher comm.Launcher, options job.Options, known []Finding) (report *Report, err error) {
	defer fault.Catch(&err)
	fault.Raise(options.Resolve())
	err = job.Launch(launcher, options, func(site *job.Site) {
		world := site.World
		own := Rank{Rank: world.Rank(), Facts: site.Ranks[world.Rank()], ByNode: []Link{}}
		// A host's ranks take turns, so that each measures its link and not the contention.
		hosts, turn, turns := placement.ByHost(site.Ranks), 0, 0
		for _, h := range hosts {
			turn, turns = max(turn, slices.Index(h.Ranks, own.Rank)), max(turns, len(h.Ranks))
		}
		for now := range turns {
			if now == turn {
				own.Link, own.ByNode = measure(site.Device, -1), measureNodes(site)
			}
			world.Barrier()
		}
		allreduce := median(200, func() { world.Barrier() })
		if ranks := comm.Gather(world, own); ranks != nil {
			report = &Report{
				Schema: summary.Schema, Version: summary.Version(), Device: options.Device,
				Kernel: site.Device.Info().Kernel, Comm: world.Library(), AllreduceUS: 1e6 * allreduce,
				Ranks: ranks, Notes: options.Notes,
			}
			report.listOpenCL()
			report.Findings, report.LinkTOML = append(report.diagnose(), known...), report.linkTOML()
		}
	})
	return report, err
}

func (r *Report) listOpenCL() {
	devices, absence := backend.OpenCLDevices()
	r.OpenCL = devices
	if absence != nil {
		r.NoOpenCL = absence.Error() + device.MasksInForce()
	}
}

// measureNodes uses a fresh thread and device for each node, so that the rank's own binding stays.
func measureNodes(site *job.Site) []Link {
	links, allowed := []Link{}, placement.CurrentLimits().Memory
	for _, node := range placement.Host().Nodes {
		if len(node.CPUs) == 0 || !slices.Contains(allowed, node.ID) {
			continue
		}
		done := make(chan error)
		go func() {
			runtime.LockOSThread()
			done <- fault.Try(func() {
				if refusal := (placement.Binding{Memory: placement.Set{node.ID}}).BindThread(); refusal != "" {
					return
				}
				dev := fault.Must(site.OpenAnother())
				links = append(links, measure(dev, node.ID))
				fault.Raise(dev.Close())
			})
		}()
		fault.Raise(<-done)
	}
	return links
}

func measure(dev device.Device, node int) Link {
	const small, large = 8, 32 << 20
	source, pinned := dev.Alloc(large), dev.AllocPinned(large)
	defer dev.Free(source)
	defer dev.FreePinned(pinned)
	dev.Upload(source, pinned)
	speed := func(host []byte) Speed {
		copying := func(bytes int) func() {
			return func() {
				dev.Download(host[:bytes], source.First(bytes), device.Compute)
				dev.Wait()
			}
		}
		return Speed{GBPerS: large / median(5, copying(large)) / 1e9, LatencyUS: 1e6 * median(101, copying(small))}
	}
	return Link{Node: node, Pinned: speed(pinned), Pageable: speed(make([]byte, large))}
}

func median(repeats int, work func()) float64 {
	work()
	seconds := make([]float64, repeats)
	for k := range seconds {
		start := profile.Now()
		work()
		seconds[k] = profile.Since(start).Seconds()
	}
	return middle(seconds)
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
