// Package cpu is the SIMD device. Its memory is its own, so that a missing copy
// shows here as it would on a GPU.
package cpu

import (
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Device implements device.Device. Work is split into fixed blocks of atoms, and
// sums are added block by block, so no result depends on the number of threads.
type Device struct {
	memory
	family  kernel.Family
	pool    *pool
	workers []*worker

	model          *device.Model
	kernels        kernel.Set
	halfKicks      []float64
	parts          []part
	bondReaches2   []float64
	keeping        int  // the columns of a kernel.Kept
	bonded, paired bool // whether any part needs each atom's own list, and the clusters' lists

	// The current operation, kept here so that a step allocates no closure.
	atoms         atom.Arrays
	owned, ghosts int
	pass          device.Pass
	stage         potential.ForceStage
	allowance     float64
	wanted        md.Sum
	call          *peratom.Call
	partials      []float64
	tasks         struct{ kickDrift, packX, stage, forces, sum, call, pack, unpack, ghostX, clear, returns task }

	// Pair kernels read positions while a fused pass writes the next ones.
	positions, next []byte
	blocks          []block
	arena           arena
	listedAt        []md.Vec
	embeddedEnergy  []float64
	sums            [1]atom.Sums
	folded          []float64

	bins
	migration
	halo
	reverseForces
}

type block struct {
	// border has the clusters that need other ranks' ghosts, even without Model.Overlap, which so changes no sum.
	list, border  storedList
	keys          []termsKey       // that the lists' segments refer to
	terms         [][]kernel.Terms // by part, for those keys
	near          kernel.Neighbors
	stageForces   *kernel.Results // what the force stages, or the interior's call, have found so far
	tallies, sums atom.Sums
	moved         bool
}

// worker is one thread's scratch space.
type worker struct {
	pairs         kernel.Pairs
	kickDrift     kernel.KickDrift
	packPositions kernel.PackPositions
	shift         kernel.Shift
	displacements kernel.Displacements
	products      kernel.Products
	widened       []uint32
	lister
	bonder
	leavers []leaver
	lost    int32
}

// Open makes a device that runs the named kernels on the given number of threads.
func Open(options device.Options) (device.Device, error) {
	family, err := kernel.Choose(options.SIMD)
	if err != nil {
		return nil, fault.Input(err)
	}
	d := &Device{family: family, pool: newPool(options.Threads, options.StartThread)}
	for range options.Threads {
		d.workers = append(d.workers, &worker{})
	}
	d.tasks.kickDrift = d.kickDriftBlock
	d.tasks.packX = d.packPositionsBlock
	d.tasks.stage = d.stageBlock
	d.tasks.forces = d.forcesBlock
	d.tasks.sum = d.sumBlock
	d.tasks.call = d.callBlock
	d.tasks.pack = d.packPiece
	d.tasks.unpack = d.unpackBlock
	d.tasks.ghostX, d.tasks.clear, d.tasks.returns = d.ghostXPiece, d.clearReverseForces, d.returnPiece
	return d, nil
}

func (d *Device) Info() device.Info {
	return device.Info{Kind: "cpu", Name: "CPU", Kernel: d.family.Name, MaxSlots: device.MaxSlots}
}

func (d *Device) Close() error {
	d.pool.close()
	return nil
}

func (d *Device) Start(model *device.Model, _ device.Link) {
	before := d.model
	d.model = model
	d.halfKicks = model.HalfKicks()
	d.usePrecision(before != nil && before.Double == model.Double)
	d.bondReaches2 = model.BondReaches2()
	d.bonded = model.Has(potential.ManyBodyForces)
	d.paired = model.Has(potential.Pairs) || model.Has(potential.Densities)
	for _, w := range d.workers {
		w.known = nil
	}
	d.Reshape()
}

func (d *Device) usePrecision(same bool) {
	d.kernels = d.family.Mixed
	if d.model.Double {
		d.kernels = d.family.Double
	}
	d.loadParts(same)
	for _, w := range d.workers {
		w.packPositions.PerQuantum, w.pairs.PerQuantum = 1/d.model.Quantum(), 1/d.model.Quantum()
	}
}

func (d *Device) ChangePrecision() {
	d.usePrecision(false)
	d.resizePositions()
	d.eachBlock(d.owned, func(_, block int) {
		b := &d.blocks[block]
		b.list.rescale(d.model.Double)
		b.border.rescale(d.model.Double)
		d.fillTerms(b)
	})
}

func (d *Device) resizePositions() {
	bytes := (d.owned + d.ghosts + kernel.Cluster) * d.model.PositionBytes()
	d.positions, d.next = resized(d.positions, bytes), resized(d.next, bytes)
}

func (d *Device) Reshape() {
	for _, w := range d.workers {
		copy(w.packPositions.Origin[:], d.model.Subdomain.Lo[:])
	}
}

// begin comes first in each operation.
func (d *Device) begin(atoms *device.Atoms) {
	d.atoms, d.owned, d.ghosts, d.listed = atoms.InHostMemory(), atoms.Owned, atoms.Ghosts, atoms.Listed
}

// eachBlock runs work on every block of n atoms.
func (d *Device) eachBlock(n int, work task) {
	d.pool.run((n+kernel.BlockAtoms-1)/kernel.BlockAtoms, work)
}

// blockRange returns the atoms of one block out of n.
func blockRange(block, n int) (first, end int) {
	return block * kernel.BlockAtoms, min((block+1)*kernel.BlockAtoms, n)
}

func (d *Device) position(positions []byte, slot int) unsafe.Pointer {
	return unsafe.Pointer(&positions[slot*d.model.PositionBytes()])
}

// resized returns values at a new length, or a larger replacement with no contents.
func resized[T any](values []T, n int) []T {
	if n > cap(values) {
		values = atom.Make[T](device.WithSpare(n))
	}
	return values[:n]
}
