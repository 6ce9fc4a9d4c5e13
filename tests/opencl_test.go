//go:build opencl

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/doctor"
)

var shim = sync.OnceValue(func() string {
	path := filepath.Join(binaries, "shim.so")
	command := exec.Command("cc", "-Wall", "-Werror", "-shared", "-fPIC", "-o", path,
		filepath.Join(root, "tests/opencl/shim.c"), "-Wl,--no-as-needed", "-l:libOpenCL.so.1")
	if output, err := command.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	return path
})

// shimmed is a folder whose commands see opencl/shim.c, choose their own device, and have a cache of their own.
func shimmed(t *testing.T, env ...string) folder {
	f := newFolder(t)
	f.env = append([]string{
		"MDSYNC_OPENCL_LIBRARY=" + shim(), "MDSYNC_DEVICE=", "MDSYNC_CACHE=" + f.file("cache"),
		"SHIM_LOG=" + f.file("calls"),
	}, env...)
	return f
}

// brief runs a few steps, and returns what the shim logged of them.
func (f folder) brief(flags ...string) (s *summary.Summary, o outcome, calls string) {
	f.Helper()
	f.write("calls", "")
	o = f.exec(slices.Concat([]string{binary(), "run", "--json", "brief.json"}, small("run.steps=3"), flags)...)
	return decode[*summary.Summary](f, "brief.json"), o, f.read("calls")
}

func TestAutoTakesOnlyAGPUWithFloat64(t *testing.T) {
	t.Parallel()
	for _, env := range []string{"", "SHIM_GPUS=a SHIM_LACKS=cl_khr_fp64", "SHIM_GPUS=a ROCR_VISIBLE_DEVICES=7"} {
		if s, o, calls := shimmed(t, of(env)...).brief(); s.Device != "cpu" || o.stderr != "" || calls != "" {
			t.Errorf("%s: ran on %s, with %q and %q", env, s.Device, o.stderr, calls)
		}
	}
	if s, _, _ := shimmed(t, "SHIM_GPUS=a").brief("--simd", "go"); s.Device != "cpu" || s.Kernel != "go" {
		t.Errorf("--simd go ran %s kernels", s.Kernel)
	}
	s, o, _ := shimmed(t).brief("--device", "opencl")
	if s.Device != "opencl" || s.DeviceName == "" || s.PerRank[0].Placement.GPU != nil {
		t.Errorf("a runtime for a CPU gives %+v", s)
	}
	wantText(t, o.stdout, "Device of rank 0: "+s.DeviceName+", with the driver "+s.Driver)
}

func TestAutoChecksEachDriverOnce(t *testing.T) {
	t.Parallel()
	f := shimmed(t, "SHIM_GPUS=uii")
	for k, c := range []struct {
		driver string
		checks bool
	}{{"1", true}, {"1", false}, {"2", true}, {"1", false}} {
		s, o, calls := f.with("SHIM_DRIVER=" + c.driver).brief()
		// Only the check runs in double precision.
		if s.Device != "opencl" || s.DeviceName != "shim-i" || strings.Contains(calls, "Double") != c.checks {
			t.Errorf("run %d was on %s (%s), with:\n%s%s", k, s.Device, s.DeviceName, o.stderr, calls)
		}
	}
}

func TestAutoRefusesAGPUThatFailsItsCheck(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"(Real)-0.5", "(Real)-0.500001", "in double precision it gave"},
		{"(float)(int)(a - b)", "(float)(int)(a - b) * 1.001f", "in mixed precision it gave"},
		{"(Real)-0.5", "misspelt", "could not be built"},
		{"ghostCounters + region], votes.all", "ghostCounters + region], -votes.all", "failed a small check"},
	} {
		f := shimmed(t, "SHIM_GPUS=n", "SHIM_FROM="+c[0], "SHIM_TO="+c[1])
		s, o, _ := f.brief()
		wantText(t, o.stderr, "the CPU device is used", "shim-n", c[2])
		if checked := must(filepath.Glob(f.file("cache/checked*"))); s.Device != "cpu" || checked != nil {
			t.Errorf("%s: ran on %s, and left %v", c[1], s.Device, checked)
		}
	}
}

func TestOpenCLFailuresAreNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		env, flags string
		status     int
		want       []string
	}{
		{"SHIM_GPUS=a SHIM_LACKS=cl_khr_fp64", "", 1, []string{"device 0 (shim-a) lacks float64", "--device cpu"}},
		{"SHIM_FROM=floor( SHIM_TO=misspelt(", "", 1, []string{"atoms.cl could not be built", "\n    ", "misspelt"}},
		{"SHIM_MEMORY=400000", "", 1, []string{"out of memory (clCreateBuffer", "fewer atoms"}},
		{"SHIM_MEMORY=400000 SHIM_LAZY=1", "", 1, []string{"out of memory (clEnqueueNDRangeKernel", "fewer atoms"}},
		{"SHIM_LARGEST=300000", "--set lattice.cells=[9,9,9]", 1, []string{"out of memory", "at most 293 KiB"}},
		{"SHIM_GPUS=i", "--set lattice.cells=[390,390,390]", 2, []string{"GPU memory"}},
		{"SHIM_GPUS=i ZE_AFFINITY_MASK=5", "", 1, []string{"no GPU is visible", `ZE_AFFINITY_MASK="5" may hide`}},
		{"SHIM_GPUS=ii", "--device opencl:2", 1, []string{"no OpenCL device 2", "doctor lists the 2"}},
		{"", "--ranks 2 --gpu-aware on", 2, []string{"no MPI library can take OpenCL's buffers"}},
	} {
		words := slices.Concat([]string{binary(), "run", "--device", "opencl"}, small("run.steps=3"), of(c.flags))
		shimmed(t, of(c.env)...).try(words...).fails(t, c.status, c.want...)
	}
}

func TestOpenCLBuildsOnlyWhatARunNeedsAndOnce(t *testing.T) {
	t.Parallel()
	f := shimmed(t, "MDSYNC_DEVICE=opencl")
	first, _, cold := f.brief()
	programs := strings.Count(cold, "from source")
	if programs == 0 || programs > 10 || strings.Contains(cold, "Double") || strings.Contains(cold, "from binary") {
		t.Errorf("a plain fluid builds:\n%s", cold)
	}
	again := func(when string, f folder, fromSource int) {
		t.Helper()
		s, o, calls := f.brief()
		if strings.Count(calls, "from source") != fromSource || !reflect.DeepEqual(s.Thermo, first.Thermo) ||
			o.stderr != "" {
			t.Errorf("%s: want %d programs from source and the same results:\n%s%s", when, fromSource, o.stderr, calls)
		}
	}
	again("with a warm cache", f, 0)

	entries := must(filepath.Glob(f.file("cache/*")))
	damaged := []string{"", read(entries[1])[:100], strings.Replace(read(entries[2]), "a", "b", 1), read(entries[4])}
	for k, text := range damaged {
		f.write(filepath.Join("cache", filepath.Base(entries[k])), text)
	}
	again("with a damaged cache", f, len(damaged))
	again("with the cache mended", f, 0)
	again("with binaries that the driver refuses", f.with("SHIM_REFUSES=1"), programs)
	again("with a cache that cannot be written", f.with("MDSYNC_CACHE="+f.write("file", "")), programs)

	f = f.with("MDSYNC_CACHE=" + f.file("crowded"))
	var crowd sync.WaitGroup
	for range 6 {
		crowd.Go(func() {
			if o := f.try(append([]string{binary(), "run"}, small("run.steps=3")...)...); o.status != 0 {
				t.Error(o.stderr)
			}
		})
	}
	crowd.Wait()
	again("after many filled the cache at once", f, 0)
	if left := must(os.ReadDir(f.file("crowded"))); len(left) != programs {
		t.Errorf("the cache holds %v", left)
	}
}

// The plain force kernel is first needed inside the timed steps, so the clock must stop between two of their spans.
func TestOpenCLBuildsOffTheClock(t *testing.T) {
	t.Parallel()
	s := inProcess(t, comm.Goroutines(1), job.Options{Detail: true}, "lj", "lattice.cells=[5,5,5]", "run.steps=9")
	spans, stops := s.PerRank[0].Spans, 0
	for k := range spans[1:] {
		if spans[k+1].Start > spans[k].End {
			stops++
		}
	}
	if stops == 0 || stops > 2 {
		t.Errorf("the clock stopped %d times", stops)
	}
}

func TestOpenCLGPUsAreListedAndShared(t *testing.T) {
	t.Parallel()
	host := must(os.Hostname())
	for gpus, want := range map[string][]string{
		"nn": {"opencl:1  shim-n", "GPU-22222222-2222-2222-2222-222222222222  0000:1b:00.0  GPU"},
		"ui": {"opencl:0  shim-i", "opencl:1  shim-u", "GPU-11111111-1111-1111-1111-111111111111  0001:1a:00.0  GPU"},
		"aa": {"opencl:1  shim-a", "-     1b:00.0  GPU", "GPU 0 of " + host + " at 1a:00.0 (shim-a): rank 0"},
	} {
		wantText(t, shimmed(t, "SHIM_GPUS="+gpus).exec(binary(), "doctor", "--device", "opencl").stdout, want...)
	}
	wantText(t, shimmed(t).exec(binary(), "doctor").stdout, "cpu device", "opencl:0", "not a GPU")
	wantText(t, shimmed(t, "SHIM_GPUS=n", "SHIM_LACKS=cl_khr_fp64").exec(binary(), "doctor").stdout, "lacks float64")

	f := shimmed(t, "SHIM_GPUS=iiiiu")
	for flags, want := range map[string][]string{
		"--device opencl --ranks 5":            {"4 in use, with sharing", "(shim-i): shared by ranks 0,4"},
		"--device opencl --ranks 2 --gpus 3,1": {"GPU-44444444-4444-4444-4444-444444444444 (shim-i): rank 0"},
		"--device opencl:4 --ranks 2":          {"1 in use", "(shim-u): shared by ranks 0-1"},
	} {
		_, o, _ := f.brief(of(flags)...)
		wantText(t, o.stdout, want...)
	}

	f = shimmed(t, "SHIM_GPUS=aa", "ROCR_VISIBLE_DEVICES=1")
	cpus := f.twoNodes()
	f.write("sys/bus/pci/devices/0003:1b:00.0/numa_node", "1\n")
	f.exec(binary(), "doctor", "--device", "opencl", "--json", "doctor.json")
	report := decode[doctor.Report](f, "doctor.json")
	if own := report.Ranks[0]; own.GPU.ID() != "GPU 1 of "+host+" at 1b:00.0" || own.GPUNode != 1 ||
		!slices.Equal(own.ProcessCPUs, cpus[1:]) || len(report.OpenCL) != 1 {
		t.Errorf("%+v", report)
	}
}

func TestOpenCLRanksEachHaveTheirMask(t *testing.T) {
	t.Parallel()
	if !tagged("mpi") {
		t.Skip("only MPI's processes can have different masks")
	}
	launch := func(gpus, mask, lists string, args ...string) outcome {
		line := "list=(" + lists + "); export " + mask + "=${list[rank]}"
		return shimmed(t, "SHIM_GPUS="+gpus).exec(afterShellLine(onRanks(len(of(lists)), args...), line)...)
	}
	run := append([]string{"run"}, small("run.steps=3")...)
	for gpus, mask := range map[string]string{"aaa": "ROCR_VISIBLE_DEVICES", "iii": "ZE_AFFINITY_MASK"} {
		wantText(t, launch(gpus, mask, "0 1 2 1", append(run, "--device", "opencl")...).stdout,
			"3 in use, with sharing", "shared by ranks 1,3")
		wantText(t, launch(gpus, mask, "2 0,2", "doctor", "--device", "opencl").stdout,
			"2 ranks share 1 GPU and leave 1 idle", mask+"=0,2 mdsync run INPUT --gpus 0,1")
	}
	o := launch("a", "ROCR_VISIBLE_DEVICES", "0 9", run...)
	wantText(t, o.stdout+o.stderr, "Device: cpu", "all ranks use the CPU device, since 1 of them found no GPU")
}
