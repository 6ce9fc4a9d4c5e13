//go:build peers

package tests

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestSamplesOnCopperAgreeWithLAMMPS(t *testing.T) {
	t.Parallel()
	const tieBreaker = "displace_atoms all random 1e-7 1e-7 1e-7 5 units box\n"
	for _, c := range []struct {
		script, flags string
		edit          []string
		within        float64
	}{
		{"mixed-elastic", "", nil, 1e-6},
		{"barostat-with-rescale", "", nil, 1e-6},
		{"barostat-with-rescale", "--precision double", nil, 1e-9},
		// The next two depend on the positions' last bits, which the edits make the same in both programs.
		{"centro-ties", "", []string{"compute c ", tieBreaker + "compute c "}, 1e-9},
		{"random-after-run", "", []string{"run 20\n", "run 0\n"}, 1e-9},
	} {
		t.Run(c.script+c.flags, func(t *testing.T) {
			f := samples(t)
			script := f.write("in", strings.NewReplacer(c.edit...).Replace(f.read(c.script+".lmp")))
			want := printed(f.release(script))
			if want == "" {
				t.Fatal("LAMMPS printed nothing")
			}
			agreeInWords(t, printed(f.exec(append([]string{binary(), "run", script}, of(c.flags)...)...).stdout),
				want, c.within)
		})
	}
}

func TestCheckGatesLAMMPSItself(t *testing.T) {
	t.Parallel()
	f := samples(t)
	lmp := func(log, script string) string {
		f.try("env", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "sh", "-c", `exec "$MDSYNC_LAMMPS" "$@"`, "-",
			"-log", log, "-in", f.write("in", script))
		wantText(t, f.read(log), "22 Jul 2025")
		return log
	}
	failing := f.read("ends-in-error/new.lmp")
	script, _, _ := strings.Cut(failing, "timestep 5")
	with := func(old, text string) string { return strings.Replace(script, old, text, 1) }
	plain := lmp("plain.log", script)
	o, _ := f.gate("end", plain, lmp("error.log", failing))
	wantText(t, o.stderr, "NEW ends in an error at line")
	f.gate("values, atoms", plain, lmp("larger.log", with("0 4 0 4 0 4", "0 4 0 4 0 5")))

	lmp("first.log", f.read("fix-print/in.lmp"))
	f.gate("", plain, "my.log", "--tol", "0", "--abstol", "0")
	for _, line := range []string{
		"thermo_modify line yaml", "thermo_modify line multi", `fix p all print 1 "1 2 3 4 5 6"`,
		"thermo_modify format float %.15g",
	} {
		f.gate("", plain, lmp("styled.log", with("run 20", line+"\nrun 20")), "--tol", "1e-4")
		f.gate("values", plain, lmp("other.log", with("run 20", line+"\ntimestep 0.004\nrun 20")))
	}
	const spaced = `thermo_modify colname temp "the temperature" colname press "P in lj units"` + "\n"
	o, _ = f.gate("values", lmp("a.log", with("run 20", spaced+"run 20")),
		lmp("b.log", with("run 20", spaced+"timestep 0.004\nrun 20")), "--columns", "the temperature")
	wantText(t, o.stderr, "step 10: the temperature is ")

	tilted := func(name, tilt string) string {
		lmp("t.log", with("run 20",
			"change_box all triclinic xy final "+tilt+"\ndump d all custom 5 "+name+" id type\nrun 5"))
		return name
	}
	f.gate("", tilted("a.dump", "0.5"), tilted("b.dump", "0.5"))
	f.gate("values", "a.dump", tilted("b.dump", "0.6"))
	lmp("t.log", strings.Replace(f.read("tilted-dump/in.lmp"), "z.data", "tilted-dump/z.data", 1))
	f.gate("", "d.dump", "d.dump")

	for line, format := range map[string]string{
		"dump d all atom 5 out.bin": "a binary dump", "dump d all dcd 5 out.dcd": "a DCD trajectory",
		"dump d all yaml 5 out.yaml id x": "a YAML dump", "dump d all xtc 5 out.xtc": "an XTC",
		"write_data out.data": "a data file", "write_restart out.restart": "a restart file",
		"fix a all ave/time 1 1 5 c_thermo_temp file out.txt": "the file of a fix",
	} {
		lmp("t.log", with("run 20", line+"\nrun 5"))
		file := "out." + of(strings.SplitAfter(line, "out.")[1])[0]
		f.try(binary(), "check", file, file).fails(t, 2, file+": it is "+format)
	}
}

// Each of these scripts has one line that users often write.
func TestOrdinaryLinesAgreeWithLAMMPS(t *testing.T) {
	t.Parallel()
	scripts := must(filepath.Glob(filepath.Join("testdata", "ordinary", "*.lmp")))
	if len(scripts) < 10 {
		t.Fatalf("only %v", scripts)
	}
	for _, path := range scripts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			ours, theirs := newFolder(t), newFolder(t)
			text := strings.Replace(read(path), "run 0", "thermo_modify format float %.14g\nrun 0", 1)
			text = "atom_modify sort 0 0\n" + text // so that LAMMPS's dumps are by id too
			want := theirs.release(theirs.write("in", text))
			got := ours.exec(binary(), "run", ours.write("in", text)).stdout
			if printed(want) != printed(got) {
				t.Errorf("printed %q, want %q", printed(got), printed(want))
			}
			if printed(want) == "" {
				agree(t, thermoRows(got), thermoRows(want), doubleEAM)
			}
			for _, file := range must(filepath.Glob(theirs.file("*.txt"))) {
				agreeInWords(t, ours.read(filepath.Base(file)), read(file), doubleEAM.value)
			}
		})
	}
}
