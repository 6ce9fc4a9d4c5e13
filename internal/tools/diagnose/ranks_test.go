package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/tools/recording"
)

// The machines that run the tests have one NUMA node, so these ranks are made up. Each has a host of its own.
func TestBindingGoesToTheRightNode(t *testing.T) {
	type placed struct {
		gbPerS                 float64
		memory, cpu, gpuAtNode int
	}
	for name, c := range map[string]struct {
		ranks      []placed
		kind, text string
		node       int
	}{
		"the report's": {
			[]placed{{10, 0, 0, 0}, {0.3, 1, 0, 0}}, "slow-link", "on NUMA node 1. It may use the CPUs 0-71, " +
				"and was running on node 0. Its GPU is attached to node 0. To cure it", 0,
		},
		"as a fast rank is":   {[]placed{{10, 2, 2, -1}, {0.3, 1, 1, -1}}, "slow-link", "To cure it", 2},
		"in place, yet slow":  {[]placed{{10, 3, 3, 3}, {0.3, 3, 3, 3}}, "slow-link", "look at the link itself", 3},
		"all equally far off": {[]placed{{2, 0, 0, 1}, {2, 0, 0, 1}}, "remote-memory", "ranks 0-1 are not all on", 1},
	} {
		r := &recording.Recording{}
		for k, p := range c.ranks {
			copies := recording.Total{10, 1e9, 1e9 / p.gbPerS}
			r.Ranks = append(r.Ranks, &recording.Rank{
				Rank: k, Host: fmt.Sprint("node", k), CPUs: "0-71", CPUNode: p.cpu, GPUNode: p.gpuAtNode,
				PageNodes: []int{p.memory, -2}, Speeds: [2][]recording.Total{{copies}},
				Runs: []recording.Run{{NS: 5e9, Copies: recording.Totals{copies}}},
			})
		}
		d := Diagnosis{recording: r, links: r.Links()}
		d.describeRanks()
		if len(d.Findings) != 1 || d.Findings[0].Kind != c.kind || !strings.Contains(d.Findings[0].Text, c.text) ||
			d.Findings[0].Binding != fmt.Sprintf("numactl --cpunodebind %d --membind %[1]d", c.node) {
			t.Errorf("%s: %+v", name, d.Findings)
		}
	}
}
