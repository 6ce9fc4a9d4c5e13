package gpudevice

import (
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/kernels/layout"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

type sortState struct {
	cells            device.Cells
	starts           histogram
	grid, bins, keys device.Buffer
	records          device.Buffer

	homes               []md.Box
	homeBuffer, heading device.Buffer // the second counts the leavers for each home, and for none
	leavers             int
}

func (d *Device) asRecords(records device.Buffer, atoms *device.Atoms) recordArguments {
	return recordArguments{
		PayloadWords: d.model.Payload / 8, StateWords: d.model.StateBytes / 8, Records: records, Id: atoms.Get(md.ID),
		Type: atoms.Get(md.Type), Mask: atoms.Get(md.Mask), Image: atoms.Get(md.Image), X: atoms.Get(md.X),
		V: atoms.Get(md.V), Payload: atoms.Get(md.Payload), State: atoms.Get(atom.PerAtomState),
	}
}

func (d *Device) binned() binArguments {
	return binArguments{Bins: d.bins, Starts: d.starts.counts, Keys: d.keys}
}

func (d *Device) Wrap(atoms *device.Atoms, homes []md.Box) (leavers device.Buffer, counts []int64) {
	d.count(atoms)
	d.zero(d.counters)
	// Nobody leaves the only rank of a closed box, so it need not wait for the counts.
	leaks := d.model.Subdomain != d.model.Box || d.model.Space.Leaks()
	if leaks {
		d.zero(d.resize(&d.heading, 4*(len(homes)+1)))
	}
	if !slices.Equal(homes, d.homes) {
		d.homes = homes
		d.store(&d.homeBuffer, atom.Bytes(homes))
	}
	// The sort's buffers are free until it begins.
	routes := routeArguments{
		Routes: d.resize(&d.bins, bytesOf[layout.Route](d.owned)), Sources: d.resize(&d.keys, 4*d.owned),
		Heading: d.heading,
	}
	wrapAtoms{
		Owned: d.owned, Model: d.modelBuffer, Counters: d.counters, Id: atoms.Get(md.ID),
		Image: atoms.Get(md.Image), X: atoms.Get(md.X), HomeCount: len(homes), Homes: d.homeBuffer,
		routeArguments: routes,
	}.run(d)
	d.leavers = 0
	if !leaks {
		return none, nil
	}
	for _, count := range d.readCounters(d.heading) {
		counts, d.leavers = append(counts, int64(count)), d.leavers+int(count)
	}
	d.resize(&d.records, d.leavers*d.model.RecordBytes())
	packLeavers{N: d.leavers, routeArguments: routes, recordArguments: d.asRecords(d.records, atoms)}.run(d)
	return d.records, counts[:len(homes)]
}

func (d *Device) Sort(atoms *device.Atoms, arrivals device.Buffer) (owned int) {
	d.count(atoms)
	arriving := arrivals.Len() / d.model.RecordBytes()
	unpackRecords{N: arriving, FirstSlot: d.owned - arriving, recordArguments: d.asRecords(arrivals, atoms)}.run(d)
	if cells := device.NewCells(d.model, md.Vec{0.5, 0.5, 0.5}, d.owned); cells != d.cells {
		d.cells = cells
		d.store(&d.grid, atom.Bytes([]device.Cells{cells}))
	}
	d.bin(d.owned, atoms.Get(md.X), d.modelBuffer, atoms.Get(md.ID))

	staying := d.owned - d.leavers
	d.resize(&d.records, staying*d.model.RecordBytes())
	sortRecords{N: d.owned, binArguments: d.binned(), recordArguments: d.asRecords(d.records, atoms)}.run(d)
	unpackRecords{
		N: staying, Starts: d.starts.counts, Cells: d.cells.Total(), recordArguments: d.asRecords(d.records, atoms),
	}.run(d)
	return staying
}

// bin puts the first n slots into cells. See countCells and fillCells for the null cases.
func (d *Device) bin(n int, x, model, ids device.Buffer) {
	d.resize(&d.bins, bytesOf[layout.Bin](n))
	d.resize(&d.keys, 4*n)
	d.reset(&d.starts, d.cells.Total())
	countCells{N: n, Grid: d.grid, Model: model, X: x, Bins: d.bins, histogramArguments: d.starts.arguments()}.run(d)
	d.scan(&d.starts)
	fillCells{N: n, Bins: d.bins, Starts: d.starts.counts, Id: ids, Keys: d.keys}.run(d)
}
