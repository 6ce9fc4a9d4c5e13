//go:build cuda && standin

package tests

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPlainStepLaunchesTwiceAndNeverWaits(t *testing.T) {
	f := newFolder(t, "STANDIN_LOG=calls")
	calls := func(steps int) (counts [3]int) {
		f.run(1, small(fmt.Sprint("run.steps=", steps))...)
		for k, kind := range of("launch wait copy") {
			counts[k] = strings.Count(f.read("calls"), kind+" ")
		}
		return counts
	}
	if before, after := calls(5), calls(15); after != [3]int{before[0] + 20, before[1], before[2]} {
		t.Errorf("launches, waits and copies went from %v to %v in ten steps", before, after)
	}
}

func TestDriverErrorsAreNamed(t *testing.T) {
	for _, call := range of(`cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetUuid cuDeviceGetPCIBusId cuDevicePrimaryCtxRetain
		cuCtxSetCurrent cuModuleLoadData cuModuleGetFunction cuMemGetInfo cuMemAlloc cuMemFree cuMemHostAlloc cuMemFreeHost cuMemcpyHtoDAsync
		cuMemcpyDtoHAsync cuMemcpyDtoDAsync cuMemsetD8Async cuLaunchKernel cuStreamCreate cuStreamDestroy cuStreamSynchronize cuStreamWaitEvent
		cuEventCreate cuEventDestroy cuEventRecord cuEventSynchronize cuEventQuery`) {
		args := slices.Concat([]string{binary(), "run"}, small("run.steps=5"))
		newFolder(t, "STANDIN_FAIL="+call).try(args...).fails(t, 1, call, "CUDA_ERROR_UNKNOWN")
	}
}

func TestSeededStreamsChangeNoBit(t *testing.T) {
	var first string
	for seed := range 6 {
		f := newFolder(t, fmt.Sprint("STANDIN_SEED=", seed))
		f.run(3, small("run.steps=25", `dump=[{file="a.dump",every=1,float_format="%.17g"}]`)...)
		if dump := f.read("a.dump"); seed == 0 {
			first = dump
		} else if dump != first {
			t.Errorf("seed %d gives another dump", seed)
		}
	}
}

// Each case deletes one wait from the source, and requires a test to fail for it.
func TestRemovedWaitIsCaught(t *testing.T) {
	if tagged("mpi") {
		t.Skip("the cuda build alone shows it")
	}
	for _, c := range []struct{ file, wait string }{
		{"internal/transfer/mover.go", "m.Memory.Wait()\n\truntime.KeepAlive"},
		{"internal/transfer/mirror.go", "m.taken.Hold(device.Side)\n"},
		{"internal/domain/exchange.go", "e.Mover.Settle()\n"},
	} {
		f, path := newFolder(t), filepath.Join(root, c.file)
		wantText(t, read(path), c.wait)
		mutant := f.write("mutant.go", strings.Replace(read(path), c.wait, c.wait[strings.Index(c.wait, "\n"):], 1))
		overlay := f.write("overlay.json", string(must(json.Marshal(map[string]any{"Replace": map[string]string{path: mutant}}))))
		f.exec("go", "-C", root, "test", "-c", "-vet=off", "-o", f.file("mutant.test"), "-tags", tags, "-overlay", overlay, "./tests")
		o := f.try("env", "-C", filepath.Join(root, "tests"), f.file("mutant.test"), "-test.run", "TestDelaysChangeNoBit")
		if o.status == 0 {
			t.Errorf("%s: no test fails without %q", c.file, c.wait)
		}
		t.Logf("%s: %.300s", c.file, o.stdout+o.stderr)
	}
}

func TestGPUsAreToldApartByUUID(t *testing.T) {
	header := func(ranks int, visible string, env ...string) string {
		// visible lists what each rank sees. Only MPI's processes can differ.
		words := slices.Concat(onRanks(ranks, "run"), small("run.steps=0"))
		if visible != "" {
			choose := `list=(` + visible + `); CUDA_VISIBLE_DEVICES=${list[${OMPI_COMM_WORLD_RANK:-$PMI_RANK}]} exec "$@"`
			words = slices.Insert(words, slices.Index(words, binary()), "bash", "-c", choose, "-")
		}
		return newFolder(t, append(env, "STANDIN_GPUS=4")...).exec(words...).stdout
	}
	pairs := []string{"4 in use, with sharing", "shared by ranks 0,4", "shared by ranks 1,5", "shared by ranks 2,6", "shared by ranks 3,7", "ranks 3,7: mean comp"}
	wantText(t, header(8, ""), pairs...)
	wantText(t, header(4, "", "STANDIN_MIG=1"), "4 in use, no sharing")
	if tagged("mpi") {
		wantText(t, header(4, "0 1 2 3"), "4 in use, no sharing")
		wantText(t, header(8, "0 1 2 3 0 1 2 3"), pairs...)
		wantText(t, header(2, "2 0,2"), "1 in use, with sharing", "GPU-33333333-", "shared by ranks 0-1")
	}
	o := newFolder(t, "STANDIN_GPUS=4").exec(onRanks(2, "doctor", "--gpus", "3")...)
	wantText(t, o.stdout, "2 ranks share 1 GPU(s) while 3 stay idle", "0000:1D:00.0")
}

func TestRankIsBoundNearItsGPU(t *testing.T) {
	f := newFolder(t)
	cpus := f.twoNodes()
	f.write("sys/bus/pci/devices/0000:1a:00.0/numa_node", "1\n")
	if facts := f.run(1, small()...).PerRank[0].Placement; facts.GPUNode != 1 || !slices.Equal(facts.ProcessCPUs, cpus[1:]) {
		t.Errorf("%+v", facts)
	}
}
