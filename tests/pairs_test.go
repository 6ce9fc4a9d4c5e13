package tests

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/md"
)

// pairCases suit two types in reduced units. A $ stands for the folder of made-up potentials.
var pairCases = map[string]string{
	"morse":     "morse 2.2; * * 1 3 1.2; 1 2 0.5 4 1.1 1.9",
	"buck":      "buck 2.2; * * 900 0.17 2",
	"born":      "born 2.2; * * 2 0.2 1 3 1.5",
	"yukawa":    "yukawa 1.8 2.2; 1 1 10; 2 2 20",
	"soft":      "soft 1.6; * * 3",
	"zbl":       "zbl 1.3 2.1; 1 1 8 8; 2 2 14 14",
	"smooth":    "lj/smooth/linear 2.2; * * 1 1",
	"table":     "table spline 3000; * * fine.table WELL",
	"sw":        "sw; * * $/made.sw A B",
	"tersoff":   "tersoff; * * $/made.tersoff A B",
	"vashishta": "vashishta; * * $/made.vashishta A B",
	"quadratic": "hybrid/overlay snap soft 1.5; * * soft 9; * * snap $/quadratic.snapcoeff $/quadratic.snapparam A B",
	"snap":      "hybrid/overlay snap soft 1.5; * * soft 9; * * snap $/low.snapcoeff $/options.snapparam A B",
	"hybrid": "hybrid eam/alloy lj/cut 2 tersoff; * * tersoff $/made.tersoff A NULL; " +
		"* * eam/alloy $/made.eam.alloy NULL B; 1 2 lj/cut 1 1",
}

var madeUp = filepath.Join(stylesFolder, "potentials")

// pairCommands also writes the table that one case reads.
func (f folder) pairCommands(name string) string {
	table := "WELL\nN 1801 R 0.4 2.2\n\n"
	for k := range 1801 {
		decay := math.Exp(-3 * (0.4 + float64(k)/1000 - 1.2))
		table += fmt.Sprintln(k+1, 0, decay*(decay-2), 6*decay*(decay-1))
	}
	f.write("fine.table", table)
	return "pair_style " + strings.NewReplacer("; ", "\npair_coeff ", "$", madeUp).Replace(pairCases[name])
}

const shaken = "displace_atoms all random 0.1 0.1 0.1 5 units box"

var everyEnergy = observer{md.Needs{Fields: md.Energy}, 1, func(md.Frame) {}}

func TestEveryPairStyleIsComparedWithLAMMPS(t *testing.T) {
	t.Parallel()
	var scripts string
	for _, path := range must(filepath.Glob(filepath.Join(stylesFolder, "pair_*.lmp"))) {
		scripts += read(path)
	}
	for _, name := range (&pair.Context{}).Names() {
		// Which every file of Debian's is held to.
		if name != "eam/fs" && !regexp.MustCompile(`(?m)^pair_style (.* )?`+name+`\s`).MatchString(scripts) {
			t.Errorf("no script in styles/ has pair style %s", name)
		}
	}
}

func TestDeviceForcesAreTheSlopeOfTheEnergy(t *testing.T) {
	t.Parallel()
	const h = 1e-5
	matrix(t, func(f folder, v []string) {
		// One atom of each type moves along a slanted line, and then the box is stretched.
		lines := []string{
			"region most block 1.1 INF INF INF 2.9 INF", "delete_atoms region most", shaken, f.pairCommands(v[0]),
			"pair_modify shift yes", "group moved id 1 2", "compute f moved reduce sum fx fy fz",
			"compute w all pressure NULL virial", "thermo_style custom step pe c_f[*] c_w[1] vol",
			"thermo_modify norm no", "run 0",
		}
		for _, by := range []float64{h, -2 * h} {
			lines = append(lines, fmt.Sprintf("displace_atoms moved move %v %v %v units box", by, -2*by, 3*by), "run 0")
		}
		lines = append(lines, fmt.Sprintf("displace_atoms moved move %v %v %v units box", h, -2*h, 3*h))
		for _, by := range []float64{1 + h/10, (1 - h/10) / (1 + h/10)} {
			lines = append(lines, fmt.Sprintf("change_box all x scale %v remap", by), "run 0")
		}
		rows := f.run(atoi(v[1]), f.mixture(lines...), "--precision", "double").Thermo
		got := row{
			"force":  rows[0]["c_f[1]"] - 2*rows[0]["c_f[2]"] + 3*rows[0]["c_f[3]"],
			"virial": rows[0]["c_w[1]"] * rows[0]["vol"],
		}
		want := row{
			"force": (rows[2]["pe"] - rows[1]["pe"]) / (2 * h), "virial": (rows[4]["pe"] - rows[3]["pe"]) / (h / 5),
		}
		agree(f, []row{got}, []row{want}, tolerance{value: 1e-5})
		if math.Abs(want["force"]) < 0.01 {
			f.Errorf("a force of %v shows nothing", want["force"])
		}
	}, slices.Sorted(maps.Keys(pairCases)), of("2"))
}

// The plain Go kernels in double precision are the reference for each of the others.
func TestEveryKernelGivesAPairStylesForces(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		script := f.mixture(shaken, f.pairCommands(v[0]), "compute e all pe/atom",
			"compute s all stress/atom NULL virial", "fix 1 all nve",
			"thermo 2", "dump d all custom 3 a.dump id fx fy fz c_e c_s[*]",
			"dump_modify d format float %.12g", "run 4")
		results := func(simd, precision string) []row {
			return append(f.run(1, script, "--simd", simd, "--precision", precision).Thermo,
				dumpRows(f.read("a.dump"))...)
		}
		agree(f, results(v[1], v[2]), results("go", "double"),
			map[string]tolerance{"double": {1e-10, 1e-10}, "mixed": mixed}[v[2]])
	}, of("zbl table snap hybrid quadratic vashishta"), kernels(), of("mixed double"))
}

func TestDevicePairStylesKeepTheirBitsWithEveryFix(t *testing.T) {
	t.Parallel()
	cases, turns := of("born table sw tersoff snap hybrid vashishta quadratic"), of("0")
	if full {
		turns = of("0 1 2 3")
	}
	matrix(t, func(f folder, v []string) {
		turn := slices.Index(cases, v[0]) + atoi(v[1])
		ranks, end, precision := []int{1, 3}[turn%2], of("12 3")[turn%2], of("mixed double")[turn/2%2]
		script := read(mix(f, slices.Index(cases, v[0])))
		script = strings.NewReplacer("neighbor 0.05 bin", "neighbor 0.05 bin\n"+f.pairCommands(v[0]),
			"run 12", "run 7", "run 5", "run 2").Replace(script)
		// The longer box has over a thousand atoms, so that threads share its blocks.
		program := must(job.Load(
			f.write("in.lmp", strings.Replace(script, "block -1 3 0 4 0.25 5.25", "block -1 "+end+" 0 4 0.25 5.25", 1)),
			nil, nil))
		var first string
		for k, strategy := range gpu.Strategies() {
			options := job.Options{
				Strategy: strategy, Threads: 1 + k%3, Precision: precision, Audit: k%2 == 0, Fingerprint: true,
				Halo: of("coalesced separate")[k/2],
			}
			options.NoOutput = k == 3
			if k == 1 { // energies and stresses are shared at every step
				options.Observers = append(options.Observers, everyEnergy)
			}
			s := must(job.Run(context.Background(), comm.Goroutines(ranks), program, options))
			var state string
			for _, rank := range s.PerRank {
				state += fmt.Sprint(" ", rank.Fingerprint)
			}
			first = cmp.Or(first, state)
			if state != first || s.PerRank[0].Fingerprint == 0 || s.Steps != 9 {
				f.Errorf("%s ends in%s after %d steps, and full in%s", strategy.Name, state, s.Steps, first)
			}
		}
	}, cases, turns)
}

func TestFullCopiesForAPairStyleThatLAMMPSHasOnTheHost(t *testing.T) {
	t.Parallel()
	rows := regexp.MustCompile(`(?m)^fix 1 all nve; (pair_style (born|hybrid/overlay) .*)\t(.*)\t(.*)$`).
		FindAllStringSubmatch(read(filepath.Join(copiesFolder, "cases.tsv")), -1)
	for _, cells := range rows {
		script := newFolder(t).mixture(strings.ReplaceAll(strings.ReplaceAll(cells[1], "; ", "\n"),
			"1 1 1 1 1", "2 0.2 1 3 1.5"), "fix 1 all nve", "thermo 0", "run 41")
		s := inProcess(t, comm.Goroutines(1), job.Options{Device: "cpu", Strategy: gpu.Strategies()[0]}, script)
		each := float64(s.PerRank[0].Slots * int(s.Steps))
		got := row{"down": float64(s.LinkBytes["fix_down"]) / each, "up": float64(s.LinkBytes["fix_up"]) / each}
		agree(t, []row{got}, []row{numbers(of("down up"), cells[3]+" "+cells[4])}, tolerance{value: 0.15})
	}
	if len(rows) != 3 {
		t.Errorf("%d cases", len(rows))
	}
}

func TestPairCoefficientsGoThroughDataAndRestartFiles(t *testing.T) {
	t.Parallel()
	const measure = "thermo_style custom step pe press\nrun 0\n"
	for _, name := range of("morse yukawa zbl") {
		f := newFolder(t)
		style, _, _ := strings.Cut(f.pairCommands(name), "\n")
		want := f.run(1, f.mixture(shaken, f.pairCommands(name), "pair_modify shift yes", measure,
			"write_data a.data pair ij", "write_restart a.restart"), "--precision", "double").Thermo
		for _, start := range []string{style +
			"\nread_data a.data\npair_modify shift yes\n", "read_restart a.restart\n"} {
			agree(t, f.run(2, f.write("again.lmp", start+measure), "--precision", "double").Thermo,
				want, tolerance{1e-12, 1e-12})
		}
	}
}

func TestTOMLHasTheSamePairStyles(t *testing.T) {
	t.Parallel()
	for name, table := range map[string]string{
		"morse": `{ style = "morse", cutoff = 2.2, coeff = [{ args = [1, 3, ` +
			`1.2] }, { types = [2, 1], args = "0.5 4 1.1", cutoff = 1.9 }] }`,
		"smooth": `{ style = "lj/smooth/linear", cutoff = 2.2, coeff = [{ epsilon = 1, sigma = 1 }] }`,
		"hybrid": `{ style = "hybrid", args = "eam/alloy lj/cut 2 tersoff", coeff = [
			{ args = "tersoff $/made.tersoff A NULL" },
			{ args = "eam/alloy $/made.eam.alloy NULL B" }, { types = [1, 2], args = "lj/cut 1 1" }] }`,
		"sw": fmt.Sprintf("{ style = \"sw\", coeff = [{ args = \"mine A B\" }], inline = { mine = '''\n%s''' } }",
			read(filepath.Join(madeUp, "made.sw"))),
	} {
		f := newFolder(t)
		want := f.run(1,
			f.mixture(f.pairCommands(name), "mass 2 2.5", "thermo_style custom step pe press", "run 0")).Thermo
		s := f.run(1, f.write("in.toml", "pair = "+strings.ReplaceAll(table, "$", madeUp)+`
lattice = { style = "fcc", scale = 0.8, cells = [4, 4, 5], origin = [-1, 0, 0.25], types = [1, 2, 1, 1] }
type = [{ mass = 1 }, { mass = 2.5 }]
velocity = { temperature = 1.5, seed = 4711, loop = "all" }
run = { steps = 0 }
thermo = { columns = ["step", "pe", "press"] }`))
		agree(t, s.Thermo, want, tolerance{})
		agree(t, f.run(1, f.write("again.toml", s.Input.Resolved)).Thermo, want, tolerance{})
	}
}
