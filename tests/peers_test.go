//go:build peers

package tests

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

// Where Debian's lammps-data, lammps-examples and python3-* put things.
const (
	potentials = "/usr/share/lammps/potentials"
	examples   = "/usr/share/lammps/examples"
	python     = "/usr/bin/python3"
)

var doubleEAM = tolerance{1e-6, 1e-6}

func init() {
	if err := os.Setenv("LAMMPS_POTENTIALS", potentials); err != nil {
		panic(err)
	}
}

// lammps runs a script with the defaults of current LAMMPS, which Debian's predates.
func (f folder) lammps(script string) outcome {
	f.write("current.lmp", "neigh_modify delay 0\ninclude "+script+"\n")
	return f.try(
		of("env OMPI_MCA_pml=ob1 OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1 lmp -log none -in current.lmp")...,
	)
}

// release runs a script with LAMMPS 22 Jul 2025, which .ci/install provides.
func (f folder) release(script string) string {
	f.Helper()
	log := f.exec("env", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "OMP_NUM_THREADS=1",
		os.Getenv("MDSYNC_LAMMPS"), "-log", "none", "-in", script).stdout
	wantText(f, log, "22 Jul 2025")
	return regexp.MustCompile(`(?m)^WARNING.*\n`).ReplaceAllString(log, "")
}

func TestDeviceMatchesCopper(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		f.runReference("copper.lmp", map[string]tolerance{"mixed": mixed, "double": doubleEAM}[v[1]],
			atoi(v[2]), "--simd", v[0], "--precision", v[1])
	}, kernels(), of("mixed double"), of("1 4"))
}

func TestDeviceStylesMatchLAMMPSOnCopper(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) { f.matchRecorded(v[0], atoi(v[1]), doubleEAM) },
		styleScripts(true), of("1 4"))
}

func TestVacancyInIronRelaxesAsInLAMMPS(t *testing.T) {
	t.Parallel()
	const electronvolts = 1e-6
	got := newFolder(t).double(2, filepath.Join(stylesFolder, "eam_vacancy.lmp"))
	want := thermoRows(string(recorded(t, "eam_vacancy")[0].Data))
	ours, theirs := got[len(got)-1]["pe"], want[len(want)-1]["pe"]
	if !(math.Abs(ours-theirs) < electronvolts) || len(got) != 3 {
		t.Errorf("%v eV, want %v", ours, theirs)
	}
}

func TestDeviceAgreesOnVariedScripts(t *testing.T) {
	t.Parallel()
	archive := must(txtar.ParseFile(filepath.Join("testdata", "lammps.txtar")))
	var scripts []string
	for _, file := range archive.Files {
		if strings.HasPrefix(file.Name, "in.") {
			scripts = append(scripts, file.Name)
		}
	}
	if len(scripts) < 15 {
		t.Fatalf("only %d scripts", len(scripts))
	}
	matrix(t, func(ours folder, v []string) {
		theirs := newFolder(ours.T)
		for _, file := range archive.Files {
			ours.write(file.Name, string(file.Data))
			theirs.write(file.Name, string(file.Data))
		}
		want := theirs.lammps(v[0])
		if want.status != 0 {
			ours.Fatal(want.stdout)
		}
		got := ours.exec(onRanks(atoi(v[1]), "run", v[0], "--precision", "double")...)
		within, dumpsWithin := doubleLJ, dumped
		if strings.Contains(ours.read(v[0]), "pair_style eam") {
			within, dumpsWithin = doubleEAM, doubleEAM
		}
		agree(ours, thermoRows(got.stdout), thermoRows(want.stdout), within)
		for _, dump := range must(filepath.Glob(theirs.file("*.dump"))) {
			agree(ours, dumpRows(ours.read(filepath.Base(dump))), dumpRows(read(dump)), dumpsWithin)
		}
		says := regexp.MustCompile(`(?m)^says.*`)
		if diff := cmp.Diff(says.FindAllString(want.stdout, -1), says.FindAllString(got.stdout, -1)); diff != "" {
			ours.Error(diff)
		}
		ours.exec(binary(), "check", ours.write("lammps.log", want.stdout), ours.write("mdsync.log", got.stdout))
	}, scripts, of("1 3"))
}

func TestEveryPotentialGivesItsEnergy(t *testing.T) {
	t.Parallel()
	loaded := 0
	for suffix, style := range map[string]string{".eam": "eam", ".eam.alloy": "eam/alloy", ".eam.fs": "eam/fs"} {
		for _, path := range must(filepath.Glob(filepath.Join(potentials, "*"+suffix))) {
			elements := ""
			if style != "eam" {
				named := strings.Fields(strings.Split(read(path), "\n")[3])[1:]
				elements = strings.Join(slices.Repeat(named, 3)[:3], " ")
			}
			f := newFolder(t)
			f.write("in", fmt.Sprintf("units metal\nlattice fcc 3.9\nregion b block 0 3 0 3 0 3\n"+
				"create_box 3 b\ncreate_atoms 1 box basis 2 2 basis 3 3\n"+
				"pair_style %s\npair_coeff * * %s %s\nvelocity all create 900 1\nfix 1 all nve\n"+
				"thermo_modify format float %%.14g\nrun 10\n", style, path, elements))
			want := f.lammps("in")
			if want.status != 0 {
				t.Logf("LAMMPS does not load %s", path)
				continue
			}
			loaded++
			t.Run(filepath.Base(path), func(t *testing.T) {
				agree(t, f.run(1, "in", "--precision", "double").Thermo, thermoRows(want.stdout), doubleEAM)
			})
		}
	}
	t.Logf("%d potentials", loaded)
	if loaded < 20 {
		t.Fail()
	}
}

func TestEveryPotentialTableThatLAMMPSWrites(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.release(f.mixture("pair_write 1 1 10 bitmap 0.7 2.2 a.table BITS",
		"pair_write 1 2 500 r 0.3 2.2 a.table EVEN", "pair_write 2 2 500 rsq 0.75 1.99 a.table SQUARES"))
	for _, c := range [][2]string{
		{"bitmap 10", "BITS"}, {"bitmap 8", "EVEN"}, {"linear 500", "EVEN"}, {"spline 700", "SQUARES"},
	} {
		script := f.mixture(shaken, "pair_style table "+c[0], "pair_coeff 1 1 a.table "+
			c[1], "pair_coeff 1 2 a.table EVEN 2", "pair_coeff 2 2 a.table SQUARES",
			"fix 1 all nve", "dump d all custom 10 a.dump id fx fy fz", "dump_modify d sort id format float %.12g",
			"thermo_modify format float %.12g", "run 0")
		want := append(thermoRows(f.release(script)), dumpRows(f.read("a.dump"))...)
		for _, simd := range kernels() {
			got := append(f.run(4, script, "--precision", "double", "--simd", simd).Thermo,
				dumpRows(f.read("a.dump"))...)
			agree(t, got, want, doubleEAM)
		}
	}
}

func TestLAMMPSReadsOurRestart(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("mixture.data", read(reference("mixture.data")))
	f.write("first.lmp", read(reference("mixture.lmp"))+"write_data out.data pair ij\n")
	ours := f.run(2, "first.lmp", "--precision", "double").Thermo
	f.write("in", "pair_style lj/cut 1\nread_data out.data\npair_modify shift yes\nreset_timestep 100\n"+
		"thermo_style custom step temp pe press\nthermo_modify format float %.14g\n"+
		"run 0\nwrite_data theirs.data pair ij\n")
	agree(t, ours[len(ours)-1:], thermoRows(f.lammps("in").stdout), doubleLJ)
	f.write("in", strings.Replace(f.read("in"), "read_data out.data", "read_data theirs.data", 1))
	agree(t, ours[len(ours)-1:], f.run(1, "in", "--precision", "double").Thermo, doubleLJ)
}

func TestASEAndMDAnalysisReadOurFiles(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	const columns = `float_format="%.12g",every=10,columns=["id","type","x","y","z","vx","vy","vz","fx","fy","fz"]`
	f.run(2, small("run.steps=20", "run.write_data=out.data",
		`dump=[{file="a.lammpstrj",`+columns+`},{file="a.lammpstrj.gz",`+columns+`},{file="a.extxyz",`+columns+`}]`)...)
	last := dumpRows(f.read("a.lammpstrj"))[3*500-1]
	var got, want []row
	for line := range strings.Lines(f.exec(python, filepath.Join(root, "tests", "testdata", "readers.py")).stdout) {
		got = append(got, numbers(of("frames atoms x y z"), line))
		want = append(want, row{"frames": 3, "atoms": 500, "x": last["x"], "y": last["y"], "z": last["z"]})
	}
	agree(t, got, want, tolerance{value: 1e-6})
	if len(got) != 6 {
		t.Errorf("%d readers answered", len(got))
	}
	f.write("in", "read_data ase.data\nmass 1 1\npair_style lj/cut 2.5\n"+
		"pair_coeff * * 1 1\nthermo_modify format float %.14g\nrun 0\n")
	ours := f.run(1, small("run.steps=20")...).Thermo[1]
	agree(t, f.run(1, "in").Thermo, []row{{"epair": ours["pe"]}}, mixed)
}
