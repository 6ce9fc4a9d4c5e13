package doctor

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// linkTOML describes the measured links as an input's link model.
func (r *Report) linkTOML() string {
	if !r.hasLink() {
		return ""
	}
	speed := func(l Link) string {
		return fmt.Sprintf("gb_per_s = %.2f\npageable_gb_per_s = %.2f\nlatency_us = %.2f\n",
			max(l.Pinned.GBPerS, 0.01), max(l.Pageable.GBPerS, 0.01), l.Pinned.LatencyUS)
	}
	text := "[link]\n" + speed(r.typical()) + "# gpu_rate = the fom of a run on this node, divided by its ranks\n"
	for _, rank := range r.slowRanks() {
		text += fmt.Sprintf("\n[[link.slow]]\nranks = [%d]\n%s", rank.Rank, speed(rank.Link))
	}
	return text
}

func nodeName(node int, unknown string) string {
	if node < 0 {
		return unknown
	}
	return fmt.Sprint(node)
}

func (r *Report) describeOpenCL(line func(format string, args ...any)) {
	if r.OpenCL == nil {
		line("\nThere is no OpenCL device: %s.", r.NoOpenCL)
		return
	}
	line("\nOpenCL devices that rank 0 can see%s:", device.MasksInForce())
	line("--device\tname\tdriver\tUUID\tPCI\tkind")
	for _, g := range r.OpenCL {
		kind := map[bool]string{true: "GPU", false: "not a GPU, so auto does not take it"}[g.IsGPU()]
		if g.Lacks != "" {
			kind = "unusable, since it lacks " + g.Lacks
		}
		line("opencl:%d\t%s\t%s\t%s\t%s\t%s", g.Index, g.Name, g.Driver, cmp.Or(g.UUID, "-"), cmp.Or(g.PCI, "-"), kind)
	}
}

func (r *Report) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	// A Builder cannot fail.
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	line("mdsync %s: %s device (%s kernels), %s over %s",
		r.Version, r.Device, r.Kernel, words.Count(len(r.Ranks), "rank"), report.Library(r.Comm))
	line("%s%s", report.GPUs(r.placements()), r.Comm.Note)

	line("rank\thost\tCPUs\tthreads\tmemory policy\tpages on node\tGPU\tUUID\tPCI\tGPU's node")
	for _, rank := range r.Ranks {
		gpu, name := cmp.Or(rank.GPU, &device.GPU{}), "-"
		if rank.GPU != nil {
			name = fmt.Sprintf("%d (%s)", gpu.Index, gpu.Name)
		}
		line("%d\t%s\t%v\t%d\t%s\t%s\t%s\t%s\t%s\t%s", rank.Rank, rank.Host, rank.CPUs, rank.Threads, rank.MemoryPolicy,
			cmp.Or(rank.PageNodes.String(), "unknown"), name, cmp.Or(gpu.UUID, "-"), cmp.Or(gpu.PCI, "-"),
			nodeName(rank.GPUNode, "-"))
	}
	for _, rank := range r.Ranks {
		if rank.Note != "" {
			line("rank %d: %s", rank.Rank, rank.Note)
		}
	}
	for _, note := range r.Notes {
		line("Note: %s", note)
	}
	r.describeOpenCL(line)

	line("\nDevice-to-host copies, measured%s:",
		map[bool]string{false: " (with no GPU, these are copies within memory)"}[r.hasLink()])
	line("rank\tmemory on node\tpinned GB/s\tpinned µs\tpageable GB/s\tpageable µs")
	for _, rank := range r.Ranks {
		for _, l := range append([]Link{rank.Link}, rank.ByNode...) {
			line("%d\t%s\t%.1f\t%.2f\t%.1f\t%.2f", rank.Rank, nodeName(l.Node, "as placed"),
				l.Pinned.GBPerS, l.Pinned.LatencyUS, l.Pageable.GBPerS, l.Pageable.LatencyUS)
		}
	}
	if len(r.Ranks) > 1 {
		line("\nAllreduce of one value: %.2f µs", r.AllreduceUS)
	}
	if r.Load != nil {
		line("Load of %s: the fullest rank starts with %.2f times the mean number of atoms",
			r.Load.Input, r.Load.Imbalance)
	} else if len(r.Ranks) > 1 {
		line("Ranks also wait for one that has more atoms: mdsync doctor INPUT checks that.")
	}

	line("\nFindings:%s", map[bool]string{true: " none"}[len(r.Findings) == 0])
	for _, finding := range r.Findings[:min(len(r.Findings), fault.MaxListed)] {
		line("- %s\n    %s", finding.Problem, finding.Remedy)
	}
	if more := len(r.Findings) - fault.MaxListed; more > 0 {
		line("- and %d more, which --json lists", more)
	}
	if r.hasLink() {
		line("\nTo imitate this link elsewhere, put this in an input:\n\n%s", strings.TrimSpace(r.LinkTOML))
	} else {
		line("\nThere is no link to a GPU here that an input could imitate: for that, run doctor on a node with a GPU.")
	}
	_ = table.Flush()
	return out.String()
}
