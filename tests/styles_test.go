package tests

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"gonum.org/v1/gonum/stat"

	"github.com/mdsync/mdsync/internal/style"
)

var stylesFolder = filepath.Join(root, "tests", "styles")

// styleScripts lists those of styles/ that use EAM, and so Debian's potentials, or those that do not.
func styleScripts(eam bool) (names []string) {
	for _, path := range must(filepath.Glob(filepath.Join(stylesFolder, "*.lmp"))) {
		name := strings.TrimSuffix(filepath.Base(path), ".lmp")
		if strings.HasPrefix(name, "eam") == eam && name != "statistics" {
			names = append(names, name)
		}
	}
	return names
}

// agreeInWords requires the same words, and numbers within a tolerance.
func agreeInWords(t testing.TB, got, want string, within float64) {
	t.Helper()
	ours, theirs := of(got), of(want)
	same := slices.EqualFunc(ours, theirs, func(a, b string) bool {
		x, notOurs := strconv.ParseFloat(a, 64)
		y, notTheirs := strconv.ParseFloat(b, 64)
		return a == b || notOurs == nil && notTheirs == nil && math.Abs(x-y) <= within*max(1, math.Abs(y))
	})
	if !same {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// recorded returns LAMMPS's log of a script, and then its files.
func recorded(t testing.TB, name string) []txtar.File {
	archive := must(txtar.ParseFile(filepath.Join(stylesFolder, "recorded", name+".txtar")))
	wantText(t, string(archive.Comment), "22 Jul 2025")
	return archive.Files
}

// mixture writes a script that starts with the 320 atoms of styles/.
func (f folder) mixture(commands ...string) string {
	return f.write("in.lmp", read(filepath.Join(stylesFolder, "mixture.inc"))+strings.Join(commands, "\n")+"\n")
}

// matchRecorded runs a script of styles/, and holds all that it prints and writes to what LAMMPS did.
func (f folder) matchRecorded(name string, ranks int, within tolerance, flags ...string) {
	f.Helper()
	log := f.exec(onRanks(ranks, slices.Concat([]string{
		"run", filepath.Join(stylesFolder, name+".lmp"), "--precision", "double",
	}, flags)...)...).stdout
	remarks := regexp.MustCompile(`(?m)^(says|Fix halt).*\n`)
	for _, file := range recorded(f, name) {
		want := string(file.Data)
		switch {
		case file.Name == "log":
			rows := thermoRows(remarks.ReplaceAllString(log, ""))
			wantRows := thermoRows(remarks.ReplaceAllString(want, ""))
			agree(f, rows, wantRows, within)
			if !slices.EqualFunc(rows, wantRows, func(a, b row) bool { return len(a) == len(b) }) {
				f.Error("there are more columns than LAMMPS's")
			}
			agreeInWords(f, strings.Join(remarks.FindAllString(log, -1), ""),
				strings.Join(remarks.FindAllString(want, -1), ""), within.value)
		case strings.HasSuffix(file.Name, ".dump"):
			agree(f, dumpRows(f.read(file.Name)), dumpRows(want), within)
		case strings.HasSuffix(file.Name, ".exact"):
			if diff := cmp.Diff(want, f.read(file.Name)); diff != "" {
				f.Errorf("%s:\n%s", file.Name, diff)
			}
		default:
			agreeInWords(f, f.read(file.Name), want, within.value)
		}
	}
}

func TestDeviceStylesMatchLAMMPSOnRanks(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) { f.matchRecorded(v[0], atoi(v[1]), doubleLJ) },
		styleScripts(false), of("1 4"))
}

func TestEveryStyleIsComparedWithLAMMPS(t *testing.T) {
	t.Parallel()
	var scripts string
	for _, name := range styleScripts(false) {
		scripts += read(filepath.Join(stylesFolder, name+".lmp"))
	}
	for _, kind := range []style.Kind{style.FixKind, style.ComputeKind} {
		for _, name := range kind.Styles() {
			if name != "langevin" &&
				!regexp.MustCompile(fmt.Sprintf(`(?m)^%s \w+ \w+ %s\s`, kind, name)).MatchString(scripts) {
				t.Errorf("no script in styles/ has %s %s", kind, name)
			}
		}
	}
}

func TestTOMLHasTheSameStyles(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	script := f.mixture("pair_modify tail yes", "compute flat all temp/partial 1 1 0",
		"compute s all stress/atom NULL", "compute m low msd",
		"fix 1 all nve", "fix 2 heavy temp/berendsen 1 1 0.1",
		"fix_modify 2 temp flat", "fix push all addforce v_push 0 0.5 region low",
		`fix 4 all print 5 "at $(step:%.0f) ${push}" file a.txt screen no`, "variable push equal time*2",
		"thermo_style custom step temp pe f_2 f_push[*] c_m[4] v_push",
		"thermo_modify temp flat", "dump d all custom 10 a.dump id c_s[1*2]", "run 10")
	f.write("in.toml", `
lattice = { style = "fcc", scale = 0.8, cells = [4, 4, 5], origin = [-1, 0, 0.25], types = [1, 2, 1, 1] }
type = [{ mass = 1 }, { mass = 2.5 }]
velocity = { temperature = 1.5, seed = 4711, loop = "all" }
pair = { cutoff = 2.2, tail = true, coeff = [
  { types = [1, 1], epsilon = 1, sigma = 1 },
  { types = [2, 2], epsilon = 0.8, sigma = 1.05 },
] }
group = [{ name = "low", block = { lo = [-9, -9, -9], hi = [9, 9, 2.1] } }, { name = "heavy", types = [2] }]
variable = { push = "time*2" }
compute = [
  { id = "flat", style = "temp/partial", args = [1, 1, 0] },
  { id = "s", style = "stress/atom", args = "NULL" },
  { id = "m", style = "msd", group = "low" },
]
fix = [
  { id = "2", style = "temp/berendsen", group = "heavy", args = "1 1 0.1", temp = "flat" },
  { id = "push", style = "addforce", args = ["v_push", 0, 0.5, "region", "low"] },
  { id = "4", style = "print", args = '5 "at $(step:%.0f) ${push}" file a.txt screen no' },
]
run = { steps = 10 }
thermo = { every = 10, temp = "flat", columns = ["step", "temp", "pe", "f_2", "f_push[*]", "c_m[4]", "v_push"] }
dump = [{ file = "a.dump", every = 10, columns = ["id", "c_s[1*2]"] }]
`)
	results := func(input string) (string, string) {
		s := f.run(2, input)
		return fmt.Sprint(s.Thermo) + f.read("a.txt") + f.read("a.dump"), s.Input.Resolved
	}
	want, _ := results(script)
	got, resolved := results("in.toml")
	again, _ := results(f.write("again.toml", resolved))
	wantText(t, want, "f_push[3]:", "at 10 0.1\n", "ATOMS id c_s[1] c_s[2]\n")
	if got != want || again != want {
		t.Errorf("from TOML:\n%.600s\nresolved:\n%.600s\nfrom the script:\n%.600s", got, again, want)
	}
}

// LAMMPS 22 Jul 2025 gives 1e20 for this mode, whatever the values.
func TestReduceFindsTheSmallestMagnitude(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := f.run(2, f.mixture("compute r all reduce minabs vx", "thermo_style custom step c_r",
		"dump d all custom 1 a.dump vx", "dump_modify d format float %.17g", "run 0"))
	want := math.Inf(1)
	for _, atom := range dumpRows(f.read("a.dump")) {
		want = min(want, math.Abs(atom["vx"]))
	}
	agree(t, s.Thermo, []row{{"c_r": want}}, tolerance{})
}

func TestNewAtomsStartTheirOwnDisplacements(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := f.run(2, f.mixture("compute m all msd", "fix 1 all nve", "thermo_style custom step atoms c_m[4]", "run 10",
		"lattice sc 0.2 origin 0.5 0.5 0.5", "create_atoms 1 box", "run 0"))
	before, after := s.Thermo[1], s.Thermo[2]
	agree(t, []row{after}, []row{{"atoms": 400, "c_m[4]": before["c_m[4]"] * 320 / 400}}, tolerance{value: 1e-14})
}

// LAMMPS's own draws in a run depend on its ranks and on its output, so ours are held to their distributions.
func TestDeviceDrawsInARunHaveTheirDistributions(t *testing.T) {
	t.Parallel()
	const bound = 4 // standard errors
	script := []string{
		"variable u atom random(1,3,5)", "variable g atom normal(1,2,5)", "variable a equal random(1,3,5)",
		"variable b equal normal(1,2,5)", "pair_style zero 1", "pair_coeff * *", "fix 1 all setforce v_u v_u v_g",
		"thermo 1", "thermo_style custom v_a v_b", "run 320", "write_dump all custom a.dump fx fy fz",
	}
	if tagged("standin") {
		script[len(script)-2] = "run 40"
	}
	f := newFolder(t)
	rows := append(f.run(1, f.mixture(script...)).Thermo, dumpRows(f.read("a.dump"))...)
	again := append(f.run(3, f.mixture(script...), "--sync", "full").Thermo, dumpRows(f.read("a.dump"))...)
	agree(t, again, rows, tolerance{})
	draws := map[string][]float64{}
	for _, r := range rows {
		for name, value := range r {
			draws[name] = append(draws[name], value)
		}
	}
	uniform, normal := [3]float64{2, 1.0 / 3, 0.8}, [3]float64{1, 4, 2} // the mean, the variance, and its own spread
	wanted := map[string][3]float64{"fx": uniform, "fy": uniform, "v_a": uniform, "fz": normal, "v_b": normal}
	for name, want := range wanted {
		mean, variance := stat.MeanVariance(draws[name], nil)
		n := float64(len(draws[name]))
		if !(math.Abs(mean-want[0]) < bound*math.Sqrt(want[1]/n) &&
			math.Abs(variance/want[1]-1) < bound*math.Sqrt(want[2]/n)) {
			t.Errorf("%v draws of %s have the mean %v and the variance %v", n, name, mean, variance)
		}
	}
	if r := stat.Correlation(draws["fx"], draws["fy"], nil); !(math.Abs(r) < bound/math.Sqrt(320)) {
		t.Errorf("two uses of one variable have the correlation %v", r)
	}
}

func TestWriteDumpFindsComputesAfterTheAtomsAreWrapped(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.run(3, f.mixture("compute e all pe/atom", "compute c all centro/atom fcc", "fix 1 all nve",
		"dump d all custom 20 a.dump id c_e c_c", "run 20", "write_data a.data",
		"write_dump all custom b.dump id c_e c_c"))
	agree(t, dumpRows(f.read("b.dump")), dumpRows(f.read("a.dump"))[320:], tolerance{})
}
