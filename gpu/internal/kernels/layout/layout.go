// Package layout has the constants and structs that Go and the GPU kernels share.
// go generate ./internal/style writes each of them in C, with a check of its size.
//
// A struct marked //mdsync:align is aligned to that many bytes in a kernel, so that one instruction can load it.
package layout

import (
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/md"
)

const (
	// BlockThreads is the threads that share local memory. A block sums one tile of a per-atom kernel.
	BlockThreads = peratom.TileAtoms

	MaxLevel            = potential.MaxLevel
	BinSumWords         = peratom.BinSumWords
	BinSumUnit          = peratom.BinSumUnit
	MirroredSums        = potential.MirroredSums
	RealSums            = potential.RealSums
	FixedPointBias      = float64(device.FixedPointBias)
	LargestReverseForce = float64(device.LargestReverseForce)

	Whole    = device.Whole
	Interior = device.Interior
	Border   = device.Border
)

// The counters, by which a rebuild reports to the host.
const (
	LeaverCounter = iota
	LostIDCounter
	LongestListCounter
	GhostCounters // and on, one for each region
)

// The places of the values of atom.Sums. Those from ForceMaxSum on are maxima.
const (
	KineticSum  = unsafe.Offsetof(atom.Sums{}.Kinetic) / 8
	VirialSum   = unsafe.Offsetof(atom.Sums{}.Virial) / 8 // the potential energy follows it
	Force2Sum   = unsafe.Offsetof(atom.Sums{}.Force2) / 8
	ForceMaxSum = unsafe.Offsetof(atom.Sums{}.ForceMax) / 8
	CulpritSum  = unsafe.Offsetof(atom.Sums{}.NonFiniteID) / 8
	SumCount    = atom.SumsBytes / 8
)

type (
	Vec      = md.Vec
	Tensor   = md.Tensor
	Box      = md.Box
	Image    = peratom.Image
	Stack    = peratom.Stack
	Neighbor = peratom.Neighbor
	Record   = atom.Record
	Cells    = device.Cells
	Region   = device.Region
)

//mdsync:align 16
type ProductSum = potential.ProductSum

// Model is what the kernels need of device.Model.
type Model struct {
	Box, Subdomain, Bounds        Box
	Quantum, PerQuantum, Timestep float64
	Types                         int64
	OpenAxes                      int64 // a bit for each axis that is not periodic
}

// Species describes one atom type.
type Species struct {
	Mass, HalfKick float64
	// Below and above these squared distances, float32 settles whether a pair is listed.
	SurelyListed2, SurelyUnlisted2 float32
}

// Term holds the coefficients of two atom types, with lengths in quanta. The second half of a name is a table's.
//
//mdsync:align 16
type Term[Real float32 | float64] struct {
	Cutoff2, Sigma2OrScale, ForceScale, Offset, EnergyScaleOrLowest Real
	IncomingOrBase, Outgoing, RPhi                                  int32 // EAM's first rows
}

// Shape says how the rows of EAM or of a table are laid out.
type Shape struct {
	PerDr, LastRow, Drho, RhoMax, LastRhoRow float64 // EAM's
	Bits, EnergyRows, Narrow                 int64   // a table's
}

// BatchSlots is the neighbours in a Batch.
const BatchSlots = 4

// Batch is a piece of a list whose loads overlap. An atom fills its last one with its own slot.
//
//mdsync:align 16
type Batch struct{ Slot [BatchSlots]int32 }

// Candidate is an atom in one load. Its rough position settles all but the closest calls of a list build.
//
//mdsync:align 16
type Candidate struct {
	X, Y, Z float32
	Slot    int32
}

// Bin is an atom's place among the cells.
//
//mdsync:align 8
type Bin struct {
	Cell    int32 // −1 for an atom that has left the sub-domain
	Arrival int32 // its turn in the cell, which varies from run to run
}

// Route says where a leaving atom goes.
//
//mdsync:align 8
type Route struct {
	Home int32
	Turn int32 // among those with that home, which varies from run to run
}

// Ghost names the owned atom that a region needs an image of.
type Ghost struct{ Source, Region int32 }

//mdsync:align 16
type Complex struct{ Re, Im float64 }
