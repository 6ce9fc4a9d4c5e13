package integrator_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device/devicetest"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/md"
)

func run(t *testing.T, ranks int, options job.Options, assignments ...string) *summary.Summary {
	t.Helper()
	devicetest.Select()
	program, err := job.Load("lj", append([]string{
		"lattice.cells=[4,4,4]", "run.steps=14", "thermo.every=6", "neighbor.every=4",
	}, assignments...), nil)
	if err != nil {
		t.Fatal(err)
	}
	options.Threads, options.Fingerprint = 1, true
	result, err := job.Run(t.Context(), comm.Goroutines(ranks), program, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// brake acts before every third step's first half-kick, which the step before must then leave undone.
type brake struct{}

func (brake) Name() string { return "brake" }

func (brake) Access(step int64) md.Access {
	if step%3 != 0 {
		return md.Access{}
	}
	return md.Access{At: md.BeforeDrift, Writes: md.V}
}

func (brake) Apply(_ md.Hook, state md.State) error {
	for i := range state.Velocities() {
		state.Velocities()[i][0] *= 0.9
	}
	return nil
}

// Step is the oracle: it shares no kick or drift with the devices' fused kernels.
func TestFusedStepGivesStepsBits(t *testing.T) {
	fix := func(style, args string) string { return fmt.Sprintf("{style=%q,args=%q}", style, args) }
	nve, braked := fix("nve", "")+",", fix("nve", "")
	for k, fixes := range []string{
		nve,
		nve + fix("viscous", "0.3"),
		nve + fix("langevin", "1 1 1 5"),
		nve + fix("temp/rescale", "5 1 1 0 1"),
		nve + fix("momentum", "3 linear 1 1 1") + "," + fix("addforce", "0.1 0 0 every 2"),
		fix("nvt", "temp 1 1 0.5"),
		fix("npt", "temp 1 1 0.5 iso 1 1 5"),
		fix("nve/limit", "0.005"),
		braked,
	} {
		options := job.Options{Strategy: gpu.Strategies()[k%4], Precision: []string{"mixed", "double"}[k/2%2]}
		if fixes == braked {
			options.Fixes = []md.Fix{brake{}}
		}
		ranks := 1 + k%3
		fused := run(t, ranks, options, "fix=["+fixes+"]")
		options.Unfused = true
		plain := run(t, ranks, options, "fix=["+fixes+"]")
		if !reflect.DeepEqual(fused.Thermo, plain.Thermo) || len(plain.Thermo) != 4 {
			t.Errorf("%s: thermo is\n%v, and without fusing\n%v", fixes, fused.Thermo, plain.Thermo)
		}
		for rank, part := range plain.PerRank {
			if part.Fingerprint == 0 || part.Fingerprint != fused.PerRank[rank].Fingerprint {
				t.Errorf("%s: rank %d's atoms differ", fixes, rank)
			}
		}
	}
}

// watcher keeps one atom's x, v and f at each hook of the step 2.
type watcher struct {
	hooks   []md.Hook
	x, v, f []md.Vec
}

func (*watcher) Name() string { return "watcher" }

func (*watcher) Access(step int64) md.Access {
	if step != 2 {
		return md.Access{}
	}
	every := md.BeforeDrift | md.AfterDrift | md.AfterForces | md.EndOfStep
	return md.Access{At: every, Reads: md.Needs{Fields: md.ID | md.X | md.V | md.F}}
}

func (w *watcher) Apply(hook md.Hook, state md.State) error {
	i := slices.Index(state.IDs(), 100)
	w.hooks, w.x = append(w.hooks, hook), append(w.x, state.Positions()[i])
	w.v, w.f = append(w.v, state.Velocities()[i]), append(w.f, state.Forces()[i])
	return nil
}

func TestAStepIsKickDriftForcesKick(t *testing.T) {
	const dt, mass = 0.005, 2.5
	for _, unfused := range []bool{true, false} {
		w := &watcher{}
		run(t, 1, job.Options{Fixes: []md.Fix{w}, Unfused: unfused}, fmt.Sprint("type.mass=", mass))
		if !slices.Equal(w.hooks, []md.Hook{md.BeforeDrift, md.AfterDrift, md.AfterForces, md.EndOfStep}) {
			t.Fatalf("the hooks came as %v", w.hooks)
		}
		for a := range 3 {
			halfway := w.v[0][a] + dt/2*w.f[0][a]/mass
			for what, miss := range map[string]float64{
				"the first half-kick":  w.v[1][a] - halfway,
				"the drift":            w.x[1][a] - (w.x[0][a] + dt*halfway),
				"the second half-kick": w.v[3][a] - (halfway + dt/2*w.f[2][a]/mass),
			} {
				if !(math.Abs(miss) < 1e-14) || w.f[0][a] == 0 || w.f[2][a] == w.f[0][a] {
					t.Errorf("unfused %v: %s is off by %g, or the forces are not new: %v", unfused, what, miss, w.f)
				}
			}
		}
	}
}
