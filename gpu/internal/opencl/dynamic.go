//go:build !noopencl && unix

package opencl

import "github.com/ebitengine/purego"

func openLibrary(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
}

func lookUp(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }

func invoke(address uintptr, arguments []uintptr) uintptr {
	result, _, _ := purego.SyscallN(address, arguments...)
	return result
}
