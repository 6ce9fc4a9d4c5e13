package job

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/gpu/backend"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
)

// WantedDevice returns what --device asks for, or for auto what MDSYNC_DEVICE does, and which of the two that is.
func (o *Options) WantedDevice() (wanted, source string) {
	if o.Device != "" && o.Device != "auto" {
		return o.Device, "--device"
	}
	if wanted := os.Getenv("MDSYNC_DEVICE"); wanted != "" {
		return wanted, "MDSYNC_DEVICE"
	}
	return "auto", "--device"
}

// chooseDevice leaves cpu, cuda or opencl in Device, and lists the devices that the ranks are spread over.
func (o *Options) chooseDevice() {
	wanted, source := o.WantedDevice()
	index := -1
	if number, numbered := strings.CutPrefix(wanted, "opencl:"); numbered {
		n, err := strconv.Atoi(number)
		if err != nil || n < 0 {
			fault.Raise(fault.Inputf(
				"%s: opencl:%s needs the number of a device that mdsync doctor lists", source, number))
		}
		wanted, index = "opencl", n
	}
	o.Device = choose(source, wanted, Choices["device"]...)
	switch {
	case wanted == "auto" && backend.HasCUDA:
		o.chooseCUDA()
	case wanted == "auto":
		o.chooseOpenCLOrCPU()
	case wanted != "cpu" && o.Placement.Visible == nil:
		o.Placement.Visible = fault.Must(backend.Visible(wanted, index))
	}
}

func (o *Options) chooseCUDA() {
	o.Device = "cuda"
	o.Placement.Visible = fault.Must(backend.Visible("cuda", -1))
	fault.Raise(fault.Input(o.Placement.Check()))
	if err := checkGPUs("cuda", o.Placement); err != nil {
		fault.Raisef("use --device cpu, or --device cuda to run on the GPU all the same: %w", err)
	}
}

func (o *Options) chooseOpenCLOrCPU() {
	o.Device, o.choseDevice = "cpu", true
	if o.SIMD != "auto" || o.GPUAware == "on" { // these ask for what OpenCL does not have
		return
	}
	request := o.Placement
	request.Visible, _ = backend.Visible("opencl", -1) // doctor says why there is none
	if request.Visible == nil || !request.Visible[0].IsGPU() {
		return
	}
	fault.Raise(fault.Input(request.Check()))
	if err := checkGPUs("opencl", request); err != nil {
		o.Notes = append(o.Notes,
			fmt.Sprintf("the CPU device is used, and --device opencl would use the GPU all the same: %v", err))
	} else {
		o.Device, o.Placement = "opencl", request
	}
}

// SelectGPU comes before MPI starts, on the thread that will start it. On some networks, MPI
// ties its buffers and its network card to the GPU that it finds then. The options must be resolved.
func (o *Options) SelectGPU(job comm.Job) error {
	chosen := o.Placement.GPU(job.LocalRank)
	if o.Device != "cuda" || chosen == nil || job.SeatUnknown {
		return nil
	}
	return backend.SelectCUDA(chosen.Index)
}

// AgreeOnDevice turns every process of a job to the CPU device, if auto has left any of them with it.
// The options must be resolved.
func (o *Options) AgreeOnDevice(launcher comm.Launcher) error {
	if comm.InProcess(launcher) {
		return nil
	}
	return launcher.Launch(func(c comm.Comm) error {
		return fault.Try(func() {
			lacking := map[bool]float64{true: 1}[o.choseDevice && o.Device == "cpu"]
			lacking = comm.NewWorld(c).ReduceOne(comm.Sum, lacking)
			if lacking > 0 && o.choseDevice && o.Device != "cpu" {
				o.Device, o.Placement.Visible, o.Placement.GPUs = "cpu", nil, nil
				o.Notes = append(o.Notes, fmt.Sprintf(
					"all ranks use the CPU device, since %.0f of them found no GPU that they can use", lacking))
			}
		})
	})
}
