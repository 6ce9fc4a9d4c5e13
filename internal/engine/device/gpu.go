package device

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
)

// GPU describes a device that CUDA or OpenCL offers. Index is only what this process calls it.
type GPU struct {
	Index int    `json:"index"`
	UUID  string `json:"uuid"` // empty if the driver gives none
	PCI   string `json:"pci"`  // likewise. AMD's may lack the domain
	Name  string `json:"name"`
	// Identity stands in for a missing UUID.
	Identity string `json:"identity,omitempty"`
	Driver   string `json:"driver,omitempty"`
	Vendor   Vendor `json:"vendor_id,omitempty"`
	NotGPU   bool   `json:"not_gpu,omitempty"` // an OpenCL runtime for a CPU, or a simulator
	Lacks    string `json:"lacks,omitempty"`   // what keeps mdsync from using it
}

func (g GPU) IsGPU() bool { return !g.NotGPU }

// ID tells a GPU from the others of a job, whichever process sees it.
func (g GPU) ID() string { return cmp.Or(g.UUID, g.Identity) }

// SpellUUID writes 16 bytes as NVIDIA's tools do.
func SpellUUID(b []byte) string {
	return fmt.Sprintf("GPU-%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Identify gives a GPU that has no UUID an Identity, from its place among those that its platform shows this process.
// Under a mask that place says nothing, and the mask's entry names the GPU. A scheduler that hides the other GPUs
// renumbers them, and AMD's addresses lack their domain, so neither the entry nor the address is enough alone.
func (g *GPU) Identify(ordinal int) {
	if g.UUID != "" {
		return
	}
	number := fmt.Sprint(ordinal)
	if entries := g.Vendor.MaskEntries(); ordinal < len(entries) {
		number = entries[ordinal]
	}
	host, _ := os.Hostname() // nameless hosts count as one
	g.Identity = fmt.Sprintf("GPU %s of %s", number, host)
	if g.PCI != "" {
		g.Identity += " at " + g.PCI
	}
}

// Vendor is a maker's number on the PCI bus.
type Vendor uint32

const (
	NVIDIA Vendor = 0x10de
	AMD    Vendor = 0x1002
	Intel  Vendor = 0x8086
)

// Mask names the variable that limits which of a vendor's GPUs a process sees. The vendor's driver applies it.
func (v Vendor) Mask() string {
	return map[Vendor]string{NVIDIA: "CUDA_VISIBLE_DEVICES", AMD: "ROCR_VISIBLE_DEVICES", Intel: "ZE_AFFINITY_MASK"}[v]
}

// MaskEntries returns the GPUs that this process's mask lists.
func (v Vendor) MaskEntries() []string {
	return strings.FieldsFunc(os.Getenv(v.Mask()), func(r rune) bool { return r == ',' || r == ' ' })
}

// MasksInForce returns a remark on each mask that is set, for a message about a GPU that is not there.
func MasksInForce() (remarks string) {
	for _, vendor := range []Vendor{NVIDIA, AMD, Intel} {
		if value, set := os.LookupEnv(vendor.Mask()); set {
			remarks += fmt.Sprintf(" (%s=%q may hide some)", vendor.Mask(), value)
		}
	}
	return remarks
}

// ErrNoGPU is the failure to find any device of the kind that is wanted.
var ErrNoGPU = errors.New("no GPU is visible")
