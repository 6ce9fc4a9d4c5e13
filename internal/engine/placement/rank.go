package placement

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// Request is what the user asked for.
type Request struct {
	Bind    string       // auto, none or remote
	Visible []device.GPU // empty for the CPU device
	GPUs    []int        // indexes into Visible that a host's ranks take in turn; empty for all
}

// Check refuses a GPU list that names a GPU that is not there.
func (r Request) Check() error {
	for _, index := range r.GPUs {
		if index < 0 || index >= len(r.Visible) {
			return fmt.Errorf("--gpus: there is no GPU %d among the %d in use", index, len(r.Visible))
		}
	}
	return nil
}

// GPU returns the GPU of a host's n-th rank, or nil.
func (r Request) GPU(localRank int) *device.GPU {
	switch {
	case len(r.Visible) == 0:
		return nil
	case len(r.GPUs) > 0:
		return &r.Visible[r.GPUs[localRank%len(r.GPUs)]]
	}
	return &r.Visible[localRank%len(r.Visible)]
}

// Plan returns the binding of one of a host's ranks.
func (r Request) Plan(localRank, localRanks int) Binding {
	host, seat := Host(), Seat{Rank: localRank, Ranks: localRanks, GPUNode: -1}
	if gpu := r.GPU(localRank); gpu != nil {
		seat.GPUNode = host.NodeOfGPU(gpu.PCI)
	}
	return host.Plan(r.Bind, seat, CurrentLimits())
}

// boundVariable carries the note across the restart, and shows that it has happened.
const boundVariable = "MDSYNC_BOUND"

// BindProcess binds a process that holds one rank, and returns a note for the user.
// Affinity and memory policy belong to single threads, so it binds this one and
// restarts the program from it. It must come before MPI starts.
func (r Request) BindProcess(localRank, localRanks int) (note string) {
	if note, bound := os.LookupEnv(boundVariable); bound {
		return note
	}
	binding := r.Plan(localRank, localRanks)
	note = binding.BindThread()
	if !binding.narrows() {
		return note
	}
	err := os.Setenv(boundVariable, note)
	if err == nil {
		err = restart()
	}
	return fmt.Sprintf("only one thread is bound: %v", err)
}

// narrows reports whether the binding changes anything.
func (b Binding) narrows() bool { return len(b.CPUs)+len(b.Memory) > 0 }

// BindThread binds the calling goroutine for the rest of its life. A refusal is only a note.
func (b Binding) BindThread() (note string) {
	if !b.narrows() {
		return b.Note
	}
	runtime.LockOSThread()
	if err := b.Apply(); err != nil {
		return strings.ReplaceAll(fmt.Sprintf("the system refused the binding, and the run goes on without it: %v",
			err), "\n", ", ")
	}
	return b.Note
}

// Facts is where a rank turned out to be.
type Facts struct {
	Host         string      `json:"host"`
	CPUs         Set         `json:"cpus"`
	ProcessCPUs  Set         `json:"process_cpus"` // where any thread of its process may run
	CPUNodes     Set         `json:"cpu_nodes"`
	MemoryPolicy string      `json:"memory_policy"`
	PageNodes    Set         `json:"page_nodes"` // where a host buffer's pages are; empty if unknown
	Threads      int         `json:"threads"`
	GPU          *device.GPU `json:"gpu,omitempty"`
	GPUNode      int         `json:"gpu_node"`
	VisibleGPUs  []string    `json:"visible_gpus,omitempty"`
	GPUMask      []string    `json:"gpu_mask,omitempty"` // the entries of its vendor's variable
	HostGPUs     int         `json:"host_gpus"`          // on the PCI bus, visible or not
	Bind         string      `json:"bind"`               // as it was asked for
	Note         string      `json:"note,omitempty"`
}

// Observe reports on the calling thread, and on a buffer that it has allocated for copies.
func (r Request) Observe(localRank int, buffer []byte) Facts {
	host, limits := Host(), CurrentLimits()
	for at := range buffer {
		buffer[at] = 1
	}
	facts := Facts{
		CPUs: limits.CPUs, ProcessCPUs: processCPUs(), MemoryPolicy: limits.Policy, PageNodes: PageNodes(buffer),
		GPUNode: -1, Bind: r.Bind,
	}
	facts.Host, _ = os.Hostname() // nameless hosts count as one
	for _, node := range host.WithCPUs(limits.CPUs) {
		facts.CPUNodes = append(facts.CPUNodes, node.ID)
	}
	if own := r.GPU(localRank); own != nil && own.IsGPU() {
		facts.GPU, facts.GPUNode, facts.HostGPUs = own, host.NodeOfGPU(own.PCI), host.CountGPUs(own.Vendor)
		facts.GPUMask = own.Vendor.MaskEntries()
		for _, gpu := range r.Visible {
			facts.VisibleGPUs = append(facts.VisibleGPUs, gpu.ID())
		}
	}
	return facts
}

// MissedRemote reports whether the rank was asked to bind to a far node, and could not.
func (f Facts) MissedRemote() bool {
	return f.Bind == "remote" && !strings.HasPrefix(f.Note, boundRemotely)
}

// Group is the ranks that have something in common.
type Group struct {
	Name  string
	Ranks Set
}

// Load returns the threads that a host's ranks have, and the CPUs that those share.
func (g Group) Load(ranks []Facts) (threads, cpus int) {
	var shared Set
	for _, rank := range g.Ranks {
		threads, shared = threads+ranks[rank].Threads, shared.Union(ranks[rank].CPUs)
	}
	return threads, len(shared)
}

// ByHost groups ranks by host.
func ByHost(ranks []Facts) []Group {
	return groupBy(ranks, func(f Facts) string { return f.Host })
}

// ByGPU groups the ranks that use a GPU by its ID. Indexes mean nothing across processes.
func ByGPU(ranks []Facts) []Group {
	groups := groupBy(ranks, func(f Facts) string {
		if f.GPU == nil {
			return ""
		}
		return f.GPU.ID()
	})
	return slices.DeleteFunc(groups, func(g Group) bool { return g.Name == "" })
}

func groupBy(ranks []Facts, name func(Facts) string) (groups []Group) {
	index := map[string]int{}
	for rank, facts := range ranks {
		key := name(facts)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, Group{Name: key})
		}
		groups[index[key]].Ranks = append(groups[index[key]].Ranks, rank)
	}
	return groups
}
