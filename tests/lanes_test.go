//go:build cuda || opencl

package tests

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

func TestDeviceMatchesLAMMPSWithEachThreadsPerAtom(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		f.runReference(v[0]+".lmp", doubleLJ, 1, "--precision", "double", "--threads-per-atom", v[1])
	}, of("tiny mixture"), of("1 2 4 8"))
}

// Each choice adds in its own order, so the bits tell which one the rule took.
func TestDeviceChoosesThreadsPerAtomBySize(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for cells, want := range map[int]int{5: 8, 13: 4, 16: 2, 20: 1} {
		thermo := func(threads int) []row {
			return f.run(1, append(set(fmt.Sprintf("lattice.cells=[%d,%[1]d,%[1]d]", cells), "run.steps=1"),
				"--threads-per-atom", fmt.Sprint(threads))...).Thermo
		}
		chosen := thermo(0)
		if decode[summary.Summary](f, "summary.json").PerRank[0].Placement.GPU == nil { // OpenCL on a CPU
			want = 1
		}
		if !reflect.DeepEqual(chosen, thermo(want)) || reflect.DeepEqual(chosen, thermo(max(2*want%16, 1))) {
			t.Errorf("%d atoms do not get %d threads each", 4*cells*cells*cells, want)
		}
	}
}
