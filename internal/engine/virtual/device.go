package virtual

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/md"
)

// Load is what a device with no atoms cannot find out for itself.
type Load struct {
	Pair hardware.Pair
	// Density is the box's, and Crowding that around an atom.
	Density, Crowding float64
	Rebuilds          int64   // the steps after which a check finds an atom too far
	Scale             float64 // of the force pass's time
}

// Device has no atoms, and takes the time that the machine file says.
type Device struct {
	queue
	Load
	model *device.Model
	link  device.Link

	remoteGhosts, allGhosts int
	reverseForceBytes       int
	age                     int64 // force passes since the lists were built
}

// NewDevice gives the rank a fresh one.
func (r *Rank) NewDevice() *Device { return &Device{queue: queue{Rank: r}} }

func (d *Device) Info() device.Info {
	return device.Info{
		Kind: d.machine.Device.Kind, Name: d.machine.Description, Kernel: "predicted", MaxSlots: math.MaxInt,
	}
}

func (d *Device) Close() error     { return nil }
func (d *Device) Reshape()         {}
func (d *Device) ChangePrecision() {}

func (d *Device) Start(model *device.Model, link device.Link) {
	d.model, d.link = model, link
	d.pairing = d.machine.Host.PairNS * d.Scale * d.atomNS() / d.machine.Pair.LJ.AtomNS
}

// crowded scales a cost that was found for so many listed neighbours, unless that is 0.
func (d *Device) crowded(cost, neighbors float64) float64 {
	reach := d.model.Reach()
	if neighbors > 0 {
		return cost * 4 / 3 * math.Pi * reach * reach * reach * d.Crowding / neighbors
	}
	return cost
}

func (d *Device) atomNS() float64 { return d.crowded(d.Pair.AtomNS, d.Pair.Neighbors) }

// pass takes the time of streaming an operation's fields for so many slots.
func (d *Device) pass(atoms *device.Atoms, launches, slots int) {
	d.stream(launches, slots*atoms.Op.Bytes(d.model))
}

// readCounter waits for a GPU.
func (d *Device) readCounter() {
	if d.machine.Device.Kind != "cpu" {
		d.link.ReadCounters(d.Alloc(4))
	}
}

func (d *Device) PackPositions(atoms *device.Atoms) { d.pass(atoms, 1, atoms.Owned) }

func (d *Device) KickDrift(atoms *device.Atoms, _ device.KickDrift) { d.pass(atoms, 1, atoms.Owned) }

func (d *Device) Moved() bool {
	d.readCounter()
	return d.age >= d.Rebuilds
}

// densityShare is the part of EAM's time that its first force stage takes, as on the CPU device.
const densityShare = 1.0 / 3

// share returns the part of the atoms that is in a zone.
func (d *Device) share(zone device.Zone) float64 {
	interior := 1.0
	for axis, edge := range d.model.Subdomain.Edges() {
		if edge < d.model.Listed.Edges()[axis] {
			interior *= max(edge-2*d.model.Reach(), 0) / edge
		}
	}
	return [...]float64{device.Whole: 1, device.Interior: interior, device.Border: 1 - interior}[zone]
}

// ForceStage leaves its time to Forces, unless a halo can hide behind it.
func (d *Device) ForceStage(atoms *device.Atoms, _ potential.ForceStage, pass device.Pass) {
	d.pass(atoms, 1, 0)
	if d.model.Overlap {
		d.enqueue(device.Compute, 0, each(atoms.Owned, densityShare*d.share(pass.Zone)*d.Scale*d.atomNS()))
	}
	d.reverseForceBytes = 8 * pass.ReverseForceWords()
}

func (d *Device) PackReverseForces() device.Buffer {
	d.stream(1, (d.allGhosts-d.remoteGhosts)*d.reverseForceBytes)
	return d.Alloc(d.remoteGhosts * d.reverseForceBytes)
}

func (d *Device) UnpackReverseForces(rows device.Buffer) { d.stream(1, rows.Len()) }

func (d *Device) Forces(atoms *device.Atoms, pass device.Pass) {
	// The whole tensor costs about three times what the energy does.
	tallies := [...]float64{device.ScalarTally: 1, device.TensorTally: 3}[pass.Tally()]
	perAtom := d.atomNS() * (1 + float64(tallies*d.machine.Device.Tally))
	if d.model.Overlap && d.model.ForceStages != nil {
		perAtom -= float64(densityShare * d.atomNS())
	}
	computing := each(atoms.Owned, d.share(pass.Zone)*d.Scale*perAtom)
	if pass.Zone == device.Interior {
		d.enqueue(device.Compute, 1, computing)
		return
	}
	d.enqueue(device.Compute, 1, micro(d.Scale*d.Pair.FixedUS)+computing)
	d.age++
}

func (d *Device) Sums(atoms *device.Atoms, _ md.Sum) device.Buffer {
	d.pass(atoms, 2, atoms.Owned)
	return d.Alloc(atom.SumsBytes)
}

func (d *Device) Run(atoms *device.Atoms, call *peratom.Call, _ device.Buffer) {
	d.pass(atoms, 1, atoms.Owned)
	if call.UsesNeighbors {
		d.search(atoms)
	}
}

// search takes the time of finding every atom's neighbours.
func (d *Device) search(atoms *device.Atoms) {
	d.enqueue(device.Compute, 5,
		each(atoms.Owned, d.crowded(d.Scale*d.machine.Device.ListNS, d.machine.Pair.LJ.Neighbors)))
}

func (d *Device) UpdateGhostX(*device.Atoms) {}

func (d *Device) Fold(kernel *peratom.Kernel, partials device.Buffer) device.Buffer {
	d.stream(1, partials.Len())
	if kernel.Counts {
		return d.Alloc(partials.Len() / kernel.BinWords())
	}
	return d.Alloc(8 * kernel.Totals())
}

// within returns the atoms of the sub-domain that lie in a region. Rounding to float32 makes it the same on every rank.
func (d *Device) within(region md.Box) int {
	atoms, own := d.Density, d.model.Subdomain
	for axis := range 3 {
		atoms *= max(min(region.Hi[axis], own.Hi[axis])-max(region.Lo[axis], own.Lo[axis]), 0)
	}
	return int(math.Round(float64(float32(atoms))))
}

// Wrap takes the atoms within a layer of each face to cross it between two list builds, and as many to arrive.
// It and Sort leave their time to BuildLists.
func (d *Device) Wrap(atoms *device.Atoms, homes []md.Box) (leavers device.Buffer, counts []int64) {
	const skins = 0.12 // as in the standard fluid
	d.pass(atoms, 1, 0)
	if d.model.Subdomain != d.model.Box {
		d.readCounter()
	}
	counts, bytes := make([]int64, len(homes)), 0
	for k, region := range d.model.Regions[d.model.LocalRegions:] {
		if d.age > 0 {
			counts[k] = int64(d.within(atom.Grown(region.Box, float64(skins*d.model.Skin)-d.model.Reach())))
			bytes += int(counts[k]) * d.model.RecordBytes()
		}
	}
	if bytes > 0 {
		d.stream(1, 2*bytes)
	}
	return d.Alloc(bytes), counts
}

func (d *Device) Sort(atoms *device.Atoms, arrivals device.Buffer) (owned int) {
	d.pass(atoms, 7, 0)
	return atoms.Owned - arrivals.Len()/d.model.RecordBytes()
}

func (d *Device) SelectGhosts(atoms *device.Atoms) (counts []int, lost int32) {
	d.pass(atoms, 3, 0)
	d.readCounter()
	d.remoteGhosts, d.allGhosts = 0, 0
	for k, region := range d.model.Regions {
		counts = append(counts, d.within(region.Box))
		d.allGhosts += counts[k]
		if k >= d.model.LocalRegions {
			d.remoteGhosts += counts[k]
		}
	}
	return counts, 0
}

func (d *Device) PackHalo(atoms *device.Atoms, field md.Field) device.Buffer {
	d.pass(atoms, 1, d.allGhosts)
	return d.Alloc(d.remoteGhosts * atom.Width(field))
}

func (d *Device) UnpackHalo(atoms *device.Atoms, _ md.Field, _ device.Buffer) {
	d.pass(atoms, 1, d.remoteGhosts)
}

func (d *Device) BuildLists(atoms *device.Atoms) {
	d.search(atoms)
	d.readCounter()
	d.age = 0
}
