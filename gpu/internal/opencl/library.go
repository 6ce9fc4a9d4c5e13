// Package opencl is the driver for any vendor's GPU. It loads the system's OpenCL library when it is first needed,
// so building it takes no C compiler. It uses only what OpenCL 1.2 has.
package opencl

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/mdsync/mdsync/internal/fault"
)

// function is one of the library's.
type function struct {
	name    string
	address uintptr
}

var functions []*function

func declare(name string) *function {
	functions = append(functions, &function{name: name})
	return functions[len(functions)-1]
}

var (
	getPlatformIDs  = declare("clGetPlatformIDs")
	getPlatformInfo = declare("clGetPlatformInfo")
	getDeviceIDs    = declare("clGetDeviceIDs")
	getDeviceInfo   = declare("clGetDeviceInfo")
	createContext   = declare("clCreateContext")

	createProgramWithSource = declare("clCreateProgramWithSource")
	createProgramWithBinary = declare("clCreateProgramWithBinary")
	buildProgram            = declare("clBuildProgram")
	getProgramInfo          = declare("clGetProgramInfo")
	getProgramBuildInfo     = declare("clGetProgramBuildInfo")
	createKernel            = declare("clCreateKernel")
	setKernelArg            = declare("clSetKernelArg")
	enqueueNDRangeKernel    = declare("clEnqueueNDRangeKernel")
	releaseKernel           = declare("clReleaseKernel")

	createBuffer          = declare("clCreateBuffer")
	releaseMemObject      = declare("clReleaseMemObject")
	enqueueMapBuffer      = declare("clEnqueueMapBuffer")
	enqueueUnmapMemObject = declare("clEnqueueUnmapMemObject")
	enqueueReadBuffer     = declare("clEnqueueReadBuffer")
	enqueueWriteBuffer    = declare("clEnqueueWriteBuffer")
	enqueueCopyBuffer     = declare("clEnqueueCopyBuffer")
	enqueueFillBuffer     = declare("clEnqueueFillBuffer")

	createCommandQueue  = declare("clCreateCommandQueue")
	releaseCommandQueue = declare("clReleaseCommandQueue")
	flush               = declare("clFlush")
	finish              = declare("clFinish")
	enqueueMarker       = declare("clEnqueueMarkerWithWaitList")
	enqueueBarrier      = declare("clEnqueueBarrierWithWaitList")
	getEventInfo        = declare("clGetEventInfo")
	waitForEvents       = declare("clWaitForEvents")
	releaseEvent        = declare("clReleaseEvent")
)

var load = sync.OnceValue(func() error {
	path := "libOpenCL.so.1"
	if runtime.GOOS == "windows" {
		path = "OpenCL.dll"
	}
	path = cmp.Or(os.Getenv("MDSYNC_OPENCL_LIBRARY"), path)
	library, err := openLibrary(path)
	if err != nil {
		return fmt.Errorf("the OpenCL library could not be loaded (%w)", err)
	}
	for _, f := range functions {
		f.address, err = lookUp(library, f.name)
		if err != nil {
			return fmt.Errorf("%s is not a library for OpenCL 1.2 or later (%w)", path, err)
		}
	}
	return nil
})

// try calls a function that returns its status. A pointer must be converted within the call, as for a system call.
//
//go:uintptrescapes
func (f *function) try(arguments ...uintptr) status {
	return status(invoke(f.address, arguments))
}

// call is try for what must succeed.
//
//go:uintptrescapes
func (f *function) call(arguments ...uintptr) { fault.Raise(f.try(arguments...).of(f.name)) }

// create calls a function that returns an object, and takes a place for its status as one more argument.
//
//go:uintptrescapes
func (f *function) create(arguments ...uintptr) (uintptr, error) {
	code := new(status)
	object := f.createWith(uintptr(unsafe.Pointer(code)), arguments)
	return object, code.of(f.name)
}

//go:uintptrescapes
func (f *function) createWith(code uintptr, arguments []uintptr) uintptr {
	return invoke(f.address, append(arguments, code))
}

// query returns one of the answers of a clGet…Info, or nothing if the driver does not know the question.
func (f *function) query(question ...uintptr) []byte {
	var size uintptr
	if f.answer(0, 0, uintptr(unsafe.Pointer(&size)), question) != success || size == 0 {
		return nil
	}
	answer := make([]byte, size)
	if f.answer(size, uintptr(unsafe.Pointer(&answer[0])), 0, question) != success {
		return nil
	}
	return answer
}

//go:uintptrescapes
func (f *function) answer(size, into, sizeInto uintptr, question []uintptr) status {
	return f.try(append(question, size, into, sizeInto)...)
}

func terminated(text string) *byte { return &append([]byte(text), 0)[0] }
