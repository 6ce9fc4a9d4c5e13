package domain

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// migrate sends leavers to their new owners, who are among the new owners, and returns the arrivals.
// The device routes them, so they travel as ghosts do.
func (e *Exchange) migrate(newOwners []int) device.Buffer {
	homes := make([]md.Box, len(newOwners))
	for k, rank := range newOwners {
		homes[k] = e.Grid.Subdomain(rank)
	}
	leavers, counts := e.Atoms.Wrap(homes)
	recordBytes := e.Model.RecordBytes()
	routed := sum(counts) * recordBytes
	e.lose(leavers.From(routed))
	if e.World.Size() == 1 {
		return device.Buffer{}
	}
	arriving := e.swapCounts(newOwners, counts, nil)
	e.startMessages(messageLayout{"migrants", newOwners, counts, arriving, recordBytes}, leavers.First(routed))
	return e.finishMessages()
}

// lose counts the atoms that no rank takes, if they may leave. Otherwise it ends the run.
func (e *Exchange) lose(strays device.Buffer) {
	counting := e.Lenient && e.Model.Space.Leaks()
	if strays.Len() == 0 && !counting {
		return
	}
	record := e.World.Record
	defer record.Enter(profile.Exchange).Leave()
	var escaped [2]float64 // atoms, and their mass
	for _, stray := range e.fetch(strays) {
		switch {
		case atom.Inside(&e.Model.Box, &stray.X):
			fault.Raisef(
				"step %d: lost atom %d: it moved past the neighbouring ranks between list builds (rebuild more often)",
				record.Step, stray.ID,
			)
		case !e.Lenient:
			fault.Raisef("step %d: lost atom %d: it left through a fixed face (thermo_modify lost ignore lets it go)",
				record.Step, stray.ID)
		}
		escaped[0], escaped[1] = escaped[0]+1, escaped[1]+e.Model.Masses[stray.Type]
	}
	if counting {
		e.World.Reduce(comm.Sum, escaped[:])
		e.Model.Lost = atom.Loss{Atoms: e.Model.Lost.Atoms + int64(escaped[0]), Mass: e.Model.Lost.Mass + escaped[1]}
	}
}

// fetch returns records in the order of their ids, since a GPU packs in any.
func (e *Exchange) fetch(packed device.Buffer) (records []atom.Record) {
	if packed.Len() == 0 {
		return nil
	}
	e.hostOut = e.Copier.HostBuffer(e.hostOut, packed.Len())
	e.Copier.DownloadBehind(e.hostOut, packed, haloLabel("migrants"))
	for data := range slices.Chunk(e.hostOut, e.Model.RecordBytes()) {
		records = append(records, atom.View[atom.Record](data)[0])
	}
	slices.SortFunc(records, func(a, b atom.Record) int { return cmp.Compare(a.ID, b.ID) })
	return records
}
