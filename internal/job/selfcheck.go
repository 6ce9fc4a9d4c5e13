package job

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/mdsync/mdsync/gpu/backend"
	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
)

// The small case that --device auto tries a GPU with: it has list builds, ghosts, thermo's sums and a fix's kernels.
var (
	checkSettings = []string{
		"lattice.cells=[6,6,6]", "run.steps=30", "neighbor.every=10", "thermo.every=10", "expect={}",
		`fix=[{style="nvt",args="temp 1 1 0.5"}]`,
	}
	// The two runs also take the two ways of giving atoms to threads.
	checkRuns = []struct {
		precision      string
		threadsPerAtom int
		tolerance      float64
	}{{"double", 1, 1e-9}, {"mixed", device.MaxThreadsPerAtom, 1e-4}}
)

var checks sync.Map // this process's, by the GPU's model

// checkGPUs checks one GPU of each model. It starts from this process's own, so that ranks do not crowd the first.
func checkGPUs(kind string, request placement.Request) error {
	for turn := range max(len(request.Visible), len(request.GPUs)) {
		g := *request.GPU(comm.LaunchedJob().LocalRank + turn)
		once, _ := checks.LoadOrStore([2]string{kind, g.Name}, sync.OnceValue(func() error {
			return backend.CheckOnce(kind, g, func() error { return checkAgainstCPU(kind, g) })
		}))
		if err := once.(func() error)(); err != nil {
			return fmt.Errorf("%s (%s) failed a small check against the CPU device: %w", g.Name, g.Driver, err)
		}
	}
	return nil
}

func checkAgainstCPU(kind string, g device.GPU) (err error) {
	defer fault.Catch(&err)
	thermo := func(options Options) []map[string]float64 {
		text, _ := inputs.Text("lj")
		program := fault.Must(config.FromTOML(text, "lj", checkSettings))
		options.Threads, options.Placement.Bind = 1, "none"
		return fault.Must(Run(context.Background(), surviving{comm.Goroutines(1)}, program, options)).Thermo
	}
	want := thermo(Options{Device: "cpu", Precision: "double"})
	for _, run := range checkRuns {
		got := thermo(Options{
			Device: kind, Precision: run.precision, ThreadsPerAtom: run.threadsPerAtom,
			Placement: placement.Request{Visible: []device.GPU{g}},
		})
		for k, row := range want {
			for _, column := range slices.Sorted(maps.Keys(row)) {
				if value := row[column]; !(math.Abs(got[k][column]-value) <= run.tolerance*max(math.Abs(value), 1)) {
					return fmt.Errorf("in %s precision it gave %s = %.10g at step %.0f, and the CPU %.10g",
						run.precision, column, got[k][column], row["step"], value)
				}
			}
		}
	}
	return nil
}

// surviving turns a panic into an error, since a faulty GPU may hand the host any number as a size.
type surviving struct{ comm.Launcher }

func (s surviving) Launch(body func(comm.Comm) error) error {
	return s.Launcher.Launch(func(c comm.Comm) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v", cause)
			}
		}()
		return body(c)
	})
}
