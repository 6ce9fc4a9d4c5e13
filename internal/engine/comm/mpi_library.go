//go:build mpi

package comm

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>

// read_setting returns the size of a control variable, and fills value if it fits in capacity.
static int read_setting(const char *name, void *value, int capacity) {
	int index, count = 0;
	MPI_T_cvar_handle handle;
	if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS) return 0;
	if (MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS) return 0;
	if (count > capacity || MPI_T_cvar_read(handle, value) != MPI_SUCCESS) count = 0;
	MPI_T_cvar_handle_free(&handle);
	return count;
}

static int write_setting(const char *name, const char *value) {
	int index, count;
	MPI_T_cvar_handle handle;
	int code = MPI_T_cvar_get_index(name, &index);
	if (code == MPI_SUCCESS) code = MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
	if (code != MPI_SUCCESS) return code;
	code = MPI_T_cvar_write(handle, value);
	MPI_T_cvar_handle_free(&handle);
	return code;
}

// Not every library has this function, so it is looked up at run time.
static int claims_cuda_support(void) {
	int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
	return query && query();
}
*/
import "C"

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"unsafe"
)

// setting returns one of the library's control variables, or nil if it has none of that name.
func setting(name string) []byte {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	value := make([]byte, 1<<16)
	if C.read_setting(text, unsafe.Pointer(&value[0]), C.int(len(value)/8)) == 0 {
		return nil
	}
	return bytes.TrimRight(value, "\x00")
}

// changeSetting reports whether the library has taken a new text for a control variable.
func changeSetting(name, value string) bool {
	cName, cValue := C.CString(name), C.CString(value)
	defer C.free(unsafe.Pointer(cName))
	defer C.free(unsafe.Pointer(cValue))
	return C.write_setting(cName, cValue) == C.MPI_SUCCESS
}

// openSettings makes the control variables usable until they are closed. Open MPI 5 crashes in MPI_Init if that
// comes before it, and it takes the level of thread support that is asked for here as the whole library's.
func openSettings() (closeSettings func()) {
	var provided C.int
	check("MPI_T_init_thread", C.MPI_T_init_thread(C.MPI_THREAD_FUNNELED, &provided))
	return func() { C.MPI_T_finalize() }
}

func libraryVersion() (name, version string) {
	var text [C.MPI_MAX_LIBRARY_VERSION_STRING]C.char
	var length C.int
	C.MPI_Get_library_version(&text[0], &length)
	first, _, _ := strings.Cut(C.GoString(&text[0]), "\n")
	if parts := regexp.MustCompile(`^(.*?)\s+(?:v|Version:\s*)(\d[\w.]*)`).FindStringSubmatch(first); parts != nil {
		return parts[1], parts[2]
	}
	return first, ""
}

// guardTransport keeps smcuda out of a job that does not use CUDA. It must precede MPI_Init.
func guardTransport() (note string) {
	if setting("btl_smcuda_exclusivity") == nil {
		return ""
	}
	given := string(setting("btl"))
	selection, note := withoutSmcuda(given)
	if selection != given && !changeSetting("btl", selection) {
		return "Open MPI does not let smcuda be excluded here, and it is slower than vader when CUDA is not used"
	}
	return note
}

// describeLibrary comes after MPI_Init. Open MPI's settings must be open.
func describeLibrary() Library {
	library := Library{GPUAware: C.claims_cuda_support() != 0, InUse: "not reported by the library"}
	library.Name, library.Version = libraryVersion()
	if library.Name != "Open MPI" {
		return library
	}
	// The plug-ins still mapped are those that Open MPI opened and kept.
	maps, _ := os.ReadFile("/proc/self/maps") // without it, nothing is known to be loaded
	for _, plugin := range regexp.MustCompile(`/mca_((?:pml|btl|mtl)_\w+)\.so`).FindAllSubmatch(maps, -1) {
		library.Loaded = append(library.Loaded, strings.Replace(string(plugin[1]), "_", "/", 1))
	}
	slices.Sort(library.Loaded)
	library.Loaded = slices.Compact(library.Loaded)
	library.Requested = strings.TrimSpace("pml=" + string(setting("pml")) + " btl=" + string(setting("btl")))
	// The query above only says how the library was built.
	if enabled := setting("opal_cuda_support"); enabled != nil && len(enabled) == 0 {
		library.GPUAware = false
	}
	library.InUse = "only Open MPI can say: add --mca ompi_display_comm mpi_init to mpirun"
	if library.Version < "5" {
		library.InUse = "only Open MPI can say: add --mca btl_base_verbose 30 to mpirun"
	}
	return library
}
