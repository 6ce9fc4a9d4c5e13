package placement

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// tree makes up a sysfs. Each node is "cpulist;distances", and the one GPU is "numa_node;local_cpulist".
func tree(gpu string, nodes ...string) Topology {
	sysfs := fstest.MapFS{}
	write := func(folder, both string, names ...string) {
		for k, text := range strings.Split(both, ";") {
			sysfs[folder+"/"+names[k]] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
	}
	write("devices/system/node", fmt.Sprint("0-", len(nodes)-1), "online")
	write("bus/pci/devices/0009:01:00.0", gpu, "numa_node", "local_cpulist")
	for id, node := range nodes {
		write(fmt.Sprint("devices/system/node/node", id), node, "cpulist", "distance")
	}
	return ReadTopology(sysfs)
}

func TestPlan(t *testing.T) {
	twoSockets := func(gpu string) Topology { return tree(gpu, "0-7,16-23;10 21", "8-15,24-31;21 10") }
	// Nodes 4 to 7 are the GPUs' memories.
	graceHopper := func(gpu string) Topology {
		return tree(gpu, "0-71;10 40 40 41 80 120 120 120",
			"72-143;40 10 41 40 120 80 120 120", "144-215;40 41 10 40 120 120 80 120",
			"216-287;41 40 40 10 120 120 120 80", ";80 120 120 120 10 255 255 255", ";120 80 120 120 255 10 255 255",
			";120 120 80 120 255 255 10 255", ";120 120 120 80 255 255 255 10")
	}
	for _, c := range []struct {
		name           string
		host           Topology
		mode           string
		rank, ranks    int
		limits         string // CPUs, memory nodes and policy
		want, wantNote string
	}{
		{"one node", tree("0", "0-3;10"), "auto", 0, 2, "0-3 0 default", ";", ""},
		{"one node has no far one", tree("0", "0-3;10"), "remote", 0, 1, "0-3 0 default", ";", "no far NUMA node"},
		{"near the GPU", twoSockets("1"), "auto", 0, 2, "0-31 0-1 default", "8-15,24-31;1", ""},
		{"far from the GPU", twoSockets("1"), "remote", 0, 2, "0-31 0-1 default", "0-7,16-23;0", "on purpose"},
		{"not at all", twoSockets("1"), "none", 0, 2, "0-31 0-1 default", ";", ""},
		{"node -1: spread", twoSockets("-1;0-31"), "auto", 2, 4, "0-31 0-1 default", "8-15,24-31;1", ""},
		{"node -1: one rank keeps all", twoSockets("-1;0-31"), "auto", 0, 1, "0-31 0-1 default", ";", ""},
		{"node -1 with local CPUs", twoSockets("-1;8-15"), "auto", 0, 1, "0-31 0-1 default", "8-15,24-31;1", ""},
		{"cpuset across nodes", twoSockets("1"), "auto", 0, 1, "6-9 0-1 default", "8-9;1", ""},
		{"cpuset on the far node", twoSockets("1"), "auto", 0, 1, "0-3 0 default", ";", "may use no CPU"},
		{"numactl's policy stays", twoSockets("1"), "auto", 0, 1, "0-31 0-1 bind", "8-15,24-31;", ""},
		{"Grace Hopper", graceHopper("2"), "auto", 0, 4, "0-287 0-7 default", "144-215;2", ""},
		{"a GPU on its own memory's node", graceHopper("7"), "auto", 0, 4, "0-287 0-7 default", "216-287;3", ""},
		{
			"far, but never without CPUs", graceHopper("0"), "remote", 0, 4, "0-287 0-7 default", "216-287;3",
			"on purpose",
		},
		{"spread over nodes with CPUs", graceHopper("-1;"), "auto", 7, 8, "0-287 0-7 default", "216-287;3", ""},
	} {
		limits := strings.Fields(c.limits)
		b := c.host.Plan(c.mode, Seat{c.rank, c.ranks, c.host.NodeOfGPU("00000009:01:00.0")}, Limits{
			ParseSet(limits[0]), ParseSet(limits[1]), limits[2],
		})
		got := fmt.Sprintf("%v;%v", b.CPUs, b.Memory)
		if got != c.want || !strings.Contains(b.Note, c.wantNote) || (b.Note == "") != (c.wantNote == "") {
			t.Errorf("%s: %s (%s), want %s (%s)", c.name, got, b.Note, c.want, c.wantNote)
		}
	}
}
