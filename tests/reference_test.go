package tests

import (
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/engine/summary"
)

// runReference runs a file of reference/ and holds it to LAMMPS's table.
func (f folder) runReference(input string, within tolerance, ranks int, flags ...string) *summary.Summary {
	f.Helper()
	s := f.run(ranks, append([]string{reference(input)}, flags...)...)
	agree(f, s.Thermo, thermoRows(read(reference(strings.TrimSuffix(input, filepath.Ext(input))+".thermo"))), within)
	return s
}

func TestDeviceMatchesLAMMPS(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		f.runReference("lj.toml", map[string]tolerance{"mixed": mixed, "double": doubleLJ}[v[1]],
			1, "--simd", v[0], "--precision", v[1])
		if v[1] == "double" {
			f.runReference("tiny.toml", doubleLJ, 1, "--simd", v[0], "--precision", v[1], "--audit")
		}
	}, kernels(), of("mixed double"))
}

func TestRanksMatchLAMMPS(t *testing.T) {
	t.Parallel()
	test := func(f folder, v []string) {
		flags := append(set(`dump=[{file="ids.dump",every=100,columns=["id"]}]`),
			"--precision", "double", "--halo", v[2])
		if ranks, inLine := strings.CutPrefix(v[1], "1x1x"); inLine {
			v[1], flags = ranks, append(flags, set("processors.grid=[1,1,"+ranks+"]")...)
		}
		s := f.runReference(v[0]+".toml", doubleLJ, atoi(v[1]), flags...)
		rows := dumpRows(f.read("ids.dump"))
		for k, last := range rows[len(rows)-int(s.Atoms):] {
			if last["id"] != float64(k+1) || last["step"] != float64(s.Steps) {
				f.Fatalf("row %d of the last frame is %v", k+1, last)
			}
		}
	}
	matrix(t, test, of("lj tiny slab"), of("1 2 3 4 6 7 8"), of("coalesced separate"))
	matrix(t, test, of("slab"), of("1x1x8"), of("coalesced separate"))
}

func TestDeviceRunsScriptsUnchanged(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		f.runReference(v[0]+".lmp", doubleLJ, atoi(v[1]), "--precision", "double")
		if v[0] == "mixture" {
			agree(f, dumpRows(f.read("mixture.lammpstrj")), dumpRows(read(reference("mixture.lammpstrj"))), dumped)
		}
	}, of("lj tiny slab mixture"), of("1 4"))
}

func TestDeviceRunsTheStandardScriptInMixedPrecision(t *testing.T) {
	t.Parallel()
	newFolder(t).runReference("lj.lmp", mixed, 1)
}

func TestDeviceConservesEnergy(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		args := small("pair.shift=true", "neighbor.check=true",
			"neighbor.every=1", "run.steps=10000", "thermo.every=10")
		rows := f.run(1, append(args, "--precision", v[0])...).Thermo
		worst := 0.0
		for _, r := range rows {
			worst = max(worst, math.Abs(r["etotal"]-rows[0]["etotal"]))
		}
		f.Logf("worst drift %.2g", worst)
		if len(rows) != 1001 || !(worst < 1e-3) {
			f.Errorf("the energy drifted by %g an atom in %d rows", worst, len(rows))
		}
	}, of("mixed double"))
}

func TestRestartContinuesTheRun(t *testing.T) {
	t.Parallel()
	f, script := newFolder(t), read(reference("lj.lmp"))
	f.write("first.lmp", script+"write_data half.data\n")
	f.write("second.lmp", "read_data half.data nocoeff\nreset_timestep 60\n"+
		script[strings.Index(script, "pair_style"):])
	f.run(2, "first.lmp", "--var", "steps=60", "--precision", "double")
	rows := f.run(1, "second.lmp", "--var", "steps=40", "--precision", "double").Thermo
	agree(t, rows[1:], thermoRows(read(reference("lj.thermo")))[2:], doubleLJ)
}

func TestBundledInputsMeetTheirExpectations(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		text, _ := inputs.Text(v[0])
		wantText(f, text, "[expect]")
		f.hung *= 3 // under the stand-in, snap takes minutes
		s := f.run(1, v[0], "--set", "link={}")
		if v[0] != "lj" {
			return
		}
		f.write("again.toml", s.Input.Resolved)
		if again := f.run(1, "again.toml"); !reflect.DeepEqual(again.Thermo, s.Thermo) {
			f.Error("the summary's resolved input gives another run")
		}
	}, inputs.Names())
}
