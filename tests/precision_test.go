package tests

import (
	"slices"
	"strings"
	"testing"
)

// Each value that is read after a run is printed beside the same value from a fresh run 0, which is in double.
func TestDeviceLeavesResultsInDouble(t *testing.T) {
	t.Parallel()
	const say = `print "@ $(pe:%.15g) $(press:%.15g) $(pxy:%.15g) $(fmax:%.15g) $(c_sum:%.15g)"`
	const setUp = "compute e all pe/atom\ncompute sum all reduce max c_e\nfix 1 all nve\n" +
		"thermo_style custom step pe press pxy fmax c_sum"
	runs := map[string]string{
		"run":    "run 13",
		"halt":   "variable s equal step\nfix h all halt 1 v_s > 6 error continue\nrun 13\nunfix h",
		"pre-no": "run 6\nrun 7 pre no",
		"morse":  "pair_style morse 2.2\npair_coeff * * 1 3 1.2\nrun 13",
	}
	matrix(t, func(f folder, v []string) {
		script := f.mixture(setUp, runs[v[0]], say, "run 0", say)
		values := func(flags ...string) []string {
			words := slices.Concat([]string{"run", script, "--sync", v[2]}, strings.Split(v[3], "+"), flags)
			return strings.Split(printed(f.exec(onRanks(atoi(v[1]), words...)...).stdout), "\n")
		}
		auto := values()
		agreeInWords(f, auto[0], auto[1], 1e-12)
		if double := values("--precision", "double"); double[0] == auto[0] {
			f.Error("the steps were in double precision too")
		}
	}, of("run halt pre-no morse"), of("1 3"), of("full async"), of("--audit --overlap"))
}

func TestDeviceTakesThePrecisionThatIsAskedFor(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	static := f.mixture("displace_atoms all random 0.1 0.1 0.1 7", "run 0", "run 3")
	auto, double, single := f.run(1, static), f.run(1, static, "--precision", "double"),
		f.run(1, static, "--precision", "mixed")
	agree(t, auto.Thermo, double.Thermo, tolerance{})
	if auto.Precision != "double" || single.Thermo[0]["epair"] == double.Thermo[0]["epair"] {
		t.Errorf("with no integrator the default is %s, and mixed gives %v", auto.Precision, single.Thermo[0])
	}
	moving := f.mixture("fix 1 all nve", "run 20")
	auto = f.run(1, moving)
	agree(t, auto.Thermo, f.run(1, moving, "--precision", "mixed").Thermo, tolerance{})
	if auto.Precision != "mixed" {
		t.Errorf("dynamics are in %s", auto.Precision)
	}
}

// In float32 the difference of two such energies would depend on the size of the box.
func TestVacancyDoesNotDependOnTheBox(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	script := f.write("in", `units metal
lattice fcc 5.26
region box block 0 $n 0 $n 0 $n
create_box 1 box
create_atoms 1 box
mass 1 40
pair_style lj/cut 8.5
pair_coeff 1 1 0.0104 3.4
run 0
variable bulk equal $(pe*(atoms-1)/atoms:%.17g)
group one id 1
delete_atoms group one
run 0
print "@ $(pe-v_bulk:%.15g)"
`)
	vacancy := func(cells string) string { return printed(f.exec(binary(), "run", script, "--var", "n="+cells).stdout) }
	agreeInWords(t, vacancy("13"), vacancy("4"), 1e-9)
}
