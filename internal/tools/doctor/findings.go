package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Finding is something wrong, and the command that mends it.
type Finding struct {
	Kind    string `json:"kind"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

func (r *Report) placements() (facts []placement.Facts) {
	for _, rank := range r.Ranks {
		facts = append(facts, rank.Facts)
	}
	return facts
}

// typical returns the link of median bandwidth, or of two the faster.
func (r *Report) typical() Link {
	ranks := slices.SortedFunc(slices.Values(r.Ranks), func(a, b Rank) int {
		return cmp.Compare(a.Link.Pinned.GBPerS, b.Link.Pinned.GBPerS)
	})
	return ranks[len(ranks)/2].Link
}

// hasLink is false for the CPU device and for an OpenCL runtime on a CPU, whose copies stay within memory.
func (r *Report) hasLink() bool {
	return !slices.ContainsFunc(r.Ranks, func(rank Rank) bool { return rank.GPU == nil })
}

func (r *Report) slowRanks() []Rank {
	if !r.hasLink() {
		return nil
	}
	limit := 0.6 * r.typical().Pinned.GBPerS
	return slices.DeleteFunc(slices.Clone(r.Ranks), func(rank Rank) bool { return rank.Link.Pinned.GBPerS >= limit })
}

func numactl(node int) string {
	return fmt.Sprintf("numactl --cpunodebind %d --membind %d mdsync run INPUT", node, node)
}

// linkQuery returns a command that shows the speed and the width of a GPU's PCI link.
func linkQuery(gpu *device.GPU) string {
	switch {
	case gpu.PCI == "":
		return "lspci -vv"
	case gpu.Vendor == device.NVIDIA:
		return "nvidia-smi --id=" + gpu.PCI + " --query-gpu=pcie.link.gen.current,pcie.link.width.current --format=csv"
	}
	return "lspci -vv -s " + gpu.PCI
}

func (r *Report) diagnose() []Finding {
	findings := []Finding{}
	found := func(kind, remedy, format string, args ...any) {
		findings = append(findings, Finding{kind, fmt.Sprintf(format, args...), remedy})
	}
	for _, rank := range r.Ranks {
		if rank.GPUNode >= 0 &&
			slices.ContainsFunc(rank.PageNodes, func(node int) bool { return node != rank.GPUNode }) {
			found(
				"far-memory", numactl(rank.GPUNode),
				"rank %d's host memory is on NUMA node %v, and its GPU is next to node %d", rank.Rank, rank.PageNodes,
				rank.GPUNode,
			)
		}
	}
	for _, rank := range r.slowRanks() {
		remedy := linkQuery(rank.GPU)
		best := 1.4 * rank.Link.Pinned.GBPerS
		for _, link := range rank.ByNode {
			if !rank.isOn(link.Node) && link.Pinned.GBPerS > best {
				remedy, best = numactl(link.Node), link.Pinned.GBPerS
			}
		}
		found(
			"slow-link", remedy,
			"rank %d copies at %.3g GB/s and the typical rank at %.3g, so the others will wait for it", rank.Rank,
			rank.Link.Pinned.GBPerS, r.typical().Pinned.GBPerS,
		)
	}
	for _, host := range placement.ByHost(r.placements()) {
		findings = append(findings, r.sharing(host)...)
		if threads, cpus := host.Load(r.placements()); threads > cpus {
			ranks := min(len(host.Ranks), cpus)
			found("oversubscribed", fmt.Sprintf("mdsync run INPUT --ranks %d --threads %d", ranks, cpus/max(ranks, 1)),
				"on %s, %d threads share %s, so ranks also wait for a CPU",
				host.Name, threads, words.Count(cpus, "CPU"))
		}
	}
	if r.Device != "cuda" && slices.Contains(r.Comm.Loaded, "btl/smcuda") {
		found("smcuda", "mpirun --mca btl ^smcuda mdsync run INPUT",
			"Open MPI has loaded smcuda, which is slower than vader when CUDA is not used")
	}
	return findings
}

// isOn reports whether the rank's host memory is all on a node already.
func (r Rank) isOn(node int) bool {
	// Where the pages cannot be seen, they are by default beside the CPUs.
	return slices.Equal(r.PageNodes, placement.Set{node}) ||
		len(r.PageNodes) == 0 && slices.Equal(r.CPUNodes, placement.Set{node})
}

// sharing finds ranks that share a GPU without need.
// A GPU that no rank sees may be another job's, so it is never advised.
func (r *Report) sharing(host placement.Group) []Finding {
	used, visible, first := map[string]bool{}, map[string]bool{}, r.Ranks[host.Ranks[0]]
	seeAlike, masked := true, []string{}
	for _, number := range host.Ranks {
		rank := r.Ranks[number]
		if rank.GPU != nil {
			used[rank.GPU.ID()] = true
		}
		for _, id := range rank.VisibleGPUs {
			visible[id] = true
		}
		masked = append(masked, rank.GPUMask...)
		seeAlike = seeAlike && slices.Equal(rank.VisibleGPUs, first.VisibleGPUs)
	}
	problem := fmt.Sprintf("on %s, %d ranks share %s", host.Name, len(host.Ranks), words.Count(len(used), "GPU"))
	switch {
	case len(used) == 0 || len(used) == len(host.Ranks):
	case len(used) < len(visible):
		var indexes []string
		for index := range len(visible) {
			indexes = append(indexes, fmt.Sprint(index))
		}
		remedy := "mdsync run INPUT --gpus " + strings.Join(indexes, ",")
		if vendor := cmp.Or(first.GPU, &device.GPU{}).Vendor; !seeAlike && vendor.Mask() != "" {
			// Only NVIDIA's mask takes these UUIDs. Another needs the numbers that the ranks were given.
			if vendor == device.NVIDIA {
				masked = slices.Collect(maps.Keys(visible))
			}
			slices.Sort(masked)
			if entries := slices.Compact(masked); len(entries) == len(visible) {
				remedy = vendor.Mask() + "=" + strings.Join(entries, ",") + " " + remedy
			} else {
				remedy = "env -u " + vendor.Mask() + " " + remedy
			}
		}
		return []Finding{{"idle-gpus", fmt.Sprintf("%s and leave %d idle", problem, len(visible)-len(used)), remedy}}
	case len(used) < first.HostGPUs:
		return []Finding{{
			"idle-gpus",
			fmt.Sprintf("%s, and the host has %d more that this job was not given: ask the scheduler for them",
				problem, first.HostGPUs-len(used)),
			fmt.Sprintf("srun --gpus-per-node %d mdsync run INPUT", min(len(host.Ranks), first.HostGPUs)),
		}}
	}
	return nil
}
