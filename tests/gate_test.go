package tests

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

type findings struct {
	Passed bool
	Inputs []string `json:"input_differences"`
	Checks []struct{ Run, Name, Status, Message string }
}

// with lists the checks that ended in one way.
func (r findings) with(status string) string {
	var names []string
	for _, check := range r.Checks {
		if check.Status == status {
			names = append(names, strings.TrimSpace(check.Run+" "+check.Name))
		}
	}
	return strings.Join(names, ", ")
}

type junit struct {
	Suite struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Class   string  `xml:"classname,attr"`
			Failure *string `xml:"failure"`
			Skipped *string `xml:"skipped"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func (f folder) junit(name string) (report junit) {
	f.Helper()
	if err := xml.Unmarshal([]byte(f.read(name)), &report); err != nil {
		f.Fatalf("%s: %v", name, err)
	}
	return report
}

// gate runs check, and requires these failures from its status, its JSON and its JUnit alike.
func (f folder) gate(failures string, args ...string) (outcome, findings) {
	f.Helper()
	o := f.try(slices.Concat([]string{binary(), "check"}, of("--json found.json --junit found.xml"), args)...)
	if o.status != min(len(failures), 1) {
		f.Fatalf("%v: status %d\n%s%s", args, o.status, o.stdout, o.stderr)
	}
	found, suite := decode[findings](f, "found.json"), f.junit("found.xml").Suite
	if found.with("failed") != failures || found.Passed != (failures == "") {
		f.Errorf("%v: failed %q, want %q", args, found.with("failed"), failures)
	}
	counts := map[string]int{}
	for k, check := range found.Checks {
		counts[check.Status]++
		test := suite.Cases[k]
		if (test.Failure != nil) != (check.Status == "failed") ||
			(test.Skipped != nil) != (check.Status == "cannot tell") {
			f.Errorf("%v: JUnit has %+v for %+v", args, test, check)
		}
	}
	if suite.Tests != len(found.Checks) || suite.Failures != counts["failed"] ||
		suite.Skipped != counts["cannot tell"] {
		f.Errorf("%v: JUnit counts %+v, and JSON %v", args, suite, counts)
	}
	return o, found
}

func (f folder) store(name string, value any) string {
	f.write(name, string(must(json.Marshal(value))))
	return name
}

// 21 steps, with list builds at 0 and 20 and thermo at 0, 10, 20 and 21.
var gated = small("run.steps=21", "thermo.every=10")

func TestRanksCountTheirTraffic(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	counts := func(flags string) summary.Traffic {
		return *f.run(2, slices.Concat(gated, of("--gpu-aware off"), of(flags))...).Traffic
	}
	s := f.run(2, slices.Concat(gated, of("--gpu-aware off"))...)
	async, blocking := *s.Traffic, counts("--sync reduce")
	if again := counts("--threads 2 --audit"); again != async {
		t.Errorf("one run counts %+v, and the next %+v", async, again)
	}
	// Each rank reduces for four outputs, one vote, and the barrier that starts the clock.
	if async.Reductions != 2*(4+1+1) || async.Messages != s.Halo.Messages || async.MessageBytes != s.Halo.Bytes {
		t.Errorf("%+v, with the halo %+v", async, s.Halo)
	}
	link := s.LinkBytes
	if up := link["setup_up"] + link["halo_up"] + link["control_up"]; async.BytesUp != up || link["halo_up"] == 0 {
		t.Errorf("%d bytes up, of %v", async.BytesUp, link)
	}
	// Without async, each rank waits at each output for its copy, and then for the other rank.
	async.Waits += 2 * 4 * 2
	if blocking != async {
		t.Errorf("reduce counts %+v, want %+v", blocking, async)
	}
	// For each of three frames, rank 1 sends its count of atoms and two fields.
	dumping := counts(`--set dump=[{file="d",every=10,columns=["id","x"]}]`)
	if dumping.Messages != async.Messages+3*3 {
		t.Errorf("%d messages with a dump, and %d without", dumping.Messages, async.Messages)
	}
}

func TestCheckGatesAllTraffic(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	run := func(name, flags string) string {
		return f.store(name, f.run(2, slices.Concat(gated, of("--precision double"), of(flags))...))
	}
	lean, chatty := run("lean.json", ""), run("chatty.json", "--halo separate")
	f.gate("", lean, chatty)
	f.gate("", chatty, lean, "--traffic")
	o, found := f.gate("messages", lean, chatty, "--traffic")
	if !slices.Equal(found.Inputs, []string{"- --halo coalesced", "+ --halo separate"}) ||
		found.with("cannot tell") != "speed" {
		t.Errorf("%+v", found)
	}
	wantText(t, o.stderr, "messages is ")
	f.gate("waits", lean, run("new.json", "--sync reduce"), "--traffic")
	f.gate("reductions, waits", lean, run("new.json", "--barrier"), "--traffic")
	o, _ = f.gate("bytes_down, bytes_up, message_bytes", lean,
		run("new.json", "--set neighbor.skin=1"), "--traffic", "--tol", "1")
	wantText(t, o.stderr, "(more of: halo_down", "(more of: halo_up")
	f.try(binary(), "check", reference("lj.thermo"), lean, "--traffic").fails(t,
		2, "lj.thermo: --traffic needs a summary")
}

func TestExpectTakesTrafficBudgets(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	traffic := maps.Collect(f.run(2, gated...).Traffic.All)
	var exact []string
	for key, count := range traffic {
		exact = append(exact, fmt.Sprintf("expect.%s=%d", key, count))
	}
	f.run(2, slices.Concat(gated, set(exact...))...)
	for _, key := range of("bytes_down bytes_up messages message_bytes reductions waits") {
		limit := func(budget int64) outcome {
			return f.try(
				onRanks(2, slices.Concat(of("run"), gated, set(fmt.Sprintf("expect.%s=%d", key, budget)))...)...,
			)
		}
		limit(traffic[key]-1).fails(t, 1, fmt.Sprintf("expect.%s: the run had %d, over", key, traffic[key]))
		limit(-1).fails(t, 2, "expect."+key)
	}
}

func TestCheckShowsTheInputsFirst(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	base := f.run(1, gated...)
	const hostile = `<a href="x">&]]>.json`
	f.store(hostile, base)
	o, found := f.gate("values", hostile, f.store("new.json", f.run(1, append(set("velocity.seed=5"), gated...)...)))
	want := []string{"+ --set velocity.seed=5", "- velocity.seed = 87287", "+ velocity.seed = 5"}
	if !slices.Equal(found.Inputs, want) || !strings.HasPrefix(o.stdout, "The recorded inputs differ") {
		t.Errorf("%q\n%s", found.Inputs, o.stdout)
	}
	test := f.junit("found.xml").Suite.Cases[0]
	if test.Class != hostile || !strings.HasPrefix(*test.Failure, "The recorded") {
		t.Errorf("%+v", test)
	}
	if o, _ := f.gate("", hostile, hostile); strings.Contains(o.stdout, "inputs") {
		t.Errorf("nothing differs, and yet:\n%s", o.stdout)
	}
	base.Thermo[1]["temp"] *= 2
	o, _ = f.gate("values", hostile, f.store("new.json", base))
	wantText(t, o.stdout, "The recorded inputs are the same.")

	script := func(name, line string) string {
		return f.store(name, f.run(1, f.mixture("fix 1 all nve", line, "run 5")))
	}
	_, found = f.gate("values", script("a.json", "timestep 0.001"), script("b.json", "timestep\t0.004"))
	if !slices.Equal(found.Inputs, []string{"- timestep 0.001", "+ timestep 0.004"}) {
		t.Errorf("%q", found.Inputs)
	}

	before := f.read("found.xml")
	f.try(binary(), "check", "a.json", "b.json", "--json", "a.json").fails(t, 2, "a.json is also an input")
	f.try(binary(), "check", "a.json", "missing", "--junit", "found.xml").fails(t, 2, "missing")
	if f.read("found.xml") != before {
		t.Error("bad input changed a file")
	}
}

func TestCheckHoldsPredictionsExactly(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	runs := f.predict("lj")
	base := f.store("base.json", runs)
	o, found := f.gate("", base, f.store("new.json", f.predict("lj")), "--traffic")
	wantText(t, o.stdout, "async: the predicted speed is the same")
	if found.with("cannot tell") != "" {
		t.Errorf("%+v", found)
	}
	runs[2].FOM *= 1 - 1e-15
	f.gate("reduce speed", base, f.store("new.json", runs), "--tol", "1")
	f.gate("", "new.json", base)

	o, _ = f.gate("full speed, selective speed, reduce speed, async speed",
		base, f.store("new.json", f.predict("lj", "--machine", "a100")))
	wantText(t, o.stdout, "+ --machine a100")
	f.gate("full size, selective size, reduce size, async size", f.store("more.json",
		f.predict("lj", "--atoms", "32001", "--machine", "a100", "--set", "thermo.every=10")), base)
	f.gate("runs", base, f.store("new.json", runs[:2]))
	f.gate("runs", "new.json", base)
	f.gate("full runs, selective runs", "new.json", f.store("swapped.json", runs[2:]))

	runs[0].FOM = 0
	f.try(binary(), "check", f.store("blank.json", runs), base).fails(t, 2, "blank.json: the prediction has no fom")

	real := f.run(1, gated...)
	f.try(binary(), "check", base, f.store("real.json", real)).fails(t, 2, "base.json: a list of summaries")
	f.try(binary(), "check", f.store("real.json", []any{real}), base).fails(t, 2, "base.json: it is a prediction")
}

func TestCheckTellsMeasuredSpeedsOnlyBeyondTheirSpread(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.exec(slices.Concat([]string{binary()}, of("compare --threads 1 --repeats 1 --json c.json"), gated)...)
	timed := func(name string, change func(*summary.Summary), foms ...float64) string {
		run := decode[[]*summary.Summary](f, "c.json")[3]
		run.FOM, run.Comparison.FOMs = foms[len(foms)/2], foms
		change(run)
		return f.store(name, []any{run})
	}
	asItIs := func(*summary.Summary) {}
	base := timed("base.json", asItIs, 9.9, 10, 10.1)
	for _, c := range []struct {
		foms         []float64
		change       func(*summary.Summary)
		failed, want string
	}{
		{
			[]float64{7.9, 8, 8.1}, asItIs, "async speed",
			"slower: 8 (7.9 to 8.1) Matom-steps/s in NEW and 10 (9.9 to 10.1)",
		},
		{[]float64{11.9, 12, 12.1}, asItIs, "", "it is faster"},
		{[]float64{7, 8, 9.5}, asItIs, "", "cannot tell: 8 (7 to 9.5)"},
		{[]float64{9.6, 9.6, 9.6}, asItIs, "", "cannot tell: 9.6"},
		{[]float64{5, 5}, asItIs, "", "cannot tell: that needs"},
		{[]float64{0, 0, 0}, asItIs, "", "cannot tell: no step was timed"},
		{
			[]float64{5, 5, 5}, func(s *summary.Summary) { s.Kernel = "other" }, "",
			"cannot tell: the two ran on different",
		},
		{[]float64{5, 5, 5}, func(s *summary.Summary) { s.Modelled = true }, "", "cannot tell: only one of the two"},
		{
			[]float64{5, 5, 5}, func(s *summary.Summary) { s.PerRank[0].Placement.Threads = 9999 }, "",
			"cannot tell: 9999 threads on 1 rank share ",
		},
	} {
		o, _ := f.gate(c.failed, base, timed("new.json", c.change, c.foms...))
		wantText(t, o.stdout+o.stderr, c.want)
	}
}
