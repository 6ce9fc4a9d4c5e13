package tests

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/job"
)

// The commands that a mix draws from. Together they use every style, and most feed a sum back.
var (
	integrators = []string{
		"fix i all nve", "fix i all nvt temp 1 2 0.2", "fix i all npt temp 1 1 0.2 iso 1 1 2",
		"fix i all nph aniso 1 1 2",
		"fix i low nve/limit 0.01\nfix j high nvt temp 1 1 0.2\nfix_modify j temp moving",
		"fix i all nve\nfix j all press/berendsen x 1 1 5 y 0 0 5\nfix k all deform 3 z erate 0.1",
		"fix i low nve\nfix j high move variable v_sway NULL NULL NULL v_push NULL",
	}
	companions = []string{
		"fix a all langevin 1 2 0.5 7 zero yes tally yes",
		"fix b heavy temp/berendsen 1 1 0.1\nfix_modify b temp flat", "fix c low temp/rescale 3 2 2 0 0.5",
		"fix d low setforce NULL NULL v_push", "fix e heavy addforce v_push 0 0 every 2",
		"fix f heavy aveforce 0.1 NULL NULL region low", "fix g high viscous 0.3",
		"fix h all momentum 4 linear 1 1 1 angular rescale", "fix l all print 5 '${push}' screen no",
		"fix m all ave/time 1 2 3 c_spread[4] c_stress[1] c_energy\n" +
			"variable mean equal f_m[1]+f_m[2]/1e4\nfix n low addforce 0 v_mean 0",
		"fix o all halt 2 v_push > 1e9", "fix p high temp/csvr 1 2 0.1 3",
		"fix q all temp/berendsen 1 1 0.2\nfix_modify q temp inside",
		"fix r all ave/chunk 1 2 3 layers vz temp c_d[4]\nvariable flow equal f_r[2][3]+f_r[1][4]/100+f_r[3][5]\n" +
			"fix s high addforce 0 0 v_flow",
		"fix t heavy addforce v_noise v_noise v_shake",
	}
	computes = `compute moving all temp/com
compute flat all temp/partial 1 0 1
compute spread all msd com yes
compute memory low vacf
compute centre heavy com
compute inside all temp/region low
compute layers all chunk/atom bin/1d z lower 0.25 units reduced ids nfreq
variable sway atom swiggle(0,0.01,0.1)*type
variable noise atom normal(0,0.1,5)
variable shake equal random(-0.1,0.1,5)
compute motion all ke
compute energy all pe
compute s all stress/atom moving
compute d all displace/atom
compute stress low reduce sum c_s[1] c_d[4] vx
variable push equal 0.01*(temp+press+c_spread[4]+c_memory[4]+c_centre[1]+c_motion/100+c_stress[1]/100)`
)

// mix draws a script with two runs. The first of each integrator has every companion.
func mix(f folder, seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	chosen := slices.DeleteFunc(slices.Clone(companions), func(string) bool {
		return seed >= len(integrators) && random.IntN(2) == 0
	})
	chosen = append(chosen, integrators[seed%len(integrators)])
	random.Shuffle(len(chosen), func(a, b int) { chosen[a], chosen[b] = chosen[b], chosen[a] })
	return f.mixture("timestep 0.002", "neighbor 0.05 bin", computes, strings.Join(chosen, "\n"), "run 12", "run 5")
}

func TestDeviceStrategiesGiveOneTrajectoryForAnyMix(t *testing.T) {
	t.Parallel()
	mixes := 2 * len(integrators)
	if full && !tagged("standin") {
		mixes *= 3
	} else if !full && tagged("standin") {
		mixes /= 2
	}
	for seed := range mixes {
		f := newFolder(t)
		script, first := mix(f, seed), ""
		outputs := [][]string{
			{"thermo.every=0"},
			{"thermo.every=1", `thermo.columns=["step","pxx","c_stress[*]","c_moving","econserve"]`},
			{
				"thermo.every=2",
				fmt.Sprintf(`dump=[{file=%q,every=3,columns=["x","fx","pe","c_s[4]"]}]`, f.file("a.dump")),
			},
			{"thermo.every=5", `thermo.columns=["v_push"]`, "link.host_memory=pageable"},
		}
		for k, strategy := range gpu.Strategies() {
			options := job.Options{
				Strategy: strategy, Audit: true, Fingerprint: true, Threads: 1 + k%2,
				Precision: of("mixed double")[seed/2%2],
			}
			s := inProcess(t, comm.Goroutines(1+2*(seed%2)), options, script, outputs[(k+seed)%len(outputs)]...)
			state := ""
			for _, rank := range s.PerRank {
				state += fmt.Sprint(" ", rank.Fingerprint)
			}
			if k == 0 {
				first = state
			}
			if state != first || s.Steps != 17 || s.Rebuilds < 3 {
				t.Errorf("mix %d: %s ends in%s after %d steps and %d list builds, and full in%s",
					seed, strategy.Name, state, s.Steps, s.Rebuilds, first)
			}
		}
	}
}

func TestDeviceStrategiesRelaxOneBoxAndAverageAlike(t *testing.T) {
	t.Parallel()
	var first string
	for k, strategy := range gpu.Strategies() {
		f := newFolder(t)
		script := f.mixture(shaken, "fix 1 all box/relax x 1 y 2 z 3 vmax 0.01 nreset 2", "minimize 0 0 4 100",
			"unfix 1", "compute c all chunk/atom bin/2d x lower 1 z lower 0.5",
			"compute s all stress/atom NULL", "fix 2 all nve",
			`fix 3 all ave/chunk 1 2 2 c vx temp c_s[1] format " %.17g" file `+f.file("a.txt"), "run 4")
		s := inProcess(t, comm.Goroutines(2),
			job.Options{Strategy: strategy, Audit: true, Fingerprint: true, Threads: 1 + k%2}, script)
		state := fmt.Sprint(s.PerRank[0].Fingerprint, s.PerRank[1].Fingerprint, f.read("a.txt"))
		first = cmp.Or(first, state)
		if state != first || strings.Count(state, "\n") < 80 {
			t.Errorf("%s ends in %.300s\nand full in %.300s", strategy.Name, state, first)
		}
	}
}

func TestDeviceStylesBearEmptyRanks(t *testing.T) {
	t.Parallel()
	for _, seed := range []int{2, 4} {
		f := newFolder(t)
		slab := strings.NewReplacer("0.25 5.25\n", "0.25 20.25\nregion slab block INF INF INF INF 0.25 4.9\n",
			"create_atoms 1 box", "create_atoms 1 region slab")
		script := f.write("slab.lmp", "processors 1 1 *\n"+slab.Replace(read(mix(f, seed)))+
			"compute top all reduce max z\nthermo_style custom step c_top v_push econserve\nrun 1\n")
		many := f.run(4, script, "--precision", "double", "--sync", of("selective async")[seed/4])
		agree(t, many.Thermo, f.run(1, script, "--precision", "double").Thermo, tolerance{1e-10, 1e-10})
		if many.PerRank[2].Atoms != 0 {
			t.Errorf("rank 2 has %d atoms", many.PerRank[2].Atoms)
		}
	}
}

// fixCopies lists the per-atom fields that fixes and computes moved on rank 0, between a run's first and last step.
func fixCopies(s *summary.Summary) []profile.Transfer {
	return slices.DeleteFunc(slices.Clone(s.PerRank[0].Transfers), func(t profile.Transfer) bool {
		return t.Purpose != profile.ForFix || t.What == "sums" || t.Step == 0 || t.Step == s.Steps
	})
}

func TestFullCopiesWhatLAMMPSDoes(t *testing.T) {
	t.Parallel()
	rows := strings.Split(strings.TrimSpace(read(filepath.Join(copiesFolder, "recorded.tsv"))), "\n")
	for _, line := range rows {
		cells := strings.Split(line, "\t")
		program := must(job.Load(filepath.Join(copiesFolder, "case.lmp"), nil, []string{
			"cells=4", "integrator=" + cells[0], "line=" + cells[1],
		}))
		s := must(job.Run(context.Background(), comm.Goroutines(1), program, job.Options{
			Device: "cpu", Strategy: gpu.Strategies()[0], Detail: true,
		}))
		moved := map[string]float64{}
		for _, copied := range fixCopies(s) {
			moved[copied.Way()] += float64(copied.Bytes) / float64(s.PerRank[0].Slots) / float64(s.Steps-1)
		}
		t.Logf("%s; %s: down %.2f (%s), up %.2f (%s)",
			cells[0], cells[1], moved["down"], cells[2], moved["up"], cells[3])
		for k, way := range of("down up") {
			want := must(strconv.ParseFloat(cells[2+k], 64))
			if strings.Contains(line, "press/berendsen") {
				want -= 48 // LAMMPS also scales x on the device, twice
			}
			if math.Abs(moved[way]-want) > 0.15*want &&
				(!strings.HasPrefix(cells[1], "compute") || math.Abs(moved[way]-want) > 1) {
				t.Errorf("%s: %.2f bytes a slot and step go %s, and in LAMMPS %.2f", cells[1], moved[way], way, want)
			}
		}
	}
	if len(rows) < 20 {
		t.Errorf("only %d rows", len(rows))
	}
}

func TestDeviceSelectiveMovesWhatAFixDeclares(t *testing.T) {
	t.Parallel()
	script := newFolder(t).mixture("neigh_modify every 5 check no",
		"fix 1 all nve", "fix 2 all addforce 1 0 0", "run 9")
	s := inProcess(t, comm.Goroutines(1), job.Options{Strategy: gpu.Strategies()[1], Detail: true}, script)
	moved := map[string]int64{}
	for _, copied := range fixCopies(s) {
		moved[copied.Way()+" "+copied.What] += copied.Bytes / s.Atoms
		wantText(t, copied.Asker, "fix 2 addforce ("+script+":19)")
	}
	// Image flags change only in the one list build.
	got := fmt.Sprint(moved)
	want := fmt.Sprint(map[string]int{"down x": 8 * 24, "down f": 8 * 24, "up f": 8 * 24, "down image": 12})
	if got != want {
		t.Errorf("moved %s, want %s", got, want)
	}
}

func TestDeviceAsyncMovesOnlySums(t *testing.T) {
	t.Parallel()
	for seed := range integrators {
		s, sums := inProcess(t, comm.Goroutines(1), job.Options{Detail: true}, mix(newFolder(t), seed)), 0
		for _, copied := range s.PerRank[0].Transfers {
			if copied.What == "sums" && copied.Bytes <= 128 && !copied.Upload {
				sums++
			} else if copied.Purpose == profile.ForFix || copied.Purpose == profile.ForOutput {
				t.Fatalf("mix %d: %+v", seed, copied)
			}
		}
		if sums < 17 {
			t.Errorf("mix %d: only %d sums", seed, sums)
		}
	}
}

func TestAsyncWaitsOnlyForSumsThatFeedBack(t *testing.T) {
	t.Parallel()
	script := newFolder(t).mixture(strings.Replace(computes, "stress/atom moving", "stress/atom NULL",
		1), "fix 1 all nve", "fix 2 all addforce 1 0 0", "fix 3 all aveforce 0 NULL NULL", "timestep 0.001",
		"fix 4 all ave/time 1 2 2 c_spread[4] c_moving c_stress[2] c_energy f_2",
		"fix 5 all print 3 '${push} $(f_4[1])'", "thermo_style custom step v_push", "run 9")
	overlapped := 0
	for _, copied := range inProcess(t, comm.Goroutines(2), job.Options{Detail: true}, script).PerRank[0].Transfers {
		if copied.Overlapped {
			overlapped++
		} else if copied.Purpose == profile.ForFix && !strings.HasPrefix(copied.Asker, "fix 3 aveforce") {
			t.Fatalf("a step waited for %+v", copied)
		}
	}
	if overlapped < 50 {
		t.Errorf("only %d copies overlapped", overlapped)
	}
}

func TestDeviceKeepsTheAtomsBetweenRuns(t *testing.T) {
	t.Parallel()
	for between, uploads := range map[string]int64{
		"": 1, "print $(temp)\ntimestep 0.001\npair_coeff 1 1 1.1 1\nfix 2 all langevin 1 1 1 1": 1,
		"write_data a.data": 2, "velocity all scale 1": 2, "group more type 1": 2,
	} {
		f := newFolder(t)
		s := f.run(1, f.mixture("fix 1 all nve", "run 3", between, "run 3"))
		if s.LinkBytes["setup_up"] != uploads*320*72 || (s.LinkBytes["setup_down"] > 0) != (uploads > 1) {
			t.Errorf("with %q between: %v", between, s.LinkBytes)
		}
	}
}

func TestViewsShowWhichLineCopies(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	script := f.mixture("fix 1 all nve", "fix <b> low aveforce 0 NULL NULL", "timestep 0.001", "run 4")
	asker := "fix <b> aveforce (" + script + ":18)"
	wantText(t, f.exec(binary(), "explain", script, "--sync", "full").stdout,
		"steps 2-3: no output, and a step copies", "  down x v f ", "  up   type mask v f ", asker)
	wantText(t, f.exec(binary(), "run", script, "--sync", "selective").stdout,
		"Bytes copied for fixes and computes: ", " up  "+asker)
	table := f.exec(binary(), "compare", script, "--repeats", "1", "--html",
		"a.html", "--trace", "a.trace", "--csv", "a.csv", "--json", "a.json").stdout
	wantText(t, table, "fix down", "fix up", "Most was copied for "+asker)
	wantText(t, f.read("a.html"), "Bytes copied for fixes and computes",
		"f up for fix &lt;b&gt; aveforce", "x down for fix &lt;b&gt; aveforce")
	wantText(t, f.read("a.trace"), `"name":"f up"`, `"name":"x down"`, `"asker":"fix \u003cb\u003e aveforce (`)
	runs := decode[[]*summary.Summary](f, "a.json")
	for _, s := range runs {
		wantText(t, f.read("a.csv"),
			fmt.Sprintf(",%d,%d,%d,%d,,wall,,\n", s.FixBytes[asker].Down, s.FixBytes[asker].Up, s.Ranks, s.Atoms))
	}
	full, selective, async := runs[0].LinkBytes["fix_up"], runs[1].LinkBytes["fix_up"], runs[3].LinkBytes["fix_up"]
	if selective != 5*320*24 || full < 5*selective || async != 0 {
		t.Errorf("the uploads are %d, %d and %d bytes", full, selective, async)
	}
}
