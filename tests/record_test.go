package tests

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mdsync/mdsync/internal/tools/diagnose"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// The tests of this file record copies/fake_lmp.c, whose times are exact. record_live_test.go has real LAMMPS.

// arrayBytes is the size of the fake's x and v, and arraySeconds their time at 1 GB/s.
const (
	arrayBytes   = 24 * 50_000
	arraySeconds = arrayBytes / 1e9
)

func buildFake(compiler, path string, flags ...string) string {
	command := exec.Command(compiler, append(flags, "-O1", "-Wl,--export-dynamic-symbol=clock_gettime", "-o", path,
		filepath.Join(copiesFolder, "fake_lmp.c"), "-ldl")...)
	if output, err := command.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %v\n%s", command, err, output))
	}
	return path
}

// Like most builds of LAMMPS, it has its functions in the program itself, and does not export them.
var fakeLMP = sync.OnceValue(func() string { return buildFake("cc", filepath.Join(binaries, "lmp")) })

// jobFolder has in.lmp, which is the fluid and some lines. Its commands get the fake's variables.
func jobFolder(t *testing.T, lines string, env ...string) folder {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("recording needs a C compiler")
	}
	f := newFolder(t, env...)
	// Optimizing takes most of the compiler's time, and the last -O counts.
	compiler := f.write("quick-cc", "#!/bin/sh\nexec cc \"$@\" -O0 -Wall -Wextra -Werror\n")
	if err := os.Chmod(compiler, 0o755); err != nil {
		t.Fatal(err)
	}
	f.env = append([]string{"CC=" + compiler}, f.env...)
	f.write("in.lmp", strings.Join(slices.Concat(fluid, strings.Split(lines, "; ")), "\n")+"\n")
	return f
}

const plainJob = "fix 1 all nve; thermo 10; run 100"

func recordFake(flags ...string) []string {
	return slices.Concat([]string{binary(), "record"}, flags, []string{"--", fakeLMP(), "-sf", "kk", "-in", "in.lmp"})
}

func (f folder) diagnose(recorded string) (diagnose.Diagnosis, string) {
	f.Helper()
	text := f.exec(binary(), "advise", recorded, "--json", "diagnosis.json").stdout
	return decode[diagnose.Diagnosis](f, "diagnosis.json"), text
}

func wantClose(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6*want) {
		t.Errorf("%s is %.9g, not %.9g", what, got, want)
	}
}

func wantBytes(t *testing.T, job outcome, rank diagnose.Rank) {
	t.Helper()
	wantText(t, job.stdout, fmt.Sprintf("copied %d down and %d up\n", rank.DownBytes, rank.UpBytes))
}

func TestRecordMeasuresAndNamesTheLine(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, "fix 1 all nve; thermo 25; include more.lmp; run 100", "THERMO=25", "HOST_FIX=2", "KERNEL_US=500",
		"SECRET=hunter2")
	f.write("more.lmp", "fix 2 all print ${n} '<b>text'\n")
	job := f.exec(append(recordFake("--json", "d.json", "--html", "d.html", "--trace", "d.trace"), "-var", "n", "2")...)
	d := decode[diagnose.Diagnosis](f, "d.json")
	wantBytes(t, job, d.Ranks[0])
	run := d.Runs[0]
	if d.Source != "measured" || d.Verdict.Kind != "copies" || run.Steps != 100 || run.String() != "in.lmp:13" ||
		len(run.Causes) != 2 || run.Causes[0].String() != "more.lmp:1" || run.Causes[1].Style != "thermo" {
		t.Fatalf("%+v", d)
	}
	// The fix takes two arrays down 50 times, and one goes up again at each next step. Thermo has steps 25 and 75.
	wantClose(t, "the fix's time", run.Causes[0].Seconds, 149*arraySeconds)
	wantClose(t, "thermo's time", run.Causes[1].Seconds, 4*arraySeconds)
	wantClose(t, "the wait for kernels", run.KernelWaitSeconds, 100*500e-6)
	wantClose(t, "the loop's time", run.Seconds, 153*arraySeconds+100*500e-6)
	wantClose(t, "set-up's time", run.SetupCopySeconds, arraySeconds)
	wantClose(t, "the speed", d.Ranks[0].DownGBPerS, 1)
	wantClose(t, "the bytes that go up", run.Bytes.Up, 0.49*24)
	wantText(t, job.stdout, "The fix print at more.lmp:1 causes 97% of the copying.", "end_of_step  up")
	wantText(t, f.read("d.html"), "&lt;b&gt;text", "fix print: 0.179 s of copies")

	trace := decode[struct{ TraceEvents []struct{ Name, Ph string } }](f, "d.trace")
	if copies := slices.DeleteFunc(trace.TraceEvents, func(e struct{ Name, Ph string }) bool {
		return e.Ph != "X" || e.Name != "v up"
	}); len(copies) != 49 {
		t.Errorf("the trace has %d uploads of v", len(copies))
	}

	// The folder is enough by itself, and has nothing else of the environment.
	elsewhere := newFolder(t)
	elsewhere.exec("mv", f.file("mdsync-recording"), "sent")
	f.exec("rm", "in.lmp", "more.lmp")
	if _, text := elsewhere.diagnose("sent"); !strings.HasSuffix(job.stdout, text) {
		t.Errorf("record said:\n%s\nand advise says:\n%s", job.stdout, text)
	}
	if found := elsewhere.try("grep", "-r", "hunter2", "sent"); found.status != 1 {
		t.Errorf("the recording has a variable's value: %s", found.stdout)
	}
	wantText(t, elsewhere.read("sent/command"), "-in in.lmp -var n 2\n")
	elsewhere.try(binary(), "advise", "sent", "--max-bytes", "30").fails(t, 1, "in.lmp:13 copies 36.72 bytes")
	elsewhere.try(binary(), "advise", "sent", "--html", "sent/script").fails(t, 2, "sent/script")
}

func TestRecordSaysWhatNoLineExplains(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, "fix 1 all nve; thermo 10; fix 2 all print 50 text; run 100", "HOST_FIX=1")
	text := f.exec(recordFake("--json", "d.json")...).stdout
	run := decode[diagnose.Diagnosis](f, "d.json").Runs[0]
	if run.UnexplainedSeconds < 0.95*run.CopySeconds {
		t.Errorf("a fix that acts twice is blamed for 100 calls: %+v", run)
	}
	wantText(t, text, "No line of the script explains 97%", "that LAMMPS calls end_of_step",
		"goes by the measurement")
}

func TestRecordSaysWhenCopiesAreNotTheProblem(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob, "KERNEL_US=50000")
	wantText(t, f.exec(recordFake("--json", "d.json")...).stdout, "Copies are not the problem.", "copies take 0.5%")
	if d := decode[diagnose.Diagnosis](f, "d.json"); d.Verdict.Kind != "compute" {
		t.Error(d.Verdict)
	}
}

// launch starts a command for each of some ranks, as Slurm would.
func (f folder) launch(envs [][]string, words ...string) (outcomes []outcome) {
	var commands []*exec.Cmd
	for rank, env := range envs {
		command := f.with(env...).with(fmt.Sprint("SLURM_PROCID=", rank), fmt.Sprint("SLURM_LOCALID=", rank),
			fmt.Sprint("SLURM_STEP_NUM_TASKS=", len(envs))).command(words...)
		if err := command.Start(); err != nil {
			f.Fatal(err)
		}
		commands = append(commands, command)
	}
	for _, command := range commands {
		outcomes = append(outcomes, f.finish(command, command.Wait()))
	}
	return outcomes
}

func TestRecordInsideALauncherNamesTheSlowRank(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob, "KERNEL_US=100")
	ranks := [][]string{
		{"GB_PER_S=10", "CUDA_VISIBLE_DEVICES=GPU-aa"}, {"GB_PER_S=10", "CUDA_VISIBLE_DEVICES=GPU-bb"},
		{"GB_PER_S=0.5", "CUDA_VISIBLE_DEVICES=GPU-cc"}, {"GB_PER_S=8", "CUDA_VISIBLE_DEVICES=GPU-bb"},
	}
	jobs := f.launch(ranks, recordFake("--dir", "job")...)
	d, text := f.diagnose("job")
	if d.Verdict.Kind != "slow-link" || !slices.Equal(d.SlowRanks, []int{2}) || d.TimedRank != 2 {
		t.Fatal(text)
	}
	for rank, job := range jobs {
		wantBytes(t, job, d.Ranks[rank])
		if spoke := strings.Count(job.stdout, "\n") > 1; job.status != 0 || spoke != (rank == 0) {
			t.Errorf("rank %d: %+v", rank, job)
		}
	}
	wantText(t, text, "Rank 2, on host "+must(os.Hostname()), "lose 45.6 ms", "copies down at 0.5 GB/s",
		"numactl --cpunodebind", "ranks 1, 3 share one GPU, GPU-bb.")

	prediction := f.exec(binary(), "predict", "job").stdout
	wantText(t, prediction, "4 ranks", "measured 10 GB/s down",
		"one host in 4 copies for output and fixes at 0.5 GB/s", "bind the ranks")

	var messages string
	for _, again := range f.launch(ranks, recordFake("--dir", "job")...) {
		messages += again.stderr
		if again.status != 2 || again.stdout != "" {
			t.Errorf("a second job: %+v", again)
		}
	}
	outcome{stderr: messages, status: 2}.fails(t, 2, "job already holds a recording")

	// What is left of the ranks still gives a diagnosis, but no comparison.
	f.exec("rm", "job/rank-1.jsonl")
	f.exec("truncate", "--size=-20", "job/rank-3.jsonl")
	_, text = f.diagnose("job")
	wantText(t, text, "Rank 2,", "no file for rank 1.", "rank-3.jsonl: the file is cut short",
		"only 2 of the job's 4 ranks")
	f.try(binary(), "check", "job", "job").fails(t, 2, "job cannot be compared", "no file for rank 1")
}

func TestRecordThroughTheEnvironment(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob)
	const name = `it's a "folder" $HOME`
	f.write("job.sh", `eval "$("$1" record --env --dir "$2")" && mkdir -p sub && cd sub && "$3" -sf kk <../in.lmp`)
	job := f.exec("sh", "job.sh", binary(), name, fakeLMP())
	d, text := f.diagnose(name)
	wantBytes(t, job, d.Ranks[0])
	wantText(t, text, "The thermo at script:11 causes")

	// A second job of the same job script is left alone, and so is the first one's recording.
	first := f.read(name + "/rank-0.jsonl")
	second := f.with("KOKKOS_TOOLS_LIBS="+f.file(name+"/libmdsync-record.so"), "STEPS=7").exec(fakeLMP())
	second.fails(t, 0, "already holds a recording, so this job goes on unrecorded")
	if f.read(name+"/rank-0.jsonl") != first {
		t.Error("the recording was replaced")
	}
}

func TestRecordPassesOnStatusAndSignals(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, "fix 1 all nve; thermo 10; run 1000000")
	if failed := f.with("STATUS=7").try(recordFake("--dir", "failed")...); failed.status != 7 {
		t.Errorf("%+v", failed)
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1} {
		name := fmt.Sprint("signal", int(signal))
		command := f.with("STEPS=0", "GB_PER_S=1000").command(recordFake("--dir", name)...)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		f.await("recorded copies", time.Minute, func() bool {
			r, err := recording.Read(f.file(name))
			return err == nil && r.Ranks[0].InLoops().Both().Count() > 4
		})
		_ = command.Process.Signal(signal) // its status shows whether that worked
		killed := f.finish(command, command.Wait())
		if killed.status != 128+int(signal) {
			t.Errorf("%+v", killed)
		}
		wantText(t, killed.stdout, "The job was killed, failed or is still running", "in.lmp:11: thermo")
	}
}

func TestRecordRefusesInOneMessage(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob)
	f.write("full/notes.txt", "")
	for _, c := range []struct {
		env     string
		command []string
		want    string
	}{
		{"CC=no-such-cc", recordFake(), "needs a C compiler, and no-such-cc was not found"},
		{"CC=false", recordFake(), "the C compiler false cannot build"},
		{"KOKKOS_TOOLS_LIBS=/opt/timer.so", recordFake(), "another Kokkos tool, /opt/timer.so"},
		{"KOKKOS_PROFILE_LIBRARY=/opt/timer.so", []string{binary(), "record", "--env"}, "another Kokkos tool"},
		{"A=", recordFake("--dir", "full"), "full holds other files, such as notes.txt"},
		{"A=", recordFake("--dir", "in.lmp"), "in.lmp: not a directory"},
		{"A=", recordFake("--dir", "a;b"), "semicolon"},
		{"A=", recordFake("--json", "in.lmp"), "--json"},
		{"A=", []string{binary(), "record"}, "needs the job's command"},
		{"A=", []string{binary(), "record", "--", "no-such-lmp"}, "cannot run no-such-lmp"},
		{"A=", []string{binary(), "record", "--env", "lmp"}, "--env takes only --dir"},
		{"A=", []string{binary(), "advise", "full"}, "full is a folder, and holds no recording"},
		{"A=", []string{binary(), "advise", "in.lmp", "--trace", "t.json"}, "--trace needs a recording"},
	} {
		o := f.with(c.env).try(c.command...)
		o.fails(t, 2, c.want)
		if _, err := os.Stat(f.file("mdsync-recording")); err == nil || o.stdout != "" {
			t.Fatalf("%q ran the job or left a folder: %s", c.command, o.stdout)
		}
	}
}

func TestRecordSaysWhyNothingWasRecorded(t *testing.T) {
	t.Parallel()
	for job, want := range map[string]string{
		"true": "no rank loaded the library: the command must start an lmp that has Kokkos",
		"echo 'LAMMPS (22 Jul 2025)' >log.lammps":                         "this lmp ran without Kokkos",
		"echo 'LAMMPS (22 Jul 2025)\nKOKKOS mode is enabled' >log.lammps": "launcher must pass on KOKKOS_TOOLS_LIBS",
	} {
		f := jobFolder(t, plainJob)
		f.write("log.lammps", "LAMMPS, in an earlier job")
		f.try(binary(), "record", "sh", "-c", job+"; exit 3").fails(t, 3, "nothing was recorded", want)
		if _, err := os.Stat(f.file("mdsync-recording")); err == nil {
			t.Error("an empty recording is left")
		}
	}
}

func TestRecordStandsAsideWhenItCannotWrite(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob)
	// A write past this limit raises a signal that would end the job.
	job := f.exec("sh", "-c", `eval "$("$1" record --env)" && ulimit -f 0 && "$2" -in in.lmp`,
		"sh", binary(), fakeLMP())
	job.fails(t, 0, "cannot write to", "File too large", "The job goes on")
	wantText(t, job.stdout, fmt.Sprintf("copied %d down", 20*arrayBytes))
	f.try(binary(), "advise", "mdsync-recording").fails(t, 2, "rank-0.jsonl: the file is cut short")
}

func TestRecordKnowsOtherMemorySpaces(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob)
	for space, want := range map[string]string{
		"HIP": "copies", "SYCLDeviceUSM": "copies", "CudaUVM": "unknown", "HIPManaged": "unknown", "Host": "none",
		"NewSpace": "unknown",
	} {
		job := f.with("SPACE=" + space).exec(recordFake("--dir", space)...)
		d, text := f.diagnose(space)
		if d.Verdict.Kind != want {
			t.Errorf("%s: %s", space, text)
		}
		if want == "copies" {
			wantBytes(t, job, d.Ranks[0])
		}
	}
}

func TestRecordOfAStrippedProgramHasBytesAndSpeeds(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, plainJob, "GB_PER_S=4")
	job := f.exec(binary(), "record", buildFake("cc", f.file("lmp"), "-s"), "-in", "in.lmp")
	d, text := f.diagnose("mdsync-recording")
	wantBytes(t, job, d.Ranks[0])
	wantClose(t, "the speed", d.Ranks[0].DownGBPerS, 4)
	wantText(t, text, "lmp is stripped of its symbols", "of the job's time", "x 48%, v 48%")
}

func TestRecordStaysBounded(t *testing.T) {
	t.Parallel()
	f := jobFolder(t, "fix 1 all nve; thermo 10; fix 2 all print 1 text; variable k loop 1000; label again; "+
		"run 10000; next k; jump SELF again", "CC=cc", "RUNS=1000", "STEPS=10000", "HOST_FIX=1")
	f.exec("sh", "-c", `"$1" record --env >exports`, "sh", binary())
	peak := func(env ...string) (job outcome, kB int64) {
		f.exec("rm", "-f", "mdsync-recording/rank-0.jsonl")
		command := f.with(env...).command("sh", "-c", `. ./exports && PEAK=1 "$1" -sf kk -in in.lmp`, "sh", fakeLMP())
		job = f.finish(command, command.Run())
		_, _ = fmt.Sscanf(job.stderr, "VmHWM: %d", &kB) // or it stays 0
		return job, kB
	}
	_, short := peak("STEPS=100", "RUNS=100")
	job, long := peak()
	d, text := f.diagnose("mdsync-recording")
	wantBytes(t, job, d.Ranks[0])
	wantText(t, text, "The first 99 runs are kept apart, and the last 901 are added up.",
		"for 10,000,000 steps in 1000 parts", "The fix print at in.lmp:12 causes 100%")
	if size := len(f.read("mdsync-recording/rank-0.jsonl")); size > 400<<10 || short == 0 || long > short+1024 {
		t.Errorf("10 million steps leave %d bytes and take %d kB, and 10,000 take %d kB", size, long, short)
	}
}
