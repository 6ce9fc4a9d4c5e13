package gpudevice

import (
	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

type haloState struct {
	offsets          histogram
	selected, packed device.Buffer
	local, total     int
}

func (d *Device) SelectGhosts(atoms *device.Atoms) (counts []int, lost int32) {
	d.count(atoms)
	x, regions := atoms.Get(md.X), len(d.model.Regions)
	choose := func(selected device.Buffer) {
		selectGhosts{
			Owned: d.owned, RegionCount: regions, Regions: d.regions, X: x,
			histogramArguments: d.offsets.arguments(), Counters: d.counters, Ghosts: selected,
		}.run(d)
	}
	d.reset(&d.offsets, regions*d.warps(d.owned))
	choose(none)
	d.scan(&d.offsets)

	counters := d.readCounters(d.counters)
	d.local, d.total = 0, 0
	for region, count := range counters[layout.GhostCounters:] {
		counts = append(counts, int(count))
		d.total += int(count)
		if region < d.model.LocalRegions {
			d.local = d.total
		}
	}
	if d.total > 0 {
		choose(d.resize(&d.selected, bytesOf[layout.Ghost](d.total)))
	}
	return counts, counters[layout.LostIDCounter]
}

func (d *Device) PackHalo(atoms *device.Atoms, field md.Field) device.Buffer {
	d.count(atoms)
	// The counts change only before a list build, which packs the positions afresh.
	d.resizePositions()
	d.resize(&d.packed, (d.total-d.local)*atom.Width(field))

	values := pack{
		N: d.total, Images: d.local, Owned: d.owned, Ghosts: d.selected, Values: atoms.Get(field), Packed: d.packed,
	}
	switch field {
	case md.X:
		edges := d.model.Box.Edges()
		packHaloX{
			N: d.total, Images: d.local, Owned: d.owned, Ghosts: d.selected, X: atoms.Get(md.X), Packed: d.packed,
			Regions: d.regions, Model: d.modelBuffer, Type: atoms.Get(md.Type), Positions: d.positions,
			EdgeX: edges[0], EdgeY: edges[1], EdgeZ: edges[2],
		}.run(d)
	case md.ID, md.Type, md.Mask:
		values.run(d, packInts)
	default:
		values.run(d, packReals)
	}
	return d.packed
}

// UpdateGhostX has nothing to do, since PackHalo gives every ghost its x.
func (d *Device) UpdateGhostX(*device.Atoms) {}

func (d *Device) UnpackHalo(atoms *device.Atoms, field md.Field, received device.Buffer) {
	d.count(atoms)
	first := d.owned + d.local
	if field != md.X {
		d.Copy(atoms.Get(field).From(first*atom.Width(field)), received)
		return
	}
	unpackHaloX{
		N: d.ghosts - d.local, First: first, Received: received, X: atoms.Get(md.X), Model: d.modelBuffer,
		Type: atoms.Get(md.Type), Positions: d.positions,
	}.run(d)
}
