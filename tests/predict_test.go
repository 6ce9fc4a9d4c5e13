package tests

import (
	"encoding/csv"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/predict"
)

func (f folder) predict(args ...string) []*summary.Summary {
	f.Helper()
	f.exec(slices.Concat([]string{binary(), "predict", "--json", "p.json"}, args)...)
	return decode[[]*summary.Summary](f, "p.json")
}

func within(t testing.TB, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		t.Errorf("%s is %.6g, want %.6g within %g", what, got, want, share)
	}
}

func remedy(t testing.TB, base *summary.Summary, change string) summary.Remedy {
	t.Helper()
	at := slices.IndexFunc(base.Comparison.Remedies, func(r summary.Remedy) bool {
		return strings.Contains(r.Change, change)
	})
	if at < 0 {
		t.Fatalf("no %q among %v", change, base.Comparison.Remedies)
	}
	return base.Comparison.Remedies[at]
}

func TestPredictionIsTheSameEveryTime(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"grace"}, of("dumps --ranks 100 --atoms 1000003 --gpu-aware off")} {
		var texts []string
		for _, processors := range of("1 2 7") {
			f := newFolder(t, "GOMAXPROCS="+processors)
			f.predict(append(args, "--html", "p.html")...)
			texts = append(texts, f.read("p.json")+f.read("p.html"))
		}
		if len(slices.Compact(texts)) != 1 {
			t.Errorf("%v differs from run to run", args)
		}
	}
}

// The bundled speed of grace's slow hosts is fitted, so this takes others, and works out by hand what they cost.
func TestSlowHostsCostTheirCopiesAndOthersWait(t *testing.T) {
	t.Parallel()
	for oneIn, speed := range map[int]float64{2: 0.6, 4: 0.05, 8: 0.15} {
		slow := fmt.Sprintf("machine.slow={one_in=%d,gb_per_s=%g}", oneIn, speed)
		runs := newFolder(t).predict("grace", "--set", slow)
		full, bound := runs[0], remedy(t, runs[0], summary.Bind)
		// The copies of the first row come before the clock starts.
		const rows, timedRows = 21, 20
		copying := float64(full.SlowestCopier().OutputBytes) * timedRows / rows / (1e9 * speed)
		copying -= bound.Seconds.Sync // what they would take anyway
		within(t, slow+": the time lost", full.Seconds.Wall-bound.Seconds.Wall, copying, 0.02)
		within(t, "the mean rank's copying", full.Seconds.Sync-bound.Seconds.Sync, copying/float64(oneIn), 0.02)
		within(t, "its waiting", full.Seconds.Allreduce-bound.Seconds.Allreduce, copying*(1-1/float64(oneIn)), 0.02)
		within(t, "reduce's speed", runs[2].FOM, bound.FOM, 0.03)
	}
}

func TestPredictionBlamesAllreduceUnlessThereIsABarrier(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	full := f.predict("grace")[0]
	if full.Clock != "virtual" || full.Machine != "gh200" ||
		!full.Modelled || full.PerRank[7].Placement.Host != "node7" {
		t.Errorf("it ran on the clock %q and the machine %q", full.Clock, full.Machine)
	}
	wantText(t, strings.Join(full.Assumed, "\n"), "is fitted")
	if !slices.IsSortedFunc(full.Comparison.Remedies,
		func(a, b summary.Remedy) int { return int(1e6 * (b.Gain - a.Gain)) }) {
		t.Errorf("the remedies are not in order: %v", full.Comparison.Remedies)
	}
	barred := f.predict("grace", "--barrier")[0].Seconds
	within(t, "the barrier", barred.Barrier, full.Seconds.Allreduce, 0.05)
	if barred.Allreduce > 0.01*full.Seconds.Allreduce {
		t.Errorf("%g s stay in Allreduce", barred.Allreduce)
	}

	// Past 16 ranks, one of each kind is simulated.
	many := f.predict("grace", "--ranks", "512", "--atoms", fmt.Sprint(64*full.Atoms))[0]
	within(t, "512 ranks' copying", many.Seconds.Sync, full.Seconds.Sync, 0.01)
	within(t, "their waiting", many.Seconds.Allreduce, full.Seconds.Allreduce, 0.02)
}

func TestPredictionMovesWhatARunDoes(t *testing.T) {
	t.Parallel()
	plain := []string{
		"lattice.cells=[12,12,12]", "run.steps=60", "thermo.every=7", "neighbor.every=20", "neighbor.check=false",
	}
	changes := map[string][]string{
		"lj": nil, "eam": nil,
		"dumps": {`dump=[{file="a",every=9,columns=["id","vx","pe"]},{file="b%",every=20}]`, "payload.style=full"},
		"thermostat": {
			`compute=[{id="m",style="msd"}]`, `thermo.columns=["step","c_m[4]","f_push[1]"]`, "run.warmup=0",
		},
	}
	matrix(t, func(f folder, v []string) {
		assignments, ranks := slices.Concat(plain, changes[v[0]], []string{"link={}"}), atoi(v[1])
		options := job.Options{Device: "cpu", Threads: 1, Halo: v[2], GPUAware: "off", Scratch: true}
		for k, got := range must(predict.Request{
			Input: v[0], Set: assignments, Ranks: ranks, Options: options,
		}.Run(f.Context())) {
			options.Strategy = gpu.Strategies()[k]
			want := must(job.Run(f.Context(), comm.Goroutines(ranks), must(job.Load(v[0], assignments, nil)), options))
			slack := map[bool]float64{true: 0.1}[options.Strategy.WholeAllocation] // which holds the ghosts
			for field, bytes := range want.OutputBytes {
				within(f, want.Sync+": "+field, float64(got.OutputBytes[field]), float64(bytes), slack)
			}
			for route, share := range map[string]float64{
				"fix_down": slack, "fix_up": slack, "setup_up": 0, "halo_down": 0.1, "halo_up": 0.1,
			} {
				within(f, want.Sync+": "+route, float64(got.LinkBytes[route]), float64(want.LinkBytes[route]), share)
			}
			within(f, "the halo's bytes", float64(got.Halo.Bytes), float64(want.Halo.Bytes), 0.1)
			within(f, "its messages", float64(got.Halo.Messages), float64(want.Halo.Messages), 0.1)
			if got.Rebuilds != want.Rebuilds || got.Grid != want.Grid ||
				got.Atoms != want.Atoms || got.TimedSteps != want.TimedSteps {
				f.Errorf("%d list builds on the grid %v, want %d on %v",
					got.Rebuilds, got.Grid, want.Rebuilds, want.Grid)
			}
		}
	}, of("lj eam dumps thermostat"), of("1 2 8 27"), of("coalesced separate"))
}

// A prediction's sums are 0 and its atoms cannot be written, which no style may mind.
func TestPredictionTakesEveryStyle(t *testing.T) {
	t.Parallel()
	for _, name := range styleScripts(false) {
		standsIn := slices.Contains(of("flat flat_npt flat_relax flow minimize order pair_functions pair_hybrid parts "+
			"pair_snap_quadratic relax"), name)
		runs := must(predict.Request{Input: filepath.Join(stylesFolder, name+".lmp"), Ranks: 2}.Run(t.Context()))
		assumed := strings.Join(runs[0].Assumed, "\n")
		if strings.Contains(assumed, "cannot run") != standsIn || (runs[0].FOM > 0) == (name == "pair_snap_quadratic") {
			t.Errorf("%s runs at %g, given that %s", name, runs[0].FOM, assumed)
		}
	}
}

func TestStandInsCopyWhatAdviceSays(t *testing.T) {
	t.Parallel()
	for _, lines := range []string{
		"fix 1 all nve; fix 2 all spring tether 1 0 0 0 1", "fix 1 all nve; fix 2 all temp/csld 1 1 1 5",
		"fix 1 all nvt temp 1 1 1; fix 2 all ave/atom 5 1 5 vx", "fix 1 all rigid single",
		"fix 1 all nve; fix 2 all temp/csld 1 1 1 5; thermo 1", "fix 1 all nve; run 41 every 5 NULL",
		"fix 1 all nve; pair_style born 2.5", "fix 1 all nve; fix 2 all gravity 1 vector 0 0 1; thermo 2",
	} {
		f := newFolder(t)
		f.adviseOn(strings.Split(lines, "; "))
		path := f.write("long.lmp", strings.Replace(f.read("in.lmp"), "run 41", "run 1000", 1))
		full := must(predict.Request{Input: path, Atoms: 1_000_000}.Run(t.Context()))[0]
		wantText(t, strings.Join(full.Assumed, "\n"), "cannot run the script")
		moved := float64(full.TotalFixBytes().Both()+full.TotalOutputBytes()) /
			float64(full.PerRank[0].Slots) / float64(full.Steps)
		within(t, lines, moved, predicted(must(advise.Script(path, advise.Options{}))), 0.03)
	}
}

func TestPredictionRanksTheRemedies(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	args := of("thermostat --ranks 8 --atoms 4000000 --gpu-aware off")
	full := f.predict(args...)[0]
	gain := remedy(t, full, "replace fix push aveforce").Gain
	if gain < 2 || gain < remedy(t, full, "less often").Gain {
		t.Errorf("replacing the line gains %g", gain)
	}
	aware := f.predict(append(args, "--gpu-aware", "on")...)[0]
	within(t, "the speed with a GPU-aware MPI", remedy(t, full, "GPU-aware").FOM, aware.FOM, 0)
	within(t, "the ghosts and migrants that it stages",
		float64(aware.LinkBytes["halo_down"]+aware.LinkBytes["halo_up"]), 0, 0)
	within(t, "the speed with less output", remedy(t, full, "less often").FOM,
		f.predict(append(args, "--set", "thermo.every=600")...)[0].FOM, 0)
}

func TestPredictionScales(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	strong := f.predict(of("lj --atoms 8192000 --sweep ranks=1,8,512 --csv p.csv")...)
	table := must(csv.NewReader(strings.NewReader(f.read("p.csv"))).ReadAll())
	if len(strong) != 12 || len(table) != 13 || !slices.Contains(table[12], "virtual") {
		t.Fatalf("%d summaries, and the table %v", len(strong), table)
	}
	within(t, "strong scaling", strong[8].Comparison.Efficiency, strong[8].FOM/strong[0].FOM/512, 1e-12)

	weak := f.predict(of("lj --atoms 1000000 --weak --sweep ranks=2,16384")...)[4]
	owned := 0
	for _, rank := range weak.PerRank {
		owned += rank.Atoms
	}
	if weak.Atoms != 8_192_000_000 || owned != 8_192_000_000 ||
		weak.Comparison.Efficiency < 0.5 || weak.Comparison.Efficiency > 1 {
		t.Errorf("%d atoms, %d on the ranks, and an efficiency of %g", weak.Atoms, owned, weak.Comparison.Efficiency)
	}
	// The ranks' times add up to more nanoseconds than an integer holds.
	largest := f.predict(of("dumps --atoms 1000000000000 --ranks 1024")...)[0]
	within(t, "the mean rank's time", largest.Seconds.Wall, largest.PerRank[1].Seconds.Wall, 0.01)
	f.write("slow.toml", "based_on = 'h100'\nhost.format_ns = 1e6\n")
	f.try(binary(), "predict", "dumps", "--atoms", "1000000000000", "--ranks", "1024", "--machine", "slow.toml").
		fails(t, 1, "over 30 years")
	// Only the fourth node is slow.
	wantText(t, f.exec(binary(), "predict", "grace", "--weak", "--sweep", "ranks=1,2,4,8").stdout,
		"sync dominates from 4 ranks")
}

func TestPredictionFitsALog(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("log", "Loop time of 40 on 4 procs for 1000 steps with 600000 atoms\nNeighbor list builds = 40\n")
	f.write("in.lmp", strings.Replace(read(filepath.Join(root, "examples", "water.lmp")), "500000", "1000", 1))
	full := f.predict("in.lmp", "--log", "log")[0]
	within(t, "the loop time", full.Seconds.Wall, 40, 1e-3)
	if full.Ranks != 4 || full.Atoms != 600000 || full.Rebuilds != 41 {
		t.Errorf("%d ranks, %d atoms and %d list builds", full.Ranks, full.Atoms, full.Rebuilds)
	}
	more := f.predict("in.lmp", "--log", "log", "--ranks", "8")[0]
	if more.Seconds.Wall > 30 || more.Seconds.Wall < 20 {
		t.Errorf("twice the ranks take %g s", more.Seconds.Wall)
	}
}

func TestMachineWithTwiceTheCostsHasHalfTheSpeed(t *testing.T) {
	t.Parallel()
	for _, name := range config.MachineNames() {
		m := config.LoadMachine(name)
		halved := newFolder(t).write("half.toml", fmt.Sprintf(
			"based_on = %q\npair.lj.fixed_us = %g\npair.lj.atom_ns = %g\nlink.latency_us = %g\n"+
				"[device]\nlaunch_us = %g\nlist_ns = %g\ngb_per_s = %g\n",
			name, 2*m.Pair.LJ.FixedUS, 2*m.Pair.LJ.AtomNS, 2*m.Link.LatencyUS,
			2*m.Device.LaunchUS, 2*m.Device.ListNS, m.Device.Bandwidth/2))
		for _, atoms := range []int64{4000, 16_000_000} { // fixed costs rule the first, and the atoms' the second
			speed := func(machine string) float64 {
				return must(predict.Request{
					Input: "lj", Machine: machine, Atoms: atoms, Set: []string{"thermo.every=0"},
				}.Run(t.Context()))[2].FOM
			}
			within(t, fmt.Sprint(name, "'s share with ", atoms, " atoms"), speed(halved)/speed(name), 0.5, 0.005)
		}
	}
}

// A busy host can give the probes any time at all, so how close the times come is for the benchmark.
func TestLauncherSavesAMachineThatPredictTakes(t *testing.T) {
	if tagged("cuda") {
		t.Skip("the stand-in driver is too slow for the probes")
	}
	if sideBySide {
		t.Skip("it needs both CPUs for 10 seconds: CI runs it over MPI")
	}
	f := newFolder(t)
	f.exec(onRanks(2, "doctor", "--save-machine", "here.toml")...)
	wantText(t, f.read("here.toml"), `kind = "cpu"`, "gpus_per_node = 2", "node_gb_per_s = ", "# fitted")
	runs := f.predict("stall", "--machine", "here.toml")
	full, reduce := runs[0], runs[2]
	if full.Machine != "here.toml" || full.FOM <= 0 || full.TotalOutputBytes() <= reduce.TotalOutputBytes() {
		t.Errorf("on %s, full runs at %g and copies %d bytes, and reduce copies %d",
			full.Machine, full.FOM, full.TotalOutputBytes(), reduce.TotalOutputBytes())
	}
}

func TestPredictionForACPUHasTheInputsSlowLink(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("cpu.toml", "based_on = 'h100'\ngpus_per_node = 2\n"+
		"pair.lj.atom_ns = 150\n[device]\nkind = 'cpu'\nlaunch_us = 0\nlist_ns = 900\n")
	runs := f.predict("stall", "--machine", "cpu.toml")
	if full, reduce := runs[0], runs[2]; full.SlowestCopier().Rank != 1 || full.FOM >= reduce.FOM {
		t.Errorf("rank %d copies longest, full runs at %g and reduce at %g",
			full.SlowestCopier().Rank, full.FOM, reduce.FOM)
	}
}
