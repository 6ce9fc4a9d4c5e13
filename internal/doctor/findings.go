package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/placement"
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
	ranks := slices.SortedFunc(slices.Values(r.Ranks), func(a, b Rank) int { return cmp.Compare(a.Link.Pinned.GBPerS, b.Link.Pinned.GBPerS) })
	return ranks[len(ranks)/2].Link
}

func (r *Report) slowRanks() []Rank {
	limit := 0.6 * r.typical().Pinned.GBPerS
	return slices.DeleteFunc(slices.Clone(r.Ranks), func(rank Rank) bool { return rank.Link.Pinned.GBPerS >= limit })
}

func numactl(node int) string {
	return fmt.Sprintf("numactl --cpunodebind %d --membind %d mdsync run INPUT", node, node)
}

func (r *Report) diagnose() []Finding {
	findings := []Finding{}
	found := func(kind, remedy, format string, args ...any) {
		findings = append(findings, Finding{kind, fmt.Sprintf(format, args...), remedy})
	}
	for _, rank := range r.Ranks {
		if rank.GPUNode >= 0 && slices.ContainsFunc(rank.PageNodes, func(node int) bool { return node != rank.GPUNode }) {
			found("far-memory", numactl(rank.GPUNode), "rank %d's host memory is on NUMA node %v, and its GPU is next to node %d", rank.Rank, rank.PageNodes, rank.GPUNode)
		}
	}
	for _, rank := range r.slowRanks() {
		remedy := "numactl --hardware"
		if rank.GPU != nil {
			remedy = "nvidia-smi --id=" + rank.GPU.PCI + " --query-gpu=pcie.link.gen.current,pcie.link.width.current --format=csv"
		}
		for _, link := range rank.ByNode {
			if link.Pinned.GBPerS > 1.4*rank.Link.Pinned.GBPerS {
				remedy = numactl(link.Node)
			}
		}
		found("slow-link", remedy, "rank %d copies at %.3g GB/s and the typical rank at %.3g, so the others will wait for it", rank.Rank, rank.Link.Pinned.GBPerS, r.typical().Pinned.GBPerS)
	}
	for _, host := range placement.ByHost(r.placements()) {
		used, visible, threads := map[string]bool{}, map[string]bool{}, 0
		var cpus placement.Set
		for _, number := range host.Ranks {
			rank := r.Ranks[number]
			if cpus, threads = cpus.Union(rank.CPUs), threads+rank.Threads; rank.GPU != nil {
				used[rank.GPU.UUID] = true
			}
			for _, uuid := range rank.VisibleGPUs {
				visible[uuid] = true
			}
		}
		if gpus := max(len(visible), r.Ranks[host.Ranks[0]].HostGPUs); len(used) > 0 && len(used) < min(len(host.Ranks), gpus) {
			found("idle-gpus", "env -u CUDA_VISIBLE_DEVICES mdsync run INPUT --gpus "+gpuList(gpus),
				"on %s, %d ranks share %d GPU(s) while %d stay idle", host.Name, len(host.Ranks), len(used), gpus-len(used))
		}
		if threads > len(cpus) {
			ranks := min(len(host.Ranks), len(cpus))
			found("oversubscribed", fmt.Sprintf("mdsync run INPUT --ranks %d --threads %d", ranks, len(cpus)/max(ranks, 1)),
				"on %s, %d threads share %d CPU(s), so ranks also wait for the scheduler", host.Name, threads, len(cpus))
		}
	}
	if r.Device != "cuda" && slices.Contains(r.Comm.Loaded, "btl/smcuda") {
		found("smcuda", "mpirun --mca btl ^smcuda mdsync run INPUT", "Open MPI has loaded smcuda, which is slower than vader when no GPU is used")
	}
	return findings
}

func gpuList(n int) (list string) {
	for index := range n {
		list += fmt.Sprint(",", index)
	}
	return list[1:]
}
