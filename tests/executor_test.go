//go:build cuda && standin

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/internal/fault"
)

// launchPlanted runs a kernel of standin/planted.cu as its header says, and returns what it wrote.
func launchPlanted(name string) (fresh []int32, err error) {
	const blocks, threads, bytes = 2, 64, 4 * 128
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer fault.Catch(&err)
	fault.Raise(cu.SetCurrentContext(must(must(cu.GetDevice(0)).RetainPrimaryCtx())))
	kernel := must(must(cu.LoadData(read(filepath.Join(root, "build/standin/planted.ptx")))).Function(name))
	values := make([]int32, blocks*threads)
	for k := range values {
		values[k] = int32(k)
	}
	given, written, stream := must(cu.MemAlloc(bytes)), must(cu.MemAlloc(bytes)), must(cu.MakeStream(cu.NonBlocking))
	fault.Raise(cu.MemcpyHtoD(given, unsafe.Pointer(&values[0]), bytes))
	fault.Raise(kernel.Launch(blocks, 1, 1, threads, 1, 1, 0, stream, []unsafe.Pointer{
		unsafe.Pointer(&given), unsafe.Pointer(&written),
	}))
	return values, cu.MemcpyDtoHAsync(unsafe.Pointer(&values[0]), written, bytes, stream)
}

// inOwnProcess runs the calling test again, since a finding fails every later call of the driver.
func inOwnProcess(t *testing.T, env ...string) outcome {
	return newFolder(t, env...).try("env", "-C", filepath.Join(root, "tests"),
		must(os.Executable()), "-test.run", "^"+t.Name()+"$")
}

func TestExecutorFindsEachPlantedFault(t *testing.T) {
	t.Parallel()
	if name := os.Getenv("PLANTED"); name != "" {
		if _, err := launchPlanted(name); err != nil {
			t.Fatal(err)
		}
		return
	}
	for finding, kernels := range map[string]string{
		"out of bounds":   "readsPastTheEnd writesBeforeTheStart takesAWildIndex overrunsShared",
		"misaligned":      "loadsMisaligned",
		"uninitialised":   "readsUnwritten addsToUnwritten readsAnotherBlocksShared",
		"divided by zero": "dividesByZero",
		"a race": "writesTogether readsWhatAnotherWrites " +
			"readsWhatOthersAdd trustsABarrierAcrossBlocks lacksABarrier",
		"loads as read-only":        "writesWhatItLoadsAsReadOnly",
		"misses the barrier":        "missesABarrier",
		"takes no part":             "shufflesWithTheDeparted",
		"not in its own mask":       "votesWithoutItself",
		"a thread that never comes": "votesWhileOthersWait",
	} {
		for _, name := range of(kernels) {
			for seed := range 4 {
				o := inOwnProcess(t, "PLANTED="+name, fmt.Sprint("STANDIN_SEED=", seed))
				wantText(t, o.stderr, "stand-in: "+name+", PTX line ", finding)
				if o.status == 0 {
					t.Errorf("%s: the launch did not fail", name)
				}
			}
		}
	}
}

func TestExecutorGivesKnownResults(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]func(thread int32) int32{
		"reversesEachBlock":       func(k int32) int32 { return k ^ 63 },
		"shiftsUpInEights":        func(k int32) int32 { return k - 3*min(k%8/3, 1) },
		"swapsFours":              func(k int32) int32 { return k ^ 4 },
		"votesForLowThreads":      func(k int32) int32 { return []int32{-1, 0b111, 0, 0}[k/32] },
		"matchesPairs":            func(k int32) int32 { return 0b11 << (k & 30) },
		"countsUlpsOfAReciprocal": func(int32) int32 { return 1 },
	} {
		for thread, got := range must(launchPlanted(name)) {
			if got != want(int32(thread)) {
				t.Errorf("%s: thread %d wrote %d, want %d", name, thread, got, want(int32(thread)))
				break
			}
		}
	}
}

func TestHostCannotReadDeviceMemory(t *testing.T) {
	t.Parallel()
	if os.Getenv("PLANTED") != "" {
		runtime.LockOSThread()
		must(launchPlanted("swapsFours"))
		t.Fatal("read", *(*byte)(unsafe.Add(nil, must(cu.MemAlloc(8)))))
	}
	wantText(t, inOwnProcess(t, "PLANTED=host").stderr, "SIGSEGV")
}

func TestOnlyTheTranslatedPTXLoads(t *testing.T) {
	t.Parallel()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	must(launchPlanted("swapsFours")) // for its context
	if _, err := cu.LoadData(strings.Replace(read(shippedPTX), "add.rn.f32", "sub.rn.f32", 1)); err == nil {
		t.Error("a changed PTX ran on the old translation")
	}
}
