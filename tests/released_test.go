package tests

import (
	"fmt"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/tools/advise"
)

// released returns a file that a commit wrote or shipped. None of them may ever be edited.
func released(commit, name string) string {
	return filepath.Join(root, "tests", "testdata", "released", commit, name)
}

func TestReleasedSummariesOf930897fOpen(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	tiny := []string{released("930897f", "tiny.toml"), "--precision", "double"}
	stored := released("930897f", "summary.json")
	_, found := f.gate("", stored, f.store("new.json", f.run(2, tiny...)), "--tol", "1e-9", "--abstol", "1e-9")
	if found.with("passed") != "values, atoms, output_bytes" {
		t.Errorf("%+v", found)
	}
	_, found = f.gate("", stored, stored, "--traffic")
	if found.with("cannot tell") != "reductions, waits, speed" {
		t.Errorf("%+v", found)
	}
	f.write("old.json", read(stored))
	old := decode[summary.Summary](f, "old.json")
	agree(t, f.run(1, f.write("resolved.toml", old.Input.Resolved), "--precision", "double").Thermo,
		old.Thermo, doubleLJ)

	compared := released("930897f", "compare.json")
	_, found = f.gate("", compared, compared)
	if strings.Count(found.with("passed"), "values") != 4 {
		t.Errorf("%+v", found)
	}
}

func TestReleasedTOMLOf930897fRuns(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		input := released("930897f", v[0]+".toml")
		wantText(f, read(input), "[expect]") // which the run must meet
		f.run(1, input, "--set", "link={}")
	}, of("lj eam stall dumps"))
}

// half.data is tiny.toml after 50 steps.
func TestReleasedDataFileOf930897fOpens(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	script := "read_data " + released("930897f", "half.data") + "\nreset_timestep 50\n" +
		"pair_style lj/cut 3\npair_coeff 1 1 1 1\nfix 1 all nve\nthermo_style custom step temp pe press\nrun 50\n"
	rows := thermoRows(read(reference("tiny.thermo")))
	last := rows[len(rows)-1]
	want := row{"step": 100, "temp": last["temp"], "pe": last["pe"], "press": last["press"]}
	agree(t, f.double(1, f.write("in.lmp", script))[1:], []row{want}, doubleLJ)
}

// Three ranks wrote the file after 40 steps of this test's script.
func TestReleasedRestartOf38c0c40Opens(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	uncut := f.double(1, f.mixture(stateful, "run 60"))
	script := "read_restart " + released("38c0c40", "format1.restart") + "\n" + stateful + "\nrun 20\n"
	agree(t, f.double(2, f.write("next.lmp", script)), uncut[4:], restarted)
}

func TestReleasedMachinesAndAdviceOf3c3c83bOpen(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for name, kind := range map[string]string{"h100.toml": "cuda", "saved.toml": "cpu"} {
		if run := f.predict("lj", "--machine", released("3c3c83b", name))[0]; run.Device != kind || !(run.FOM > 0) {
			t.Errorf("%s gives %g Matom-steps/s on the %s device", name, run.FOM, run.Device)
		}
	}
	// Today's advice must have a place for each value of the stored one.
	f.write("stored.json", read(released("3c3c83b", "advice.json")))
	again := f.store("again.json", decode[advise.Advice](f, "stored.json"))
	addedKey := cmp.FilterPath(func(path cmp.Path) bool {
		_, isKey := path.Last().(cmp.MapIndex)
		stored, _ := path.Last().Values()
		return isKey && !stored.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(decode[any](f, "stored.json"), decode[any](f, again), addedKey); diff != "" {
		t.Error(diff)
	}
}

// A line of promised.txt may never go. One is added with each new name, so that none is exported by mistake.
func TestPromisedNamesStay(t *testing.T) {
	t.Parallel()
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: root}
	some := map[string][]string{"gpu": of("Strategy Strategies"), "thermo": of("Titles")}
	var lines []string
	for _, p := range must(packages.Load(config, ".", "./md", "./inputs", "./gpu", "./thermo")) {
		for _, name := range p.Types.Scope().Names() {
			object := p.Types.Scope().Lookup(name)
			if object.Exported() && (some[p.Name] == nil || slices.Contains(some[p.Name], name)) {
				lines = append(lines, signatures(object)...)
			}
		}
	}
	slices.Sort(lines)
	got := strings.Join(lines, "\n") + "\n"
	if diff := cmp.Diff(read(filepath.Join(root, "tests", "testdata", "released", "promised.txt")), got); diff != "" {
		t.Errorf("%s\nThe names are now:\n%s", diff, got)
	}
}

// signatures gives a line to a name, and to each of its fields and methods.
func signatures(object types.Object) (lines []string) {
	spell := func(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
	name := object.Pkg().Name() + "." + object.Name()
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprint(name, " ", spell(object.Type()), " = ", constant.Val())}
	}
	if _, isType := object.(*types.TypeName); !isType {
		return []string{name + " " + spell(object.Type())}
	}
	member := func(m types.Object) {
		if m.Exported() {
			lines = append(lines, name+"."+m.Name()+" "+spell(m.Type()))
		}
	}
	for method := range types.NewMethodSet(object.Type()).Methods() {
		member(method.Obj())
	}
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		for field := range underlying.Fields() {
			member(field)
		}
	case *types.Interface:
	default:
		lines = append(lines, name+" "+spell(underlying))
	}
	return lines
}
