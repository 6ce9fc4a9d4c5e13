//go:build mpi

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestWrongLauncherIsRefused(t *testing.T) {
	f := newFolder(t)
	f.try(slices.Concat(mpirun(!tagged("mpich")), []string{"-n", "2", binary(), "run"}, small())...).fails(t, 2, "use the mpirun of the library")
	f.try(slices.Concat(mpirun(tagged("mpich")), []string{"-n", "2", build(f.file("plain")), "run"}, small())...).fails(t, 2, "a build without MPI")
}

func TestLibraryWithoutGPUSupportIsRefused(t *testing.T) {
	newFolder(t).try(onRanks(2, "run", "--gpu-aware", "on")...).fails(t, 2, "--gpu-aware on: ", "MPI", "cannot take device buffers")
}

// MDSYNC_SMCUDA_MPI is the prefix of an Open MPI 4 that was built with CUDA.
func TestSmcudaIsExcludedWithoutAGPU(t *testing.T) {
	prefix := os.Getenv("MDSYNC_SMCUDA_MPI")
	if prefix == "" || tagged("mpich") || tagged("cuda") {
		t.Skip("it needs MDSYNC_SMCUDA_MPI, and the CPU build for Open MPI")
	}
	f := newFolder(t, "LD_LIBRARY_PATH="+filepath.Join(prefix, "lib"))
	launch := func(program string, flags ...string) (inUse []string, stderr string) {
		o := f.exec(slices.Concat([]string{filepath.Join(prefix, "bin", "mpirun")}, of(`--allow-run-as-root --oversubscribe -n 2 --mca pml ob1
			--mca oob_tcp_if_include lo --mca btl_tcp_if_include lo --mca opal_cuda_support 1 --mca opal_warn_on_missing_libcuda 0 --mca btl_base_verbose 30`),
			flags, []string{program, "run"}, small("run.steps=1"))...)
		for _, match := range regexp.MustCompile(`Using (vader|smcuda) btl for send`).FindAllStringSubmatch(o.stderr, -1) {
			inUse = append(inUse, match[1])
		}
		slices.Sort(inUse)
		return slices.Compact(inUse), o.stderr
	}
	// The same program with the guard switched off.
	source := filepath.Join(root, "internal", "comm", "join_mpi.go")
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
		if wantText(t, stderr, c.note); !slices.Equal(inUse, []string{c.want}) {
			t.Errorf("%s %s uses %v, want %s", c.program, c.flags, inUse, c.want)
		}
	}
}
