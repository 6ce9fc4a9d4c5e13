//go:build mpi

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

func TestWrongLauncherIsRefused(t *testing.T) {
	f := newFolder(t)
	f.try(slices.Concat(mpirun(!tagged("mpich")), []string{"-n", "2", binary(), "run"}, small())...).fails(t,
		2, "use the mpirun of the library")
	f.try(slices.Concat(mpirun(tagged("mpich")), []string{"-n", "2", build(f.file("plain")), "run"}, small())...).
		fails(t, 2, "a build without MPI")
}

func TestLibraryGetsDeviceBuffersWhenTold(t *testing.T) {
	f := newFolder(t)
	o := f.exec(onRanks(2, append(of("run --device cpu --gpu-aware on --json s.json"), small()...)...)...)
	wantText(t, o.stderr, "does not say that it takes device buffers")
	if !decode[summary.Summary](f, "s.json").Halo.GPUAware {
		t.Error("the halo was staged")
	}
}

// disguised starts two ranks whose environment a shell line has changed.
func (f folder) disguised(line string, args ...string) outcome {
	return f.try(afterShellLine(onRanks(2, args...), line)...)
}

// Open MPI finds its peers through PMIx, and needs none of the variables that are removed here.
const withoutSizes = "unset OMPI_COMM_WORLD_{SIZE,RANK,LOCAL_SIZE,LOCAL_RANK}"

func TestLauncherThatGivesNoSize(t *testing.T) {
	if tagged("mpich") {
		t.Skip("MPICH itself needs PMI_SIZE")
	}
	for _, line := range []string{withoutSizes, withoutSizes + "; export PALS_RANKID=$rank PALS_LOCAL_RANKID=$rank"} {
		o := newFolder(t, "STANDIN_GPUS=2").disguised(line, append([]string{"run"}, small()...)...)
		if strings.Count(o.stdout, "Loop time") != 1 || !strings.Contains(o.stdout, " on 2 procs") {
			t.Errorf("%s:\n%s%s", line, o.stdout, o.stderr)
		}
		if tagged("standin") {
			wantText(t, o.stdout, "2 in use, no sharing")
		}
	}
}

func TestLauncherIsCheckedAgainstMPI(t *testing.T) {
	o := newFolder(t, "STANDIN_GPUS=2").disguised("export OMPI_COMM_WORLD_LOCAL_RANK=0 MPI_LOCALRANKID=0",
		append([]string{"run"}, small()...)...)
	wantText(t, o.stderr, "rank 1: the launcher calls this local rank 0, and MPI 1")
	if tagged("standin") {
		wantText(t, o.stdout, "2 in use, no sharing")
	}
}

func (f folder) buildStrictLibrary() {
	f.exec(map[bool]string{false: "mpicc.openmpi", true: "mpicc.mpich"}[tagged("mpich")],
		"-shared", "-fPIC", "-o", "strict.so", filepath.Join(root, "tests/testdata/strict_mpi.c"))
}

func TestLibraryStartsOnTheRanksOwnGPU(t *testing.T) {
	if !tagged("standin") {
		t.Skip("it needs the stand-in driver")
	}
	f := newFolder(t, "STANDIN_GPUS=4")
	f.buildStrictLibrary()
	o := f.disguised("export LD_PRELOAD=./strict.so", slices.Concat(of("run --gpus 3,1"), small("run.steps=0"))...)
	wantText(t, o.stderr, "MPI starts on GPU 3", "MPI starts on GPU 1")
}

func TestOpenMPI5KeepsItsOwnTransport(t *testing.T) {
	if os.Getenv("MDSYNC_OPENMPI5") == "" {
		t.Skip("it needs MDSYNC_OPENMPI5")
	}
	// By default UCX starts, and then leaves a host with no fast network to ob1.
	for settings, want := range map[string]string{
		"": "initializing pml component ucx",
		"OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any": "component ucx selected",
	} {
		f := newFolder(t, append(of(settings), "OMPI_MCA_pml_base_verbose=10")...)
		o := f.exec(onRanks(2, append(of("run"), small("run.steps=30")...)...)...)
		wantText(t, o.stdout+o.stderr, "over Open MPI 5.", want)
	}
}

func TestLibraryThatIsStricter(t *testing.T) {
	f := newFolder(t)
	f.buildStrictLibrary()
	run := append([]string{"run"}, small("run.steps=1")...)
	if o := f.disguised("export LD_PRELOAD=./strict.so", run...); o.status != 0 {
		t.Errorf("a cancelled request was left open: %s", o.stderr)
	}
	f.disguised("export LD_PRELOAD=./strict.so NO_THREADS=1", run...).fails(t, 1, "only MPI_THREAD_SINGLE")
}

// MDSYNC_SMCUDA_MPI is the prefix of an Open MPI 4 that was built with CUDA.
func TestSmcudaIsExcludedWithoutAGPU(t *testing.T) {
	prefix := os.Getenv("MDSYNC_SMCUDA_MPI")
	if prefix == "" || tagged("mpich") || tagged("cuda") {
		t.Skip("it needs MDSYNC_SMCUDA_MPI, and the CPU build for Open MPI")
	}
	f := newFolder(t, "LD_LIBRARY_PATH="+filepath.Join(prefix, "lib"))
	launch := func(program string, flags ...string) (inUse []string, stderr string) {
		o := f.exec(slices.Concat([]string{
			filepath.Join(prefix, "bin", "mpirun"),
		}, of(`--allow-run-as-root --oversubscribe -n 2 --mca pml ob1
			--mca oob_tcp_if_include lo --mca btl_tcp_if_include lo --mca opal_cuda_support 1
			--mca opal_warn_on_missing_libcuda 0 --mca btl_base_verbose 30`),
			flags, []string{program, "run"}, small("run.steps=1"))...)
		for _, match := range regexp.MustCompile(`Using (vader|smcuda) btl for send`).
			FindAllStringSubmatch(o.stderr, -1) {
			inUse = append(inUse, match[1])
		}
		slices.Sort(inUse)
		return slices.Compact(inUse), o.stderr
	}
	// The same program with the guard switched off.
	source := filepath.Join(root, "internal", "engine", "comm", "join_mpi.go")
	unguarded := f.write("join.go", regexp.MustCompile(`!usesGPU`).ReplaceAllString(read(source), "false"))
	overlay := f.write("overlay.json", `{"Replace": {"`+source+`": "`+unguarded+`"}}`)
	for _, c := range []struct {
		program, flags, want, note string
	}{
		{build(f.file("unguarded"), "-tags", tags, "-overlay", overlay), "", "smcuda", ""},
		{binary(), "", "vader", "smcuda is excluded"},
		{binary(), "--mca btl ^tcp", "vader", "smcuda is excluded"},
		{binary(), "--mca btl self,smcuda", "smcuda", "asks for smcuda"},
	} {
		inUse, stderr := launch(c.program, of(c.flags)...)
		wantText(t, stderr, c.note)
		if !slices.Equal(inUse, []string{c.want}) {
			t.Errorf("%s %s uses %v, want %s", c.program, c.flags, inUse, c.want)
		}
	}
}
