// Package device says what a device must do. A device keeps the atoms resident
// and knows nothing of ranks, files or sync strategies.
package device

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/md"
)

// Buffer is device memory, which the host cannot read or write.
type Buffer = atom.Buffer

// Stream is a queue of work that runs in order.
type Stream int

const (
	Compute Stream = iota // every operation, and blocking copies
	Side                  // copies that overlap later steps
)

// Event marks a point in a stream.
type Event interface {
	Record(Stream)
	// Hold makes the stream's later work wait for the recorded point.
	Hold(Stream)
	Reached() bool
	Wait()
}

// Memory allocates and copies. Copies are queued; failures are raised as faults.
type Memory interface {
	Alloc(bytes int) Buffer
	// Free waits for queued work that may use the buffer.
	Free(Buffer)
	AllocPinned(bytes int) []byte
	FreePinned([]byte)
	Upload(to Buffer, from []byte)
	Download(to []byte, from Buffer, on Stream)
	Copy(to, from Buffer)
	// Address returns a buffer as a GPU-aware MPI library takes it. Only such a library may read or write there.
	Address(Buffer) []byte
	NewEvent() Event
	// Wait returns when the compute stream is idle.
	Wait()
}

// Device runs the operations of a time step. It declares nothing itself: the tracker
// calls it with the buffers. A buffer that an operation returns is valid until the next operation.
type Device interface {
	Memory
	Forces
	Neighbors
	Halo
	PerAtom

	Info() Info
	// Start comes before each run. The fields keep their contents from the run before.
	Start(*Model, Link)
	// Close releases all memory, whoever allocated it.
	Close() error
}

// Forces computes the forces and moves the atoms.
type Forces interface {
	KickDrift(*Atoms, KickDrift)
	// PackPositions copies the owned atoms' x into the form that pair kernels read.
	PackPositions(*Atoms)
	// ChangePrecision follows a change of Model.Double during a run. It keeps the lists, and no packed position.
	ChangePrecision()
	// ForceStage does one of the potential's. Its forces are the device's own until Forces has added them up.
	ForceStage(*Atoms, potential.ForceStage, Pass)
	Forces(*Atoms, Pass)
	// Sums returns an atom.Sums with the last pass's tallies, and what else is wanted of the present v and f.
	Sums(atoms *Atoms, wanted md.Sum) Buffer
}

// Neighbors rebuilds the neighbour lists. Its methods are in the order of a rebuild.
type Neighbors interface {
	// Moved reports whether an atom is over Model.Allowance from where the lists saw it.
	Moved() bool
	// Reshape takes in the model's new sub-domain and regions.
	Reshape()
	// Wrap returns atoms through the periodic faces, and packs those outside the sub-domain as records:
	// for each home, in any order, those that it is the first to hold, which it counts; and then the rest.
	Wrap(atoms *Atoms, homes []md.Box) (leavers Buffer, counts []int64)
	// Sort puts the arriving records in the last slots, drops the leavers and orders the atoms by position.
	Sort(atoms *Atoms, arrivals Buffer) (owned int)
	// SelectGhosts notes the atoms in each of Model.Regions, and counts them. lost is the
	// highest id that Wrap found outside Model.Bounds, or 0: telling it here saves a GPU a wait.
	SelectGhosts(*Atoms) (counts []int, lost int32)
	// BuildLists lists exactly the pairs within their cutoff plus the skin.
	BuildLists(*Atoms)
}

// Halo packs and unpacks what passes between atoms and their ghosts.
type Halo interface {
	// PackHalo packs x, id, type, mask or embedding of the selected atoms, region by
	// region. Local regions go straight to the first ghost slots; the rest is returned.
	// Between list builds, a device may move only those ghosts' packed positions.
	PackHalo(*Atoms, md.Field) Buffer
	// UpdateGhostX gives those ghosts their x too, for a kernel that reads its neighbours.
	UpdateGhostX(*Atoms)
	// UnpackHalo fills the remaining ghost slots.
	UnpackHalo(*Atoms, md.Field, Buffer)
	// PackReverseForces adds the many-body forces on local ghosts to their owners, and returns the other ghosts' rows.
	PackReverseForces() Buffer
	// UnpackReverseForces adds the rows that came back, which are in the order of PackHalo's.
	UnpackReverseForces(Buffer)
}

// PerAtom runs the kernels of fixes and computes.
type PerAtom interface {
	// Run applies a kernel to the owned atoms, and stores each tile's totals in partials.
	Run(atoms *Atoms, call *peratom.Call, partials Buffer)
	// Fold joins those totals as the kernel's own Fold does. There is at least one tile.
	Fold(kernel *peratom.Kernel, partials Buffer) Buffer
}

// KickDrift advances a group at constant energy.
type KickDrift struct {
	Group uint32
	Kicks int  // v += ½ dt f/m: one half-kick, or a step's second and the next one's first
	Drift bool // then x += dt v
}

// Pass says what a force pass does besides computing forces. One that drifts never stores f.
type Pass struct {
	Needs md.Needs // energies and virials are computed only when named here
	KickDrift
	Zone
}

// Zone is the atoms that one call of a force stage or a pass takes.
// Only a Model.Overlap has two calls, the interior's first.
type Zone int

const (
	Whole    Zone = iota
	Interior      // atoms that need no other rank's ghosts. A device may leave any of them to the Border
	Border
)

// Tally says how much a pair kernel accumulates besides forces.
type Tally int

const (
	NoTally     Tally = iota
	ScalarTally       // energy and the virial's trace
	TensorTally       // energy and the whole virial
)

// Tally returns the cheapest kernel variant that serves the pass.
func (p Pass) Tally() Tally {
	switch {
	case p.OffDiagonal() || p.Needs.Sums&atom.VirialDiagonal != 0:
		return TensorTally
	case p.Needs.Sums&(md.Potential|md.Virial) != 0 || p.Needs.Fields&md.Energy != 0:
		return ScalarTally
	}
	return NoTally
}

// OffDiagonal reports whether the virial's xy, xz and yz are wanted. If not, a TensorTally may leave them out.
func (p Pass) OffDiagonal() bool {
	return p.Needs.Sums&md.VirialTensor != 0 || p.Needs.Fields&atom.Virial != 0
}

// KeptLookups is the most bytes that a rank on the CPU device keeps from EAM's first pass for its second.
const KeptLookups = 64 << 20

// Info describes an open device.
type Info struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Kernel string `json:"kernel"`
	Driver string `json:"driver,omitempty"`
	// Memory is the bytes that a GPU device has: the free ones under CUDA, and all under OpenCL.
	Memory int64 `json:"memory_bytes"`
	// MaxSlots limits the owned atoms plus the ghosts.
	MaxSlots int `json:"-"`
}

// MaxThreadsPerAtom is the most threads that a GPU gives to one atom's pairs.
const MaxThreadsPerAtom = 8

// Options chooses and configures a device.
type Options struct {
	Kind    string // cpu, cuda or opencl
	SIMD    string // auto, avx512, avx2, neon or go
	Threads int
	GPU     int // its GPU.Index
	// ThreadsPerAtom is a power of two up to MaxThreadsPerAtom, or 0 for the GPU's own rule.
	ThreadsPerAtom int
	// StartThread, if set, is the first call of each thread that the device adds.
	StartThread func()
	// Untimed, if set, runs work that is no part of any step, such as compiling a kernel, with the clock stopped.
	Untimed func(work func())
}

// Link makes the small copies that a device needs for itself, and records them.
type Link interface {
	// ReadCounters waits for the device and copies a few control values to the host.
	ReadCounters(Buffer) []byte
	// WriteConstants copies tables to the device.
	WriteConstants(to Buffer, from []byte)
}
