// Package tests runs mdsync from end to end. Build tags choose what is tested:
// none for the CPU device and goroutine ranks, cuda or opencl for the GPU device, and mpi or
// mpi,mpich for real MPI. The tag standin adds the tests that need CUDA's stand-in
// driver, oclgrind those that need Oclgrind, peers those that need Debian's LAMMPS, ASE and MDAnalysis,
// browser those that need Chromium, hosts those that run under hosts/within,
// and tools those that need all that .ci/full installs.
// suites.txt says which tests CI runs in which build.
//
//	MDSYNC_FULL    if set, run whole matrices and not pairwise subsets
//	MDSYNC_BINARY  a prebuilt command to test
//	MDSYNC_LAMMPS  the lmp of 22 Jul 2025, for the tag peers
//	MDSYNC_OPENMPI5  the prefix of an Open MPI 5, to use in place of Debian's
//	MDSYNC_RECORDER  see recorder_test.go
package tests

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mdsync/mdsync/internal/engine/device/devicetest"
	"github.com/mdsync/mdsync/internal/engine/summary"
)

var (
	root     = must(filepath.Abs(".."))
	binaries string
	tags     = devicetest.BuildSetting("-tags")
	tagged   = devicetest.Tagged
	// onGPU is set where the GPU device is tested, on whatever runs its kernels.
	onGPU = devicetest.Kind() != "cpu"
	// Ranks spin while they wait, so where tests run side by side, the command gets one CPU at a time.
	// The other builds and .ci/full run one test at a time, with ranks that really run at once.
	sideBySide = !full && !onGPU && !tagged("mpi") && devicetest.BuildSetting("-race") == ""
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMain(m *testing.M) {
	if !sideBySide {
		_ = flag.Set("test.parallel", "1") // the name is the testing package's own
	}
	flag.Parse()
	if flag.Lookup("test.run").Value.String() == "" && flag.Lookup("test.skip").Value.String() == "" {
		_ = flag.Set("test.skip", longTests())
	}
	devicetest.Select()
	binaries = must(os.MkdirTemp("", "mdsync-tests"))
	defer func() { _ = os.RemoveAll(binaries) }()
	m.Run()
}

// longTests matches those of the suite long. They run only when -run names them, so that go test ./... stays quick.
func longTests() string {
	var names []string
	for line := range strings.Lines(read(filepath.Join(root, "tests", "suites.txt"))) {
		if words := of(line); len(words) > 1 && words[0] != "suite" && words[1] == "long" {
			names = append(names, words[0])
		}
	}
	return "^Test(" + strings.Join(names, "|") + ")$"
}

// binary builds the command as this test was built.
var binary = sync.OnceValue(func() string {
	if prebuilt := os.Getenv("MDSYNC_BINARY"); prebuilt != "" {
		return prebuilt
	}
	// Looking at the sources makes go test's cache depend on them.
	_ = filepath.WalkDir(filepath.Join(root, "cmd"), func(path string, _ fs.DirEntry, _ error) error {
		_, err := os.Stat(path)
		return err
	})
	return build(filepath.Join(binaries, "mdsync"), "-tags", tags,
		fmt.Sprint("-race=", devicetest.BuildSetting("-race") == "true"))
})

func build(path string, flags ...string) string {
	command := exec.Command("go",
		slices.Concat([]string{"-C", root, "build", "-o", path}, flags, []string{"./cmd/mdsync"})...)
	if output, err := command.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %v\n%s", command, err, output))
	}
	return path
}

func reference(name string) string { return filepath.Join(root, "tests", "reference", name) }

// folder is a scratch directory in which commands run.
type folder struct {
	*testing.T
	path string
	env  []string
	hung time.Duration // after which a command is killed
}

func newFolder(t *testing.T, env ...string) folder {
	return folder{t, t.TempDir(), env, 5 * time.Minute}
}

// with returns the folder with more variables for its commands.
func (f folder) with(env ...string) folder {
	f.env = slices.Concat(f.env, env)
	return f
}

func (f folder) file(name string) string { return filepath.Join(f.path, name) }

func (f folder) write(name, text string) string {
	f.Helper()
	path := f.file(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		f.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		f.Fatal(err)
	}
	return path
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func (f folder) read(name string) string { return read(f.file(name)) }

func decode[T any](f folder, name string) (value T) {
	f.Helper()
	if err := json.Unmarshal([]byte(f.read(name)), &value); err != nil {
		f.Fatalf("%s: %v", name, err)
	}
	return value
}

type outcome struct {
	stdout, stderr string
	status         int
}

func (f folder) command(words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(f.Context(), f.hung)
	f.Cleanup(cancel)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir, command.Env, command.WaitDelay = f.path, append(os.Environ(), f.env...), time.Second
	if sideBySide && words[0] == binary() {
		command.Env = append(command.Env, "GOMAXPROCS=1")
	}
	command.Stdout, command.Stderr = new(bytes.Buffer), new(bytes.Buffer)
	return command
}

func (f folder) finish(command *exec.Cmd, err error) outcome {
	f.Helper()
	if command.ProcessState == nil {
		f.Fatal(err)
	}
	return outcome{fmt.Sprint(command.Stdout), fmt.Sprint(command.Stderr), command.ProcessState.ExitCode()}
}

func (f folder) try(words ...string) outcome {
	f.Helper()
	command := f.command(words...)
	return f.finish(command, command.Run())
}

func (f folder) exec(words ...string) outcome {
	f.Helper()
	o := f.try(words...)
	if o.status != 0 {
		f.Fatalf("%q: status %d\n%s%s", words, o.status, o.stdout, o.stderr)
	}
	return o
}

// mpirun keeps all traffic in shared memory.
func mpirun(mpich bool) []string {
	if mpich {
		return []string{"env", "UCX_TLS=self,sm", "mpirun.mpich", "-launcher", "fork", "-iface", "lo"}
	}
	if prefix := os.Getenv("MDSYNC_OPENMPI5"); prefix != "" { // its library has the same name as Open MPI 4's
		return []string{
			"env", "UCX_TLS=self,sm", "LD_LIBRARY_PATH=" + filepath.Join(prefix, "lib"), "PRTE_MCA_if_include=lo",
			"OMPI_MCA_btl=self,sm", filepath.Join(prefix, "bin", "mpirun"), "--allow-run-as-root", "--oversubscribe",
		}
	}
	return []string{
		"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
		"--mca", "oob_tcp_if_include", "lo",
	}
}

// onRanks returns the command line for some ranks: MPI's in an MPI build, else goroutines.
func onRanks(ranks int, args ...string) []string {
	if tagged("mpi") {
		return slices.Concat(mpirun(tagged("mpich")), []string{"-n", fmt.Sprint(ranks), binary()}, args)
	}
	return slices.Concat([]string{binary()}, args, []string{"--ranks", fmt.Sprint(ranks)})
}

func (f folder) run(ranks int, args ...string) *summary.Summary {
	f.Helper()
	f.exec(onRanks(ranks, slices.Concat([]string{"run", "--json", "summary.json"}, args)...)...)
	s := decode[*summary.Summary](f, "summary.json")
	if s.Ranks != ranks || tagged("mpi") && ranks > 1 && s.Comm.Name == "goroutines" || s.Device != devicetest.Kind() {
		f.Fatalf("ran on %d ranks over %s with the %s device", s.Ranks, s.Comm.Name, s.Device)
	}
	return s
}

// onPath returns a PATH that starts with a folder.
func onPath(first string) string {
	return "PATH=" + first + string(os.PathListSeparator) + os.Getenv("PATH")
}

// await polls until something has happened, or ends the test.
func (f folder) await(what string, within time.Duration, done func() bool) {
	f.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > within {
			f.Fatalf("there is no sign of %s", what)
		}
	}
}

// set turns assignments into flags.
func set(assignments ...string) (flags []string) {
	for _, assignment := range assignments {
		flags = append(flags, "--set", assignment)
	}
	return flags
}

// small is the standard fluid with 500 atoms.
func small(assignments ...string) []string {
	return slices.Concat([]string{"lj"}, set("lattice.cells=[5,5,5]"), set(assignments...))
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// fails checks for a status and for one message of ours.
func (o outcome) fails(t testing.TB, status int, parts ...string) {
	t.Helper()
	messages := strings.Count(o.stderr, "mdsync: ") - strings.Count(o.stderr, "mdsync: note: ")
	if o.status != status || messages != 1 {
		t.Errorf("status %d with %d messages, want status %d with one:\n%s", o.status, messages, status, o.stderr)
	}
	wantText(t, o.stderr, parts...)
}
