package opencl

import (
	"cmp"
	"fmt"
)

// status is what an OpenCL call reports.
type status int32

const (
	success          status = 0
	allocationFailed status = -4
	outOfResources   status = -5
	outOfHostMemory  status = -6
)

var statusNames = map[status]string{
	-2: "CL_DEVICE_NOT_AVAILABLE", -3: "CL_COMPILER_NOT_AVAILABLE",
	allocationFailed: "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	outOfResources:   "CL_OUT_OF_RESOURCES", outOfHostMemory: "CL_OUT_OF_HOST_MEMORY", -11: "CL_BUILD_PROGRAM_FAILURE",
	-12: "CL_MAP_FAILURE", -14: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", -30: "CL_INVALID_VALUE",
	-33: "CL_INVALID_DEVICE", -36: "CL_INVALID_COMMAND_QUEUE", -38: "CL_INVALID_MEM_OBJECT", -42: "CL_INVALID_BINARY",
	-43: "CL_INVALID_BUILD_OPTIONS", -46: "CL_INVALID_KERNEL_NAME", -51: "CL_INVALID_ARG_SIZE",
	-52: "CL_INVALID_KERNEL_ARGS", -54: "CL_INVALID_WORK_GROUP_SIZE", -61: "CL_INVALID_BUFFER_SIZE",
}

const needLessMemory = "use fewer atoms, or more ranks with a device each"

// of returns a call's error, or nil. A driver may put off an allocation, so any call can find memory exhausted.
func (s status) of(call string) error {
	if s == success {
		return nil
	}
	failure := call + ": " + cmp.Or(statusNames[s], fmt.Sprint("OpenCL error ", int32(s)))
	switch s {
	case allocationFailed:
		return fmt.Errorf("the OpenCL device is out of memory (%s): %s", failure, needLessMemory)
	case outOfHostMemory:
		return fmt.Errorf("the OpenCL driver is out of host memory (%s): use fewer atoms, or more hosts", failure)
	case outOfResources:
		return fmt.Errorf("the OpenCL device is out of memory, or one of its kernels has failed (%s)", failure)
	}
	return fmt.Errorf("the OpenCL driver reports %s", failure)
}
