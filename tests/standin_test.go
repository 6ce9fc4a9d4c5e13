//go:build cuda && standin

package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
)

func init() { reachingDevices = func(c comm.Comm) comm.Comm { return staging{c} } }

// staging does what a GPU-aware MPI does: it reads and writes device memory at once, whatever is queued.
type staging struct{ comm.Comm }

// deviceAddress tells the stand-in's addresses by their tag.
func deviceAddress(data []byte) (address cu.DevicePtr, onDevice bool) {
	address = cu.DevicePtr(uintptr(unsafe.Pointer(unsafe.SliceData(data))))
	return address, address>>62 == 1
}

func (s staging) Send(peer int, tag comm.Tag, data []byte) comm.Request {
	if address, onDevice := deviceAddress(data); onDevice {
		data = make([]byte, len(data))
		fault.Raise(cu.MemcpyDtoH(unsafe.Pointer(&data[0]), address, int64(len(data))))
	}
	return s.Comm.Send(peer, tag, data)
}

func (s staging) Recv(peer int, tag comm.Tag, data []byte) comm.Request {
	if address, onDevice := deviceAddress(data); onDevice {
		staged := make([]byte, len(data))
		return arrival{s.Comm.Recv(peer, tag, staged), address, staged}
	}
	return s.Comm.Recv(peer, tag, data)
}

type arrival struct {
	comm.Request
	to     cu.DevicePtr
	staged []byte
}

func (a arrival) Done() bool {
	done := a.Request.Done()
	if done {
		fault.Raise(cu.MemcpyHtoD(a.to, unsafe.Pointer(&a.staged[0]), int64(len(a.staged))))
	}
	return done
}

func TestLoginNodeNeedsNoGPU(t *testing.T) {
	t.Parallel()
	stubs := filepath.Dir(must(filepath.Glob(os.Getenv("CUDA_HOME") + "/targets/*/lib/stubs/libcuda.so"))[0])
	for _, absence := range []string{"STANDIN_GPUS=0", "CUDA_VISIBLE_DEVICES=", "LD_LIBRARY_PATH=."} {
		f := newFolder(t, absence, "MDSYNC_DEVICE=")
		f.exec("ln", "-s", filepath.Join(stubs, "libcuda.so"), "libcuda.so.1")
		help := f.exec(binary(), "--help")
		if !strings.HasPrefix(help.stdout, "Molecular dynamics") || help.stderr != "" {
			t.Errorf("%s: %+v", absence, help)
		}
		f.exec(slices.Concat([]string{binary(), "run", "--device", "cpu", "--json", "a.json"}, small("run.steps=5"))...)
		f.exec(binary(), "check", "a.json", "a.json")
		wantText(t, f.exec(binary(), "doctor").stdout, "cpu device", "no GPU is visible")
		for _, words := range []string{"run", "doctor --device cuda"} {
			o := f.try(append([]string{binary()}, of(words)...)...)
			o.fails(t, 1, "no GPU is visible", "cuInit", "--device cpu")
			if o.stdout != "" {
				t.Errorf("%s: %s", absence, o.stdout)
			}
		}
	}
}

func TestDriverErrorsAreNamed(t *testing.T) {
	t.Parallel()
	const calls = `
		cuDriverGetVersion cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetUuid cuDeviceGetPCIBusId
		cuDevicePrimaryCtxRetain cuCtxSetCurrent cuModuleLoadData cuModuleGetFunction cuMemGetInfo cuMemAlloc
		cuMemFree cuMemHostAlloc cuMemFreeHost cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemcpyDtoDAsync cuMemsetD8Async
		cuLaunchKernel cuStreamCreate cuStreamDestroy cuStreamSynchronize cuStreamWaitEvent cuEventCreate
		cuEventDestroy cuEventRecord cuEventSynchronize cuEventQuery`
	for _, call := range of(calls) {
		args := slices.Concat([]string{binary(), "run"}, small("run.steps=5"))
		newFolder(t, "STANDIN_FAIL="+call).try(args...).fails(t, 1, call, "CUDA_ERROR_UNKNOWN")
	}
}

func TestFailedLoadShowsTheDriversLog(t *testing.T) {
	t.Parallel()
	o := newFolder(t, "STANDIN_FAIL=cuModuleLoadData").try(append([]string{binary(), "run"}, small()...)...)
	o.fails(t, 1, "could not load the kernels", "the stand-in's compiler gave up")
}

func TestAutoChecksACUDADriverOnce(t *testing.T) {
	t.Parallel()
	auto := []string{"MDSYNC_DEVICE=", "MDSYNC_CACHE=" + t.TempDir()}
	run := append([]string{binary(), "run"}, small("run.steps=1")...)
	newFolder(t, append(auto, "STANDIN_FAIL=cuLaunchKernel")...).try(run...).
		fails(t, 1, "stand-in GPU (CUDA 12.4", "failed a small check", "--device cuda")
	for _, checks := range []bool{true, false} {
		// Only the check runs in double precision.
		if log := driverLog(t, 1, small("run.steps=1"), auto...); strings.Contains(log, "Double") != checks {
			t.Errorf("checked: %t, want %t", !checks, checks)
		}
	}
}

func TestSeededStreamsChangeNoBit(t *testing.T) {
	t.Parallel()
	var first string
	for seed := range 6 {
		f := newFolder(t, fmt.Sprint("STANDIN_SEED=", seed))
		f.run(3, small("run.steps=25", `dump=[{file="a.dump",every=1,float_format="%.17g"}]`)...)
		dump := f.read("a.dump")
		if seed == 0 {
			first = dump
		} else if dump != first {
			t.Errorf("seed %d gives another dump", seed)
		}
	}
}

// Each case deletes one wait from the source, and requires a test to fail for it.
func TestRemovedWaitIsCaught(t *testing.T) {
	t.Parallel()
	if tagged("mpi") {
		t.Skip("the cuda build alone shows it")
	}
	for _, c := range []struct{ file, wait, without string }{
		{"internal/engine/transfer/copier.go", "c.Memory.Wait()\n\truntime.KeepAlive", "runtime.KeepAlive"},
		{"internal/engine/transfer/copier.go", "start+c.WaitForDevice()", "start"},
		{"internal/engine/transfer/host_copy.go", "h.taken.Hold(device.Side)", ""},
		{"internal/engine/domain/messages.go", "e.Copier.WaitForDevice()", ""},
	} {
		f, path := newFolder(t), filepath.Join(root, c.file)
		wantText(t, read(path), c.wait)
		mutant := f.write("mutant.go", strings.Replace(read(path), c.wait, c.without, 1))
		overlay := f.write("overlay.json", string(must(json.Marshal(map[string]any{
			"Replace": map[string]string{path: mutant},
		}))))
		f.exec("go", "-C", root, "test", "-c", "-vet=off", "-o",
			f.file("mutant.test"), "-tags", tags, "-overlay", overlay, "./tests")
		o := f.try("env", "-C", filepath.Join(root, "tests"),
			f.file("mutant.test"), "-test.run", "TestDelaysChangeNoBit")
		if o.status == 0 {
			t.Errorf("%s: no test fails without %q", c.file, c.wait)
		}
		t.Logf("%s: %.300s", c.file, o.stdout+o.stderr)
	}
}

func TestGPUsAreToldApartByUUID(t *testing.T) {
	t.Parallel()
	header := func(ranks int, visible string, env ...string) string {
		// visible lists what each rank sees. Only MPI's processes can differ.
		words := slices.Concat(onRanks(ranks, "run"), small("run.steps=0"))
		if visible != "" {
			words = afterShellLine(words, "list=("+visible+"); export CUDA_VISIBLE_DEVICES=${list[rank]}")
		}
		return newFolder(t, append(env, "STANDIN_GPUS=4")...).exec(words...).stdout
	}
	pairs := []string{
		"4 in use, with sharing", "shared by ranks 0,4", "shared by ranks 1,5", "shared by ranks 2,6",
		"shared by ranks 3,7", "ranks 3,7: mean comp",
	}
	wantText(t, header(8, ""), pairs...)
	wantText(t, header(4, "", "STANDIN_MIG=1"), "4 in use, no sharing")
	if tagged("mpi") {
		wantText(t, header(4, "0 1 2 3"), "4 in use, no sharing")
		wantText(t, header(8, "0 1 2 3 0 1 2 3"), pairs...)
		wantText(t, header(2, "2 0,2"), "1 in use, with sharing", "GPU-33333333-", "shared by ranks 0-1")
	}
	o := newFolder(t, "STANDIN_GPUS=4").exec(onRanks(2, "doctor", "--gpus", "3")...)
	wantText(t, o.stdout, "2 ranks share 1 GPU and leave 3 idle", "0000:1D:00.0")
}

func TestRankIsBoundNearItsGPU(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	cpus := f.twoNodes()
	f.write("sys/bus/pci/devices/0000:1a:00.0/numa_node", "1\n")
	facts := f.run(1, small()...).PerRank[0].Placement
	if facts.GPUNode != 1 || !slices.Equal(facts.ProcessCPUs, cpus[1:]) {
		t.Errorf("%+v", facts)
	}
}
