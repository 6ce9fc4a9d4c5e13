package opencl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// The questions that a platform or a device is asked, by their numbers in OpenCL's headers.
const (
	platformVersion = 0x0901
	platformName    = 0x0902

	deviceType        = 0x1000
	deviceVendorID    = 0x1001
	maxWorkGroupSize  = 0x1004
	maxMemAllocSize   = 0x1010
	globalMemSize     = 0x101F
	deviceName        = 0x102B
	driverVersion     = 0x102D
	deviceExtensions  = 0x1030
	hostUnifiedMemory = 0x1035
	deviceUUID        = 0x106A
	pciBusInfo        = 0x410F
	topologyAMD       = 0x4037
	boardNameAMD      = 0x4038
	pciBusNV          = 0x4008
	pciSlotNV         = 0x4009
	pciDomainNV       = 0x400A
)

const typeCPU, typeGPU, typeAny = 1 << 1, 1 << 2, 0xFFFFFFFF

// found is a device that a platform offers.
type found struct {
	device.GPU
	handle, platform uintptr
	extensions       []string
	// preference is lowest for a GPU with its own memory. Devices are listed in its order.
	preference int
	// compiler is all that decides what a program compiles to.
	compiler string
	context  func() (*context, error)
}

const (
	discreteGPU = iota
	integratedGPU
	noGPU
	unfit
)

var devices = sync.OnceValues(func() (all []*found, err error) {
	if err := load(); err != nil {
		return nil, err
	}
	for _, platform := range handles(getPlatformIDs) {
		ordinal := 0
		for _, handle := range handles(getDeviceIDs, platform, typeAny) {
			f := describe(platform, handle)
			if f.IsGPU() {
				f.Identify(ordinal)
				ordinal++
			}
			all = append(all, f)
		}
	}
	if all == nil {
		return nil, errors.New("the OpenCL library knows of no platform with a device")
	}
	slices.SortStableFunc(all, func(a, b *found) int { return a.preference - b.preference })
	for index, f := range all {
		f.Index = index
	}
	return all, nil
})

// handles lists platforms, or a platform's devices. One that fails has none, and must not hide the others.
func handles(list *function, of ...uintptr) []uintptr {
	var count uint32
	if list.answer(0, 0, uintptr(unsafe.Pointer(&count)), of) != success || count == 0 {
		return nil
	}
	all := make([]uintptr, count)
	if list.answer(uintptr(count), uintptr(unsafe.Pointer(&all[0])), 0, of) != success {
		return nil
	}
	return all
}

func text(answer []byte) string { return strings.Trim(string(answer), "\x00 \n") }

func (f *found) ask(question uintptr) []byte { return getDeviceInfo.query(f.handle, question) }

// number takes an answer of 4 or of 8 bytes.
func (f *found) number(question uintptr) uint64 {
	return binary.LittleEndian.Uint64(append(f.ask(question), make([]byte, 8)...))
}

func (f *found) has(extension string) bool { return slices.Contains(f.extensions, extension) }

func describe(platform, handle uintptr) *found {
	f := &found{handle: handle, platform: platform}
	f.context = sync.OnceValues(f.newContext)
	f.extensions = strings.Fields(text(f.ask(deviceExtensions)))
	f.Name, f.Vendor = text(f.ask(deviceName)), device.Vendor(f.number(deviceVendorID))
	f.Driver = text(getPlatformInfo.query(platform, platformName)) + " " + text(f.ask(driverVersion))
	f.compiler = strings.Join([]string{f.Name, f.Driver, text(getPlatformInfo.query(platform, platformVersion))}, "\n")
	if f.has("cl_amd_device_attribute_query") { // the plain name is only that of its instruction set
		f.Name = strings.TrimSpace(text(f.ask(boardNameAMD)) + " " + f.Name)
	}
	f.UUID, f.PCI, f.Lacks = f.uuid(), f.pciAddress(), f.lacks()

	// A simulator claims every type.
	switch kind := f.number(deviceType); {
	case kind&typeGPU == 0 || kind&typeCPU != 0:
		f.NotGPU, f.preference = true, noGPU
	case f.number(hostUnifiedMemory) != 0:
		f.preference = integratedGPU
	}
	if f.Lacks != "" {
		f.preference = unfit
	}
	return f
}

func (f *found) uuid() string {
	if f.has("cl_khr_device_uuid") {
		if id := f.ask(deviceUUID); len(id) == 16 && slices.Max(id) != 0 {
			return device.SpellUUID(id)
		}
	}
	return ""
}

func (f *found) pciAddress() string {
	const full = "%04x:%02x:%02x.%x"
	switch {
	case f.has("cl_khr_pci_bus_info"):
		if info := f.ask(pciBusInfo); len(info) == 16 {
			word := func(k int) uint32 { return binary.LittleEndian.Uint32(info[4*k:]) }
			return fmt.Sprintf(full, word(0), word(1), word(2), word(3))
		}
	case f.has("cl_amd_device_attribute_query"):
		if topology := f.ask(topologyAMD); len(topology) == 24 && topology[0] == 1 { // it has no domain
			return fmt.Sprintf("%02x:%02x.%x", topology[21], topology[22], topology[23])
		}
	case f.has("cl_nv_device_attribute_query") && f.ask(pciBusNV) != nil:
		slot := f.number(pciSlotNV)
		return fmt.Sprintf(full, f.number(pciDomainNV), f.number(pciBusNV), slot>>3, slot&7)
	}
	return ""
}

// lacks names what the kernels need and the device does not have.
func (f *found) lacks() string {
	switch {
	case !f.has("cl_khr_fp64"):
		return "float64 arithmetic (cl_khr_fp64)"
	case !f.has("cl_khr_int64_base_atomics"):
		return "64-bit atomic additions (cl_khr_int64_base_atomics)"
	case f.number(maxWorkGroupSize) < layout.BlockThreads:
		return fmt.Sprintf("work-groups of %d threads", layout.BlockThreads)
	}
	return ""
}

// Devices lists all that the system's platforms offer, with the best first. It fails if there are none.
func Devices() (list []device.GPU, err error) {
	all, err := devices()
	for _, f := range all {
		list = append(list, f.GPU)
	}
	return list, err
}

// Visible returns the device with an index, or for a negative one the best devices: those that are like the first
// and on its platform, since another platform may offer the same GPU again.
func Visible(index int) (chosen []device.GPU, err error) {
	all, err := devices()
	if err != nil {
		return nil, fmt.Errorf("%w: %w%s: install your GPU's OpenCL driver, or use --device cpu",
			device.ErrNoGPU, err, device.MasksInForce())
	}
	if index >= len(all) {
		return nil, fmt.Errorf("there is no OpenCL device %d: mdsync doctor lists the %d that this process can see%s",
			index, len(all), device.MasksInForce())
	}
	first := all[max(index, 0)]
	if first.Lacks != "" {
		return nil, fmt.Errorf("OpenCL device %d (%s) lacks %s, which mdsync needs in either precision: "+
			"use another device that mdsync doctor lists, or --device cpu", first.Index, first.Name, first.Lacks)
	}
	for _, f := range all {
		alike := index < 0 && f.platform == first.platform && f.preference == first.preference
		if f == first || alike && first.IsGPU() {
			chosen = append(chosen, f.GPU)
		}
	}
	return chosen, nil
}
