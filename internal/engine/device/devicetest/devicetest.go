// Package devicetest ties a test to the device that its build tags name, whatever the machine has.
package devicetest

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// BuildSetting returns the value of one of go test's flags, such as -tags.
func BuildSetting(key string) string {
	info, _ := debug.ReadBuildInfo()
	for _, setting := range info.Settings {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// Tagged reports whether the test was built with a tag.
func Tagged(tag string) bool { return slices.Contains(strings.Split(BuildSetting("-tags"), ","), tag) }

// Kind returns the device under test. MDSYNC_TEST_OPENCL lets the GPU check's one binary test both drivers.
func Kind() string {
	switch {
	case Tagged("opencl") || Tagged("cuda") && os.Getenv("MDSYNC_TEST_OPENCL") != "":
		return "opencl"
	case Tagged("cuda"):
		return "cuda"
	}
	return "cpu"
}

// Environment returns the variables that make --device auto take that device. Any other test sees no OpenCL.
func Environment() map[string]string {
	variables := map[string]string{"MDSYNC_DEVICE": Kind()}
	if Kind() != "opencl" {
		variables["MDSYNC_OPENCL_LIBRARY"] = "no-opencl-in-this-test"
	}
	return variables
}

// Select sets them, for this process and its children.
func Select() {
	for name, value := range Environment() {
		fault.Raise(os.Setenv(name, value))
	}
}
