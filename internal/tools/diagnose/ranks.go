package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// Rank is one process of the job. The first three totals are for the whole job, with its set-up.
type Rank struct {
	Rank        int     `json:"rank"`
	Host        string  `json:"host"`
	DownBytes   int64   `json:"down_bytes"`
	UpBytes     int64   `json:"up_bytes"`
	CopySeconds float64 `json:"copy_seconds"`

	LoopSeconds       float64 `json:"loop_seconds"`
	LoopCopySeconds   float64 `json:"loop_copy_seconds"`
	KernelWaitSeconds float64 `json:"kernel_wait_seconds"`
	DownGBPerS        float64 `json:"down_gb_per_s"`
	UpGBPerS          float64 `json:"up_gb_per_s"`

	CPUs        string `json:"cpus"`
	CPUNode     int    `json:"cpu_node"`
	MemoryNodes []int  `json:"memory_nodes"`
	GPU         string `json:"gpu"`
	GPUNode     int    `json:"gpu_node"`
}

// gpuOf names a rank's GPU. Only a UUID is certain: Slurm can give each rank another GPU under the same index.
func gpuOf(rank *recording.Rank) (name string, certain bool) {
	if id := rank.GPUUUID; len(id) == 32 {
		return fmt.Sprintf("GPU-%s-%s-%s-%s-%s", id[:8], id[8:12], id[12:16], id[16:20], id[20:]), true
	}
	visible := strings.Split(rank.VisibleGPUs, ",")
	switch index := rank.GPUIndex; {
	case rank.VisibleGPUs != "" && len(visible) == 1:
		name = visible[0]
	case rank.VisibleGPUs != "" && index >= 0 && index < len(visible):
		name = visible[index]
	case index >= 0:
		name = fmt.Sprint(index)
	}
	return name, strings.HasPrefix(name, "GPU-") || strings.HasPrefix(name, "MIG-")
}

func (d *Diagnosis) describeRanks() {
	for _, rank := range d.recording.Ranks {
		all := rank.InLoops().Plus(rank.Outside)
		copies, seconds := rank.Timed()
		shown := Rank{
			Rank: rank.Rank, Host: rank.Host, CopySeconds: all.Both().Seconds(),
			DownBytes: int64(all[recording.Down].Bytes()), UpBytes: int64(all[recording.Up].Bytes()),
			LoopSeconds: seconds, LoopCopySeconds: copies.Both().Seconds(),
			DownGBPerS: rank.GBPerS(recording.Down), UpGBPerS: rank.GBPerS(recording.Up),
			CPUs: rank.CPUs, CPUNode: rank.CPUNode, MemoryNodes: rank.MemoryNodes(), GPUNode: rank.GPUNode,
		}
		shown.GPU, _ = gpuOf(rank)
		for _, run := range rank.Runs {
			shown.KernelWaitSeconds += run.KernelWaitNS / 1e9
		}
		d.Ranks = append(d.Ranks, shown)
	}
	for _, slow := range d.links.Slow {
		d.SlowRanks = append(d.SlowRanks, slow.Rank.Rank)
	}
	slices.Sort(d.SlowRanks)
	d.findSlowRanks()
	d.findSharedGPUs()
	d.findRemoteMemory()
}

func (d *Diagnosis) isSlow(rank int) bool {
	_, found := slices.BinarySearch(d.SlowRanks, rank)
	return found
}

func nodes(list []int) string {
	names := strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", " and ")
	return map[bool]string{false: "NUMA node ", true: "NUMA nodes "}[len(list) > 1] + names
}

func placementOf(rank *recording.Rank) string {
	text := "Linux did not say where its arrays are"
	if memory := rank.MemoryNodes(); len(memory) > 0 {
		text = "Its arrays are on " + nodes(memory)
	}
	if rank.CPUs != "" {
		text += ". It may use the CPUs " + rank.CPUs
	}
	if rank.CPUNode >= 0 {
		text += fmt.Sprint(", and was running on node ", rank.CPUNode)
	}
	if rank.GPUNode >= 0 {
		text += fmt.Sprint(". Its GPU is attached to node ", rank.GPUNode)
	}
	return text + "."
}

// homeOf is the node that a rank belongs on: its GPU's, or that of a fast rank with the same place on its host.
func (d *Diagnosis) homeOf(rank *recording.Rank) (node int, known bool) {
	if rank.GPUNode >= 0 {
		return rank.GPUNode, true
	}
	for _, other := range d.recording.Ranks {
		memory := other.MemoryNodes()
		if other.LocalRank == rank.LocalRank && !d.isSlow(other.Rank) && len(memory) == 1 {
			return memory[0], true
		}
	}
	return max(rank.CPUNode, 0), false
}

func isOn(rank *recording.Rank, node int) bool {
	return slices.Equal(rank.MemoryNodes(), []int{node}) && rank.CPUNode == node
}

func binding(node int) string {
	return fmt.Sprintf("numactl --cpunodebind %d --membind %d", node, node)
}

func (d *Diagnosis) findSlowRanks() {
	const mostDescribed = 4
	for _, slow := range d.links.Slow[:min(len(d.links.Slow), mostDescribed)] {
		node, known := d.homeOf(slow.Rank)
		cure := "To cure it, put this before lmp in that rank's command:"
		switch {
		case known && isOn(slow.Rank, node):
			cure = "That is the right place, so look at the link itself (nvidia-smi -q gives its width), " +
				"and at what else runs on that host. To keep the rank in place, put this before lmp:"
		case isOn(slow.Rank, node) || len(slow.MemoryNodes()) == 0:
			cure = "That does not show the cause, and the GPU's node is unknown (nvidia-smi topo -m gives it). " +
				"Try this before lmp in that rank's command, with the GPU's node if that is another:"
		}
		d.Findings = append(d.Findings, Finding{
			Kind: "slow-link", Ranks: []int{slow.Rank.Rank}, Binding: binding(node), Text: fmt.Sprintf(
				"Rank %d, on host %s, copies %s at %.3g GB/s, where the fast ranks reach %.3g. It copied for %s "+
					"longer than they did. %s %s", slow.Rank.Rank, slow.Host, slow.Way, slow.GBPerS,
				d.links.Usual[slow.Way], words.Seconds(slow.LostSeconds), placementOf(slow.Rank), cure),
		})
	}
	if len(d.SlowRanks) > mostDescribed {
		d.Findings = append(d.Findings, Finding{Kind: "slow-link", Ranks: d.SlowRanks, Text: fmt.Sprintf(
			"In all, %d are slow: %s. --json gives each one's host and nodes.",
			len(d.SlowRanks), recording.NameRanks(d.SlowRanks))})
	}
}

func (d *Diagnosis) findSharedGPUs() {
	type identity struct {
		host, name string
		certain    bool
	}
	users, gpus := map[identity][]int{}, []identity{}
	for _, rank := range d.recording.Ranks {
		gpu := identity{host: rank.Host}
		gpu.name, gpu.certain = gpuOf(rank)
		users[gpu] = append(users[gpu], rank.Rank)
		if len(users[gpu]) == 2 && gpu.name != "" {
			gpus = append(gpus, gpu)
		}
	}
	if len(gpus) == 0 {
		return
	}
	first, sharing := gpus[0], []int{}
	for _, gpu := range gpus {
		sharing = append(sharing, users[gpu]...)
	}
	slices.Sort(sharing)
	ranks := recording.NameRanks(users[first])
	text := fmt.Sprintf("On host %s, %s share one GPU, %s.", first.host, ranks, first.name)
	if !first.certain {
		text = fmt.Sprintf("On host %s, %s may share one GPU: they use the same index, %s, "+
			"and the driver gave no UUID to tell by.", first.host, ranks, first.name)
	}
	if len(gpus) > 1 {
		text += fmt.Sprintf(" The same holds for %d GPUs in all.", len(gpus))
	}
	d.Findings = append(d.Findings, Finding{Kind: "shared-gpu", Ranks: sharing, Text: text +
		" Ranks on one GPU take turns on it and share its link. Start one rank for each GPU, " +
		"and give -k on g the number of GPUs that a rank can see."})
}

// findRemoteMemory also covers a job whose ranks are all misplaced, so that none stands out.
func (d *Diagnosis) findRemoteMemory() {
	var remote []int
	var first *recording.Rank
	for _, rank := range d.recording.Ranks {
		away := slices.ContainsFunc(rank.MemoryNodes(), func(node int) bool { return node != rank.GPUNode })
		if rank.GPUNode >= 0 && away && !d.isSlow(rank.Rank) {
			remote, first = append(remote, rank.Rank), cmp.Or(first, rank)
		}
	}
	if first != nil {
		d.Findings = append(d.Findings, Finding{
			Kind: "remote-memory", Ranks: remote, Binding: binding(first.GPUNode), Text: fmt.Sprintf(
				"The arrays of %s are not all on the NUMA node of the rank's GPU, which can slow the copies. "+
					"For rank %d, put this before lmp:", recording.NameRanks(remote), first.Rank),
		})
	}
}
