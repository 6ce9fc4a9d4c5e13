package tests

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/doctor"
)

// body writes a script whose atoms fill a small part of their box, and drift.
func (f folder) body(shape, boundary, balancing string) string {
	region := map[string]string{"drop": "sphere 5.5 6 5 4.5", "slab": "block INF INF INF INF 1 3.9"}[shape]
	return f.write("in.lmp", fmt.Sprintf(`boundary p p %s
lattice fcc 0.8 origin 0.1 0.2 0.15
region box block 0 15 0 12 0 24
create_box 1 box
region body %s
create_atoms 1 region body
mass 1 1
pair_style lj/cut 2.2
pair_coeff 1 1 1 1
velocity all create 1.2 4711
velocity all set -3 1 0.5 sum yes units box
fix 1 all nve
thermo_style custom step atoms temp pe press
run 30
%s
run 60
`, boundary, region, balancing))
}

func TestRanksShareADropOrASlabEvenly(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		grid := set("processors.grid=[" + strings.ReplaceAll(v[1], "x", ",") + "]")
		// It last acts ten steps before the end.
		script := f.body(v[0], v[2], "fix b all balance 20 1.02 shift xyz 10 1.02")
		want := f.run(1, script, "--precision", "double").Thermo
		s := f.run(8, append(grid, script, "--precision", "double")...)
		_, factor := s.Imbalance()
		f.Logf("the fullest rank has %.3f times the mean", factor)
		if factor > 1.15 {
			f.Fail()
		}
		agree(f, s.Thermo, want, doubleLJ)
	}, of("drop slab"), of("2x2x2 1x1x8 4x1x2"), of("p s"))
}

func TestDeviceBalancingHasTheSameBitsUnderEveryStrategy(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	script := f.body("drop", "p", "fix b all balance 0 1.02 shift zx 5 1.1\nthermo_style custom step f_b f_b[*]")
	var first string
	for k, strategy := range gpu.Strategies() {
		s := inProcess(t, comm.Goroutines(4), job.Options{
			Strategy: strategy, Fingerprint: true, Audit: k == 3, Threads: 1,
		}, script, "processors.grid=[2,1,2]")
		last, state := s.Thermo[len(s.Thermo)-1], fmt.Sprint(s.Thermo[2:])
		for _, rank := range s.PerRank {
			state += fmt.Sprint(" ", rank.Fingerprint)
		}
		if k == 0 {
			first = state
		}
		start := s.Thermo[2]
		if state != first || start["f_b[3]"] < 2 || start["f_b[2]"] != 2 || !(last["f_b"] >= 1 && last["f_b"] < 1.15) {
			t.Errorf("%s ends in %s, and full in %s", strategy.Name, state, first)
		}
	}
}

func TestRanksAreToldOfAnUnevenLoad(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	script := f.body("drop", "p", "")
	examine := func(flags ...string) (compared string, report doctor.Report) {
		f.exec(onRanks(2, append([]string{"doctor", script, "--json", "doctor.json"}, flags...)...)...)
		return f.exec(onRanks(2, append([]string{"compare", script, "--repeats", "1"}, flags...)...)...).stdout,
			decode[doctor.Report](f, "doctor.json")
	}
	compared, report := examine()
	wantText(t, compared, "The load is uneven: rank 0 has 2.00 times the mean", "processors.balance=xyz")
	wantText(t, fmt.Sprint(report.Findings), "imbalance rank 0 starts with 2.00 times")
	if report.Load.Atoms[1] != 0 {
		t.Errorf("the load is %v", report.Load)
	}
	// The remedy balances before each run, and the drop then drifts.
	compared, report = examine("--set", "processors.balance=xyz", "--set", "run.steps=5")
	if strings.Contains(compared+fmt.Sprint(report.Findings), "mean number") || report.Load.Imbalance > 1.15 {
		t.Errorf("the load is %v, with %v\n%s", report.Load, report.Findings, compared)
	}
}

func TestRanksTakeTheCutsThatTheyAreGiven(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	script := read(filepath.Join(stylesFolder, "mixture.inc")) + "balance 0 z 0.29 0.41 x uniform\nrun 0\n"
	s := f.run(3, f.write("in.lmp", script), "--set", "processors.grid=[1,1,3]")
	// The ten planes lie at 0.05, 0.15 and so on.
	if got := fmt.Sprint(s.PerRank[0].Atoms, s.PerRank[1].Atoms, s.PerRank[2].Atoms); got != "96 32 192" {
		t.Errorf("the ranks have %s atoms", got)
	}
	for line, want := range map[string]string{
		"balance 1.1 rcb":                                "\"rcb\" is not supported",
		"balance 1.1":                                    "expected either shift",
		"balance 1.1 shift xx 5 1.1":                     "the axes must be some of x, y and z",
		"balance 1.1 z 0.5":                              "2 fractions between this axis's 3 ranks",
		"balance 1.1 z 0.5 0.4":                          "the fractions must rise",
		"fix b all balance 5 1 shift x 5 1 weight neigh": "\"weight\" is not supported",
	} {
		f.try(onRanks(3, "run", f.mixture(line), "--set", "processors.grid=[1,1,3]")...).fails(t,
			2, "in.lmp:17: ", want)
	}
}
