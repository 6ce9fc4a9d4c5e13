//go:build !cuda

package cuda

import (
	"github.com/mdsync/mdsync/gpu/internal/driver"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/fault"
)

// Built reports whether this build has CUDA.
const Built = false

var errAbsent = fault.Inputf(
	"--device cuda: this build has no CUDA: build with -tags cuda, or use --device opencl or --device cpu")

func Open(device.Options) (driver.Driver, error) { return nil, errAbsent }

func Visible() ([]device.GPU, error) { return nil, errAbsent }

func Select(int) error { return errAbsent }
