package tests

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/md"
)

func TestDeviceForgottenDownloadShowsAnOldValue(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	args := slices.Concat(small("run.steps=4", "thermo.every=2",
		`dump=[{file="a.dump",every=2,columns=["id","vx"],float_format="%.6g"}]`), of("--sync selective"))
	right := f.run(1, args...)
	speeds := dumpRows(f.read("a.dump"))
	wrong := f.run(1, append(args, "--forget", "v")...)
	for k, stale := range wrong.Thermo {
		agree(t, []row{stale}, []row{{"temp": right.Thermo[0]["temp"], "pe": right.Thermo[k]["pe"]}}, tolerance{})
	}
	if wrong.OutputBytes["v"] != 24*500 || right.OutputBytes["v"] != 3*24*500 {
		t.Errorf("%d bytes of v, and %d when it is not forgotten", wrong.OutputBytes["v"], right.OutputBytes["v"])
	}

	// The two values that the log sets side by side are one atom's, at steps 0 and 2.
	log := f.exec(slices.Concat([]string{binary(), "run", "--forget", "v"}, args)...).stdout
	wantText(t, log, "It first mattered at step 2, on rank 0")
	shows := func(k int) bool {
		return strings.Contains(log, fmt.Sprintf("stale on the host:   [%.6g ", speeds[k]["vx"])) &&
			strings.Contains(log, fmt.Sprintf("true on the device:  [%.6g ", speeds[500+k]["vx"]))
	}
	if !slices.ContainsFunc(speeds[:500], func(atom row) bool { return shows(int(atom["id"]) - 1) }) {
		t.Errorf("no atom has the values in:\n%s", log)
	}
	f.try(slices.Concat([]string{binary(), "run", "--forget", "v", "--audit"}, args)...).
		fails(t, 1, `audit: step 2: "thermo, dump a.dump" reads a stale v on the host`)
}

func TestDeviceForgottenUploadSwitchesAFixOff(t *testing.T) {
	t.Parallel()
	halve := ownFix{2, md.Access{At: md.EndOfStep, Writes: md.V}, func(_ md.Hook, state md.State) error {
		for i, v := range state.Velocities() {
			state.Velocities()[i] = md.Vec{v[0] / 2, v[1] / 2, v[2] / 2}
		}
		return nil
	}}
	plain, cooled := must(runWith(nil, mdsync.Options{Ranks: 2})), must(runWith(halve, mdsync.Options{Ranks: 2}))
	off := must(runWith(halve, mdsync.Options{Ranks: 2, Forget: md.V}))
	agree(t, off.Thermo, plain.Thermo, tolerance{})
	if math.Abs(cooled.Thermo[3]["temp"]-off.Thermo[3]["temp"]) < 0.5 || off.LinkBytes["fix_up"] != 0 {
		t.Errorf("the fix ends at %v, and with %v at %v", cooled.Thermo[3], off.LinkBytes, off.Thermo[3])
	}
	if !strings.HasPrefix(off.Wrong, "WRONG") || cooled.Wrong != "" {
		t.Errorf("the marks are %q and %q", off.Wrong, cooled.Wrong)
	}
	_, err := runWith(halve, mdsync.Options{Forget: md.V, Audit: true})
	wantText(t, fmt.Sprint(err), "audit: step 3: ", "reads a stale v on the device")
}

func TestForgetfulRunIsMarkedEverywhereAndRefused(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	lines := []string{
		"log own.log", "fix 1 all nve", "fix 2 all ave/time 1 1 2 c_thermo_temp file mean.txt",
		"fix 3 all ave/time 1 1 2 c_thermo_temp ave running file last.txt overwrite",
		"fix 4 all print 2 hello file print.txt", "dump 1 all atom 2 a.dump", "dump 2 all xyz 2 a.xyz", "run 4",
		"write_dump all atom last.dump", "write_data a.data",
	}
	run := []string{binary(), "run", f.mixture(lines...), "--forget", "x,v"}
	f.write("screen.log", f.exec(append(run, of("--json s.json --html s.html --trace s.trace")...)...).stdout)
	f.write("explained.txt", f.exec(binary(), "explain", "in.lmp", "--forget", "x,v").stdout)
	f.run(1, append(small("run.steps=0", `dump=[{file="extended.xyz",every=1}]`), "--forget", "x,v")...)
	outputs := slices.DeleteFunc(must(filepath.Glob(f.file("*"))), func(path string) bool {
		return path == f.file("in.lmp")
	})
	for _, path := range outputs {
		if !strings.Contains(read(path), "WRONG ON PURPOSE: --forget skips the syncs of x v") {
			t.Errorf("%s has no mark", filepath.Base(path))
		}
	}
	if len(outputs) != 15 {
		t.Errorf("the outputs are %q", outputs)
	}
	for _, name := range of("screen.log own.log s.json a.dump last.dump a.xyz extended.xyz print.txt") {
		f.try(binary(), "check", name, name).fails(t, 2, name, "--forget made wrong on purpose")
	}
	f.try(binary(), "check", reference("tiny.thermo"), "s.json").fails(t, 2, "s.json: it comes from")
	wantText(t, f.exec(binary(), "run", f.write("next.lmp", "read_data a.data nocoeff\n")).stderr,
		"a.data comes from a run that --forget")

	for _, line := range []string{"write_restart r", "restart 1 r\nrun 2"} {
		f.mixture(line)
		f.try(run...).fails(t, 2, "may not write a restart file")
	}
	f.try(binary(), "run", "--forget", "vx").fails(t, 2, `--forget: "vx" is not one of id, type`)
}

func TestForgettingWhatNeverCrossesChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	if !reflect.DeepEqual(f.run(1, append(small(), "--forget", "v", "--audit")...).Thermo,
		f.run(1, small()...).Thermo) {
		t.Error("the results differ")
	}
	o := f.exec(slices.Concat([]string{binary(), "run", "--forget", "v"}, small())...)
	wantText(t, o.stdout, "WRONG", "No skipped sync would have changed a value")
}

// Stale values may end a run, as any nonsense may, but only with one of our errors.
func TestForgettingNeverCrashes(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		script := filepath.Join(stylesFolder, v[0]+".lmp")
		o := f.try(onRanks(3, "run", script, "--forget", v[1], "--sync", v[2], "--set", "payload.bytes=8")...)
		if o.status != 0 {
			o.fails(f, 1)
		}
	}, of("analysis per_atom balance lost"), of("id,image type mask x v,payload f,pe"), of("full selective async"))
	// Under full, the old copy has slots that held no atom, and here a rank grows into them.
	newFolder(t).run(3, filepath.Join(stylesFolder, "per_atom.lmp"), "--forget", "id,type", "--sync", "full")
}
