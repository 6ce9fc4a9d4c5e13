package tests

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/md"
)

// ownFix is an md.Fix made of its parts.
type ownFix struct {
	every  int64
	access md.Access
	apply  func(md.Hook, md.State) error
}

func (ownFix) Name() string { return "mine" }

func (f ownFix) Access(step int64) md.Access {
	if step%f.every != 0 {
		return md.Access{}
	}
	return f.access
}

func (f ownFix) Apply(hook md.Hook, state md.State) error { return f.apply(hook, state) }

func runWith(fix md.Fix, options mdsync.Options, assignments ...string) (*mdsync.Result, error) {
	options.Set = slices.Concat([]string{"lattice.cells=[4,4,4]", "run.steps=12", "thermo.every=4", "neighbor={}"},
		assignments)
	options.Precision = "double"
	if fix != nil {
		options.Fixes = []md.Fix{fix}
	}
	return mdsync.Run(context.Background(), "lj", options)
}

func TestDeviceOwnFixMatchesABuiltInOne(t *testing.T) {
	t.Parallel()
	centred := ownFix{
		1,
		md.Access{At: md.AfterForces, Reads: md.Needs{Fields: md.V}, Writes: md.F},
		func(_ md.Hook, state md.State) error {
			atoms := []float64{float64(len(state.Forces()))}
			state.AddUp(atoms)
			if atoms[0] != float64(state.Atoms()) || state.Timestep() != 0.005 {
				return fmt.Errorf("%v atoms, and a timestep of %v", atoms, state.Timestep())
			}
			for i, v := range state.Velocities() {
				for axis := range v {
					state.Forces()[i][axis] -= float64(0.5 * v[axis])
				}
			}
			return nil
		},
	}
	for _, strategy := range gpu.Strategies() {
		options := mdsync.Options{Strategy: strategy, Audit: true, Ranks: 2}
		want := must(runWith(nil, options, `fix=[{style="viscous",args="0.5"}]`))
		agree(t, must(runWith(centred, options)).Thermo, want.Thermo, tolerance{})
	}
}

// Pair kernels read their own copy of x, which must follow a write at any hook.
func TestDeviceOwnFixMovesWhatForcesSee(t *testing.T) {
	t.Parallel()
	for _, hook := range []md.Hook{md.BeforeDrift, md.AfterDrift, md.AfterForces, md.EndOfStep} {
		// One shift is within the skin, and the other must bring on a list build.
		for _, shift := range []float64{0.05, 0.3} {
			shove := ownFix{
				3,
				md.Access{At: hook, Reads: md.Needs{Fields: md.ID}, Writes: md.X},
				func(_ md.Hook, state md.State) error {
					if at := slices.Index(state.IDs(), 1); at >= 0 && state.Step() == 3 {
						state.Positions()[at][0] -= shift
					}
					return nil
				},
			}
			still := []string{"velocity.temperature=0", "run.timestep=1e-12"}
			got := must(runWith(shove, mdsync.Options{Audit: true, Ranks: 2}, still...)).Thermo
			rebuilt := must(runWith(shove, mdsync.Options{}, append(still, "neighbor={check=false}")...)).Thermo
			agree(t, got, rebuilt, tolerance{1e-12, 1e-12})
			if !(got[1]["pe"] > got[0]["pe"]+1e-5) {
				t.Errorf("hook %d: the energy went from %v to %v", hook, got[0]["pe"], got[1]["pe"])
			}
		}
	}
}

func TestDeviceOwnFixSeesEachHook(t *testing.T) {
	t.Parallel()
	var seen []string
	energies := map[int64]float64{}
	const everyHook = md.BeforeDrift | md.AfterDrift | md.AfterForces | md.EndOfStep
	watch := ownFix{
		5,
		md.Access{At: everyHook, Reads: md.Needs{Sums: md.Potential}},
		func(hook md.Hook, state md.State) error {
			seen = append(seen, fmt.Sprint(state.Step(), ":", hook))
			if hook == md.BeforeDrift {
				energies[state.Step()-1] = state.Potential() / float64(state.Atoms())
			}
			return nil
		},
	}
	got := must(runWith(watch, mdsync.Options{}, "run.steps=9", "thermo.every=0"))
	plain := must(runWith(nil, mdsync.Options{}, "run.steps=9"))
	wantText(t, fmt.Sprint(seen), "[0:4 5:1 5:2 5:4 5:8]")
	agree(t, []row{{"pe": energies[4]}, got.Thermo[1]},
		[]row{{"pe": plain.Thermo[1]["pe"]}, plain.Thermo[3]}, tolerance{})
}

func TestOwnFixMisuseIsNamed(t *testing.T) {
	t.Parallel()
	reads := md.Access{At: md.EndOfStep, Reads: md.Needs{Fields: md.V}}
	for want, fix := range map[string]ownFix{
		"step 2: mine: read field x, which": {
			2,
			reads,
			func(_ md.Hook, s md.State) error { s.Positions(); return nil },
		},
		"step 2: mine: read sum Kinetic, which": {
			2,
			reads,
			func(_ md.Hook, s md.State) error { s.Kinetic(); return nil },
		},
		`step 3: operation "mine" wrote v without decl`: {
			2,
			reads,
			func(_ md.Hook, s md.State) error { s.Velocities()[0][0]++; return nil },
		},
		"step 2: mine: too hot": {
			2,
			reads,
			func(md.Hook, md.State) error { return errors.New("too hot") },
		},
		"step 2: mine: it declares writes to type, and": {2, md.Access{At: md.EndOfStep, Writes: md.Type}, nil},
	} {
		_, err := runWith(fix, mdsync.Options{Audit: true})
		wantText(t, fmt.Sprint(err), want)
	}
}

func TestResultHoldsTheSummarysFigures(t *testing.T) {
	t.Parallel()
	result := must(runWith(nil, mdsync.Options{Ranks: 2, Strategy: gpu.Strategies()[1]},
		`fix=[{style="addforce",args="1 0 0"}]`))
	var atoms int
	var wall float64
	var output, up int64
	for _, rank := range result.PerRank {
		atoms += rank.Atoms
		wall += rank.Seconds.Wall / 2
		output += rank.OutputBytes
		up += rank.FixBytesUp
	}
	if atoms != 256 || output != result.LinkBytes["output_down"] ||
		up != 13*24*256 || up != result.LinkBytes["fix_up"] {
		t.Errorf("the ranks have %d atoms, %d bytes of output and %d up: %+v", atoms, output, up, result)
	}
	s := result.Seconds
	within(t, "the ranks' mean time", wall, s.Wall, 1e-9)
	within(t, "the phases' sum", s.Comp+s.P2P+s.Coll+s.Barrier+s.Sync+s.Output, s.Wall, 1e-9)
	within(t, "the speed", 256*12e-6/s.Wall, result.FOM, 1e-9)
	if result.Sync != "selective" || result.Traffic.BytesUp <= up || result.Traffic.Messages == 0 {
		t.Errorf("%+v", result)
	}
}

func TestOwnStrategyAndFixGoThroughCompare(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	watch := ownFix{5, md.Access{At: md.EndOfStep, Writes: md.V}, func(md.Hook, md.State) error { return nil }}
	options := mdsync.Options{
		Set: []string{"lattice.cells=[4,4,4]", "run.steps=10"}, Fixes: []md.Fix{watch}, Ranks: 2, Log: &text,
		Strategy: gpu.Strategy{Name: "eager", Always: md.F, Async: true},
	}
	results := must(mdsync.Compare(t.Context(), "lj", 2, options))
	for k, name := range of("full selective reduce async eager") {
		if results[k].Sync != name || results[k].LinkBytes["fix_up"] == 0 {
			t.Errorf("run %d is %+v", k, results[k])
		}
	}
	if got := results[4].OutputBytes["f"]; got != 2*24*256 {
		t.Errorf("eager copies %d bytes of f", got)
	}
	wantText(t, text.String(), "\neager ", "medians of 2 ", "Every run ended in the same state")

	// A fix that keeps something from one run to the next is found out.
	drift := 0.0
	options.Fixes = []md.Fix{ownFix{5, watch.access, func(_ md.Hook, state md.State) error {
		drift += 1e-3
		state.Velocities()[0][0] += drift
		return nil
	}}}
	options.Ranks = 1
	for want, change := range map[string]func(*mdsync.Options){
		"the trajectory under selective differs": func(*mdsync.Options) {},
		`a name of its own, not "full"`:          func(o *mdsync.Options) { o.Strategy.Name = "full" },
		"cannot be compared with Forget":         func(o *mdsync.Options) { o.Forget = md.V },
	} {
		changed := options
		change(&changed)
		_, err := mdsync.Compare(t.Context(), "lj", 1, changed)
		wantText(t, fmt.Sprint(err), want)
	}
	_, err := mdsync.Explain(t.Context(), "lj", 0, options)
	wantText(t, fmt.Sprint(err), "steps must be from 1")
}
