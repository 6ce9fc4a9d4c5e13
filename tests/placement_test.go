//go:build linux

package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/tools/doctor"
)

// twoNodes describes this machine as two NUMA nodes of one CPU each, and returns those CPUs.
func (f *folder) twoNodes() placement.Set {
	cpus := placement.CurrentLimits().CPUs
	if len(cpus) < 2 {
		f.Skip("it needs two CPUs")
	}
	f.write("sys/devices/system/node/online", "0-1\n")
	for node, distances := range []string{"10 21", "21 10"} {
		f.write(fmt.Sprintf("sys/devices/system/node/node%d/cpulist", node), fmt.Sprintln(cpus[node]))
		f.write(fmt.Sprintf("sys/devices/system/node/node%d/distance", node), distances)
	}
	f.env = append(f.env, "MDSYNC_SYSFS="+f.file("sys"), "OMPI_MCA_hwloc_base_binding_policy=none")
	return cpus[:2]
}

// ProcessCPUs is the union of the kernel's masks for all of a process's threads.
func TestRanksAreBound(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	cpus := f.twoNodes()
	for rank, r := range f.run(2, append(small(), "--threads", "2")...).PerRank {
		if !slices.Equal(r.Placement.CPUs, cpus[rank:rank+1]) ||
			tagged("mpi") && !slices.Equal(r.Placement.ProcessCPUs, r.Placement.CPUs) {
			t.Errorf("rank %d is on %v, and its process on %v", rank, r.Placement.CPUs, r.Placement.ProcessCPUs)
		}
	}
	loose := f.run(2, append(small(), "--bind", "none")...).PerRank[1].Placement
	if !slices.Equal(loose.CPUs, placement.CurrentLimits().CPUs) {
		t.Errorf("--bind none left %v", loose.CPUs)
	}
}

func TestEveryThreadIsBound(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "SLURM_LOCALID=1", "SLURM_STEP_TASKS_PER_NODE=2")
	cpus := f.twoNodes()
	f.exec(slices.Concat([]string{binary(), "run", "--threads", "4", "--json", "s.json"}, small())...)
	facts := decode[struct {
		PerRank []struct{ Placement placement.Facts } `json:"per_rank"`
	}](f, "s.json").PerRank[0].Placement
	if !slices.Equal(facts.ProcessCPUs, cpus[1:]) {
		t.Errorf("the threads may run on %v, want %v", facts.ProcessCPUs, cpus[1:])
	}
}

func TestRemoteBindingSaysWhenItCannot(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "MDSYNC_SYSFS=/nonexistent")
	wantText(t, f.exec(slices.Concat([]string{binary(), "run", "--bind", "remote"}, small())...).stderr,
		"--bind remote", "nothing is bound")
	o := f.exec(slices.Concat([]string{binary(), "compare", "--bind", "remote", "--repeats", "1"},
		small("run.steps=2"))...)
	wantText(t, o.stdout, "nothing here confirms or rules out a stall")
}

func TestRanksSeeTheDoctor(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	o := f.exec(onRanks(2, "doctor", "--threads", "1000", "--json", "d.json")...)
	wantText(t, o.stdout, "memory policy", "pinned GB/s", "Allreduce of one value")
	report := decode[doctor.Report](f, "d.json")
	if len(report.Ranks) != 2 || !(report.Ranks[1].Link.Pinned.GBPerS > 0 &&
		report.Ranks[1].Link.Pageable.GBPerS > 0 && report.AllreduceUS > 0) {
		t.Errorf("%+v", report)
	}
	if !onGPU {
		wantText(t, o.stdout, "2000 threads share", "no link to a GPU here")
	}
	replay := f.write("replay.toml", read(reference("tiny.toml"))+report.LinkTOML)
	offered := strings.Contains(o.stdout, "[link]")
	if offered != (report.Ranks[0].GPU != nil) || f.run(2, replay).Modelled != offered {
		t.Errorf("only a GPU has a link to replay, and this printed:\n%s", o.stdout)
	}
}
