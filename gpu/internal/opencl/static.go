//go:build noopencl

package opencl

import "errors"

// Loading a library at run time takes the system's C library. This build can do without, as a static binary.
var errStatic = errors.New("this build has the tag noopencl")

func openLibrary(string) (uintptr, error)     { return 0, errStatic }
func lookUp(uintptr, string) (uintptr, error) { return 0, errStatic }
func invoke(uintptr, []uintptr) uintptr       { panic(errStatic) }
