package tests

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/tools/advise"
)

// tickets has small inputs on which advise and predict were once wrong.
func tickets(t *testing.T) folder { return copyOfTestdata(t, "tickets") }

func (f folder) advice(args string) advise.Advice {
	f.Helper()
	f.exec(slices.Concat([]string{binary(), "advise", "--json", "a.json", "--patch", "a.patch"}, of(args))...)
	return decode[advise.Advice](f, "a.json")
}

func TestTicketsGetLAMMPSsBytesAndStops(t *testing.T) {
	t.Parallel()
	f := tickets(t)
	for name, want := range map[string]float64{
		"reaxff-species": 217, "run-every": 1400, "dump-every-variable": 74, "pair-only": 48, "chunk-reduced": 260,
	} {
		within(t, name, predicted(new(f.advice(name+".lmp"))), want, 0.1)
	}
	f.write("gpu-aware.lmp", strings.Replace(f.read("cuda-aware.lmp"), "cuda/", "gpu/", 1))
	old, aware := predicted(new(f.advice("cuda-aware.lmp --ranks 2"))), predicted(new(f.advice("cuda-aware.lmp")))
	if old != predicted(new(f.advice("gpu-aware.lmp --ranks 2"))) || old <= aware {
		t.Errorf("cuda/aware off copies %g, and one rank %g", old, aware)
	}
	for name, line := range map[string]int{"atom-style-hybrid": 2, "labelmap": 18, "tersoff-newton": 7, "reax-c": 8} {
		if got := f.advice(name + ".lmp"); got.Verdict.Kind != "unknown" || len(got.Refused) != 1 ||
			got.Refused[0].Line != line {
			t.Errorf("%s: %+v", name, got.Refused)
		}
	}
	f.try(binary(), "advise", "missing-include.lmp", "--max-bytes", "10").
		fails(t, 1, "cannot tell how much is copied", "fixes.inc")
	verdict := f.advice("log-ignored/in.lmp --log log-ignored/log.lammps").Verdict
	wantText(t, verdict.Kind+verdict.Text, "communicationCommunication takes 90%", "15 atoms for each rank")
}

func TestTicketsGetOnlySafeEdits(t *testing.T) {
	t.Parallel()
	f := tickets(t)
	for name, want := range map[string]string{
		"green-kubo": "", "ave-time-stops": "", "noforce": "", "wall-lj126": "",
		"csvr": "+fix 2 all nvt temp 1 1 0.1\n", "freezes-variables": "+fix 2 all nvt temp ${t0} ${t0} $(100*dt)\n",
	} {
		runs := f.advice("rewrite-" + name + ".lmp").Runs
		if patch := f.read("a.patch"); !strings.Contains(patch, want) ||
			(runs[len(runs)-1].Causes[0].Rewrite+patch == "") != (want == "") {
			t.Errorf("%s: %+v\n%s", name, runs, patch)
		}
	}
}

func TestPredictionGivesNoSpeedWithoutGround(t *testing.T) {
	t.Parallel()
	f := tickets(t)
	f.write("qeq.lmp", "atom_style charge\npair_style reaxff NULL\nfix 1 all nve\nfix 2 all qeq/reaxff 1 0 10 "+
		"1e-6 reaxff\nrun 10\n")
	for _, name := range of("qeq.lmp predict-host-pair.lmp atom-count-molecule/in.lmp") {
		runs := f.predict(name, "--set", "run.steps=100", "--html", "p.html", "--csv", "p.csv", "--trace", "p.trace")
		if full := runs[0]; full.FOM != 0 || full.Seconds.Wall != 0 || !(full.Seconds.Sync > 0) ||
			full.Comparison.NoSpeed == "" {
			t.Errorf("%s: a speed of %g, and %+v", name, full.FOM, full.Seconds)
		}
		wantText(t, f.read("p.html"), "no speed is given")
	}
	if atoms := f.predict("atom-count-molecule/in.lmp")[0].Atoms; atoms != 1029 {
		t.Errorf("%d atoms", atoms)
	}
	speed := func(levels string) float64 {
		return f.predict("predict-twojmax/in.lmp", "--atoms", "1000000", "--var", "j="+levels)[0].FOM
	}
	within(t, "the cost of twojmax 14 over that of 8", speed("8")/speed("14"), 12.7, 0.05)
}

func TestPredictionLeavesAHostPairStyleThere(t *testing.T) {
	t.Parallel()
	f := tickets(t)
	f.write("log", "Loop time of 10 on 1 procs for 1000 steps with 32000 atoms\n")
	for _, remedy := range f.predict("predict-host-pair.lmp", "--log", "log")[0].Comparison.Remedies {
		if remedy.Gain > 1.05 || remedy.Gain < 1 {
			t.Errorf("%+v", remedy)
		}
	}
}

func TestPredictionAndAdviceGiveOneAnswer(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("in.lmp", strings.Replace(read(filepath.Join(root, "examples", "water.lmp")), "500000", "1000", 1))
	for _, flags := range []string{"--atoms 3000", "--atoms 3000000 --ranks 8",
		"--atoms 300000 --ranks 4 --gpu-aware off --machine a100"} {
		full := f.predict(of("in.lmp " + flags)...)[0]
		within(t, flags, full.Seconds.Sync/float64(full.TimedSteps),
			f.advice("in.lmp " + flags).Runs[0].Time.CopySeconds, 0.02)
	}
}

// The rates are Frontier's, as in published_test.go. The default machine is nothing like it.
func TestPredictionFitsTheScalingOfLogs(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	frontier := published[slices.IndexFunc(published, func(s series) bool { return s.name == "Frontier" })]
	atoms, args := scaledAtoms[frontier.machine], of("lj --set thermo.every=0")
	log := func(k int, rest string) string {
		return f.write(fmt.Sprint("log", k), fmt.Sprintf("Loop time of %g on %d procs for 1000 steps with %d atoms\n%s",
			1000/frontier.rates[k], 8*nodes[k], atoms, rest))
	}
	at := func(k int, logs ...string) (ratio float64, span [2]float64) {
		flags := append(slices.Clone(args), "--ranks", fmt.Sprint(8*nodes[k]))
		for _, log := range logs {
			flags = append(flags, "--log", log)
		}
		full, real := f.predict(flags...)[0], frontier.rates[k]*float64(atoms)/1e6
		if given := full.Comparison.FOMRange; given != nil {
			span = [2]float64{given[0] / real, given[1] / real}
		}
		t.Logf("%d node(s) from %d log(s): %+.0f%%, in the range %.2f", nodes[k], len(logs), 100*(full.FOM/real-1),
			span)
		return full.FOM / real, span
	}
	for k, tolerance := range map[int]float64{1: 0.1, 3: 0.1, 5: 0.25} {
		if ratio, span := at(k, log(0, ""), log(2, ""), log(4, "")); math.Abs(ratio-1) > tolerance || span[1] != 0 {
			t.Errorf("%d nodes are off by a factor of %g", nodes[k], ratio)
		}
	}
	bound, span := at(3, log(0, ""))
	if span[0] != 0 || span[1] != bound || bound < 1 {
		t.Errorf("one log with no breakdown gives %g in %v", bound, span)
	}
	// No breakdown was published. Half of the time is a made-up share.
	ratio, span := at(3, log(0, "Comm | 2.8 | 2.8 | 2.8 | 0 | 50\n"))
	if ratio >= bound || span[0] <= 0 || span[0] >= ratio || span[1] != bound {
		t.Errorf("with one, it gives %g in %v", ratio, span)
	}
}
