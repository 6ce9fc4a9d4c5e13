package tests

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Go's own library is the reference for the series in the kernels.
func TestDeviceAtomFormulasMatchTheLibrary(t *testing.T) {
	t.Parallel()
	formulas := map[string]func(x float64) float64{
		"exp(700*v_u)":    func(x float64) float64 { return math.Exp(700 * x) },
		"ln(abs(v_u)^40)": func(x float64) float64 { return 40 * math.Log(math.Abs(x)) },
		"log(2+v_u)":      func(x float64) float64 { return math.Log10(2 + x) },
		"sin(1000*v_u)":   func(x float64) float64 { return math.Sin(1000 * x) },
		"cos(9*v_u)":      func(x float64) float64 { return math.Cos(9 * x) },
		"tan(1.5*v_u)":    func(x float64) float64 { return math.Tan(1.5 * x) },
		"asin(v_u)":       math.Asin,
		"acos(v_u)":       math.Acos,
		"atan(30*v_u)":    func(x float64) float64 { return math.Atan(30 * x) },
		"(2+v_u)^v_u":     func(x float64) float64 { return math.Pow(2+x, x) },
		"(v_u-2)^-3":      func(x float64) float64 { return math.Pow(x-2, -3) },
		"(v_u/100-1)^131": func(x float64) float64 { return -math.Exp(131 * math.Log(1-x/100)) },
		"(9*v_u)%2":       func(x float64) float64 { return math.Mod(9*x, 2) },
	}
	commands, columns, texts := []string{"variable u atom (id-160.5)/159.5"}, "v_u", slices.Sorted(maps.Keys(formulas))
	for k, text := range texts {
		commands = append(commands, fmt.Sprintf("variable a%d atom %s", k, text))
		columns = fmt.Sprint(columns, " v_a", k)
	}
	f := newFolder(t)
	f.run(1, f.mixture(append(commands, "dump d all custom 1 a.dump "+columns, "dump_modify d format float %.17g",
		"run 0")...))
	rows := dumpRows(f.read("a.dump"))
	for _, r := range rows {
		for k, text := range texts {
			got, want := r[fmt.Sprint("v_a", k)], formulas[text](r["v_u"])
			if !(math.Abs(got-want) <= 1e-14*max(1, math.Abs(want))) {
				t.Errorf("%s at %v is %v, want %v", text, r["v_u"], got, want)
			}
		}
	}
	if len(rows) != 320 {
		t.Errorf("%d rows", len(rows))
	}
}

func TestDeviceAnalysisHasTheSameBitsUnderEveryStrategy(t *testing.T) {
	t.Parallel()
	scripts := of("analysis walls flat minimize")
	if tagged("standin") && !full {
		scripts = scripts[:1]
	}
	matrix(t, func(f folder, v []string) {
		results := map[string]bool{}
		for _, strategy := range of("full selective reduce async") {
			s := f.run(atoi(v[1]), filepath.Join(stylesFolder, v[0]+".lmp"), "--sync", strategy, "--audit")
			for _, r := range s.Thermo { // selective adds up thermo's own kinetic sums in another order
				maps.DeleteFunc(r, func(keyword string, _ float64) bool {
					return keyword != "pe" && !strings.Contains(keyword, "_")
				})
			}
			results[fmt.Sprint(s.Thermo, f.read("a.dump"))] = true
		}
		if len(results) != 1 {
			f.Errorf("the strategies give %d results", len(results))
		}
	}, scripts, of("2"))
}

// Under reduce, an atom's worth of bytes would show among the sums.
func TestOnlySumsCrossForMinimizersAndNeighbours(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for name, commands := range map[string]string{
		"cg":   "minimize 0 0 20 1000",
		"fire": "min_style fire\nminimize 0 0 20 1000",
		"rdf": "compute g all rdf 10\ncompute c all centro/atom fcc\ncompute r all reduce max c_c\n" +
			"variable a equal c_g[3][2]+c_r+xcm(low,z)\nthermo_style custom step v_a\nthermo 1\nrun 20",
	} {
		script := f.mixture("replicate 2 2 2", "displace_atoms all random 0.1 0.1 0.1 3", commands)
		for _, strategy := range of("selective reduce") {
			s := f.run(1, script, "--sync", strategy)
			perStep := (s.LinkBytes["fix_down"] + s.LinkBytes["fix_up"]) / s.Steps
			if onHost := name == "rdf" && strategy == "selective"; perStep == 0 || (perStep > s.Atoms) != onHost {
				t.Errorf("%s under %s moves %d bytes a step for %d atoms", name, strategy, perStep, s.Atoms)
			}
		}
	}
}
