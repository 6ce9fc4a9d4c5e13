//go:build cuda

package cuda

/*
#cgo LDFLAGS: -lcuda -Wl,--wrap=cuInit
#include <cuda.h>
#include <stdlib.h>

// gorgonia.org/cu calls cuInit before main, and exits if it fails. The linker sends that
// call here, so that the failure waits until a GPU is wanted.
CUresult __real_cuInit(unsigned flags);
static CUresult outcome;

CUresult __wrap_cuInit(unsigned flags) {
	outcome = __real_cuInit(flags);
	return CUDA_SUCCESS;
}

static CUresult initOutcome(void) { return outcome; }

static void loadWithLog(const char *ptx, char *log, size_t size) {
	CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
	void *values[] = {log, (void *)size};
	CUmodule module;
	cuModuleLoadDataEx(&module, ptx, 2, options, values);
}
*/
import "C"

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// This file holds the driver calls that gorgonia.org/cu lacks.

// check raises a failed driver call, by the driver's own name for the error.
func check(call string, err error) {
	if err == nil {
		return
	}
	if code := reflect.ValueOf(err); code.CanInt() { // cu's error type is the code, but is not exported
		checkCode(call, C.CUresult(code.Int()))
	}
	fault.Raisef("%s: %w", call, err)
}

func checkCode(call string, code C.CUresult) {
	if code == C.CUDA_SUCCESS {
		return
	}
	var name, description *C.char
	if C.cuGetErrorName(code, &name) != C.CUDA_SUCCESS || C.cuGetErrorString(code, &description) != C.CUDA_SUCCESS {
		fault.Raisef("%s: CUDA error %d", call, int(code))
	}
	fault.Raisef("%s: %s (%s)", call, C.GoString(name), C.GoString(description))
}

// checkInit raises the failure that the driver met at start-up, such as finding no GPU.
func checkInit() { checkCode("cuInit", C.initOutcome()) }

// identify returns a GPU's UUID, or its MIG instance's, and its PCI address.
func identify(gpu cu.Device) (uuid, pci string) {
	var id C.CUuuid
	checkCode("cuDeviceGetUuid", C.cuDeviceGetUuid_v2(&id, C.CUdevice(gpu)))
	var address [32]C.char
	checkCode("cuDeviceGetPCIBusId", C.cuDeviceGetPCIBusId(&address[0], C.int(len(address)), C.CUdevice(gpu)))
	return device.SpellUUID(C.GoBytes(unsafe.Pointer(&id), 16)), C.GoString(&address[0])
}

// loadLog tries a PTX that has failed to load once more, and returns what the driver's compiler says of it.
func loadLog(ptx string) string {
	text, log := C.CString(ptx), make([]C.char, 1<<14)
	defer C.free(unsafe.Pointer(text))
	C.loadWithLog(text, &log[0], C.size_t(len(log)-1))
	return C.GoString(&log[0])
}

// driverVersion returns the CUDA version that the driver serves, and its own release where the system shows that.
func driverVersion() string {
	var version C.int
	checkCode("cuDriverGetVersion", C.cuDriverGetVersion(&version))
	release, _ := os.ReadFile("/sys/module/nvidia/version") // a container may hide it
	return strings.TrimSpace(fmt.Sprintf("CUDA %d.%d %s", version/1000, version%1000/10, release))
}

func allocPinned(bytes int) []byte {
	var memory unsafe.Pointer
	checkCode("cuMemHostAlloc", C.cuMemHostAlloc(&memory, C.size_t(bytes), 0))
	return unsafe.Slice((*byte)(memory), bytes)
}

func handle(stream cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(stream.C())) }

func synchronize(stream cu.Stream) {
	checkCode("cuStreamSynchronize", C.cuStreamSynchronize(handle(stream)))
}

type driverEvent struct{ handle C.CUevent }

func newDriverEvent() driverEvent {
	var event C.CUevent
	checkCode("cuEventCreate", C.cuEventCreate(&event, C.CU_EVENT_DISABLE_TIMING))
	return driverEvent{event}
}

func (e driverEvent) record(stream cu.Stream) {
	checkCode("cuEventRecord", C.cuEventRecord(e.handle, handle(stream)))
}

func (e driverEvent) hold(stream cu.Stream) {
	checkCode("cuStreamWaitEvent", C.cuStreamWaitEvent(handle(stream), e.handle, 0))
}

func (e driverEvent) Reached() bool {
	code := C.cuEventQuery(e.handle)
	if code == C.CUDA_ERROR_NOT_READY {
		return false
	}
	checkCode("cuEventQuery", code)
	return true
}

func (e driverEvent) Wait()    { checkCode("cuEventSynchronize", C.cuEventSynchronize(e.handle)) }
func (e driverEvent) destroy() { checkCode("cuEventDestroy", C.cuEventDestroy(e.handle)) }
