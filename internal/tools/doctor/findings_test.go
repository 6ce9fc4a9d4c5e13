package doctor

import (
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
)

func healthy() *Report {
	r := &Report{Device: "cuda"}
	for k, uuid := range []string{"a", "b"} {
		r.Ranks = append(r.Ranks, Rank{Rank: k, Link: Link{Pinned: Speed{GBPerS: 25}}, Facts: placement.Facts{
			CPUs: placement.Set{k}, PageNodes: placement.Set{k}, Threads: 1,
			GPU:     &device.GPU{Vendor: device.NVIDIA, UUID: uuid, PCI: "P"},
			GPUNode: k, HostGPUs: 2, VisibleGPUs: []string{"a", "b"},
		}})
	}
	return r
}

func TestEachFaultIsFoundWithItsRemedy(t *testing.T) {
	if findings := healthy().diagnose(); len(findings) > 0 {
		t.Fatal(findings)
	}
	for _, c := range []struct {
		kind, remedy string
		spoil        func(*Report, *Rank)
	}{
		{
			"far-memory",
			"numactl --cpunodebind 1 --membind 1",
			func(_ *Report, r *Rank) { r.PageNodes = placement.Set{0} },
		},
		{"slow-link", "nvidia-smi --id=P", func(_ *Report, r *Rank) { r.Link.Pinned.GBPerS = 3 }},
		{
			"slow-link",
			"--membind 4",
			func(_ *Report, r *Rank) { r.ByNode, r.Link.Pinned.GBPerS = []Link{{Node: 4, Pinned: r.Link.Pinned}}, 3 },
		},
		{"idle-gpus", "--gpus 0,1", func(_ *Report, r *Rank) { r.GPU.UUID = "a" }},
		{
			"slow-link",
			"nvidia-smi",
			func(_ *Report, r *Rank) { r.ByNode, r.Link.Pinned.GBPerS = []Link{{Node: 1, Pinned: r.Link.Pinned}}, 3 },
		},
		{
			"idle-gpus",
			"CUDA_VISIBLE_DEVICES=a,b ",
			func(_ *Report, r *Rank) { r.GPU.UUID, r.VisibleGPUs = "a", []string{"a"} },
		},
		{"idle-gpus", "srun --gpus-per-node 2", func(all *Report, r *Rank) {
			r.GPU.UUID, r.VisibleGPUs, all.Ranks[0].VisibleGPUs = "a", []string{"a"}, []string{"a"}
		}},
		{"oversubscribed", "--threads 1", func(_ *Report, r *Rank) { r.Threads = 2 }},
		{"smcuda", "^smcuda", func(r *Report, _ *Rank) { r.Device, r.Comm.Loaded = "cpu", []string{"btl/smcuda"} }},
	} {
		r := healthy()
		c.spoil(r, &r.Ranks[1])
		found := r.diagnose()
		if len(found) != 1 || found[0].Kind != c.kind || !strings.Contains(found[0].Remedy, c.remedy) {
			t.Errorf("want %s with %q, got %v", c.kind, c.remedy, found)
		}
	}
}
