package tests

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/diagnose"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// The tests of this file read recordings. record_test.go has those that make one.

func TestCheckComparesRecordings(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob, "KERNEL_US=100")
	for name, env := range map[string]string{
		"ref": "A=", "more": "HOST_FIX=10", "longer": "STEPS=200", "slower": "GB_PER_S=0.5", "twice": "RUNS=2",
	} {
		f.with(env).exec(recordFake("--dir", name)...)
	}
	check := func(args ...string) outcome { return f.try(append([]string{binary(), "check"}, args...)...) }
	for _, args := range []string{"ref ref --slowdown 1 --traffic", "more ref", "ref longer", "ref slower"} {
		if o := check(of(args)...); o.status != 0 || !strings.Contains(o.stdout, "run 1: bytes_down is") {
			t.Errorf("%s: %+v", args, o)
		}
	}
	check("ref", "more", "--junit", "j.xml").fails(t, 1,
		"run 1: bytes_up is 10800000 in NEW and only 0 in REF (most of all: v at end_of_step)")
	wantText(t, f.read("j.xml"), `failures="1"`)
	check("ref", "slower", "--slowdown", "1.5").fails(t, 1, "1.71 times as long")
	check("ref", "twice").fails(t, 1, "REF has 1 runs, and NEW 2")
	check("ref", "ref", "--json", "ref/rank-0.jsonl").fails(t, 2, "ref/rank-0.jsonl")
	check("ref", "in.lmp").fails(t, 2, "in.lmp is not one")
	check("ref", "ref", "--columns", "temp").fails(t, 2, "recordings have no columns")
}

// stallRecording is of real LAMMPS, and in the first format.
var stallRecording = filepath.Join(root, "examples", "stall-recording")

func TestReleasedRecordingOpens(t *testing.T) {
	t.Parallel()
	d, text := newFolder(t).diagnose(stallRecording)
	if d.Verdict.Kind != "slow-link" || len(d.Ranks) != 2 || d.Runs[0].Causes[0].Style != "thermo" ||
		strings.Contains(text, "cannot be read") {
		t.Error(text)
	}
}

// FuzzRecording damages one rank's file. The diagnosis must come whole, or an error must name the folder.
func FuzzRecording(f *testing.F) {
	whole := read(filepath.Join(stallRecording, recording.RankFile(1)))
	f.Add(whole)
	for _, change := range [][2]string{
		{`"format":1`, `"format":2`}, {`"rank":1`, `"rank":0`}, {`"steps":`, `"steps":-`}, {`"rows":[[0`, `"rows":[[9`},
		{`"spans":[[`, `"spans":[[99`}, {`"loops":1`, `"loops":0`}, {`"ns":`, `"ns":1e300,"was":`},
		{`"runs"`, `"none"`}, {`"sites"`, `"none"`}, {`"speeds"`, `"none"`}, {"\n", "\r\n"},
		{`"host":"`, `"host":"\u001b[2J\n`},
	} {
		f.Add(strings.ReplaceAll(whole, change[0], change[1]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		folder := newFolder(t)
		if err := os.CopyFS(folder.path, os.DirFS(stallRecording)); err != nil {
			t.Fatal(err)
		}
		folder.write(recording.RankFile(1), text)
		d, err := diagnose.Of(folder.path, advise.Options{})
		if err != nil {
			wantText(t, err.Error(), folder.path)
			return
		}
		must(json.Marshal(d))
		if shown := d.String(); strings.Contains(shown, "NaN") || strings.Contains(shown, "\x1b") {
			t.Error(shown)
		}
		if err := d.HTML(io.Discard); err != nil {
			t.Error(err)
		}
	})
}

// BenchmarkReadingARecording times the diagnosis of 8,192 ranks, each with 100 runs.
func BenchmarkReadingARecording(b *testing.B) {
	const ranks, runs = 8192, 100
	lines := strings.SplitN(read(filepath.Join(stallRecording, recording.RankFile(0))), "\n", 2)
	var rank recording.Rank
	if err := json.Unmarshal([]byte(lines[0]), &rank); err != nil {
		b.Fatal(err)
	}
	rank.Ranks, rank.Runs = ranks, slices.Repeat(rank.Runs[:1], runs)
	path := b.TempDir()
	for rank.Rank = range ranks {
		rank.Host = fmt.Sprint("node", rank.Rank/4)
		text := fmt.Appendf(must(json.Marshal(rank)), "\n%s", lines[1])
		if err := os.WriteFile(filepath.Join(path, recording.RankFile(rank.Rank)), text, 0o644); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		if d := must(diagnose.Of(path, advise.Options{})); len(d.Ranks) != ranks || d.String() == "" {
			b.Fatal(d)
		}
	}
}
