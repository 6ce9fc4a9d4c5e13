//go:build !noopencl

package opencl

import (
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// openLibrary looks for a bare name only in the system's folder, and so never runs a file of the working folder.
func openLibrary(path string) (uintptr, error) {
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if filepath.IsAbs(path) {
		flags = windows.LOAD_WITH_ALTERED_SEARCH_PATH
	}
	library, err := windows.LoadLibraryEx(path, 0, flags)
	return uintptr(library), err
}

func lookUp(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}

func invoke(address uintptr, arguments []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(address, arguments...)
	return result
}
