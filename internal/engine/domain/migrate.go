package domain

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
)

// migrate sends leavers to their new owners, who are among the heirs, and returns the arrivals.
// The host routes them, so they are staged even when the library is GPU-aware.
func (e *Exchange) migrate(leavers device.Buffer, heirs []int) device.Buffer {
	if e.World.Size() == 1 && len(leavers) == 0 {
		return nil
	}
	record, recordBytes := e.World.Record, e.Model.RecordBytes()
	defer record.Enter(record.Enter(profile.Exchange))
	e.hostIn = e.Mover.HostBuffer(e.hostIn, len(leavers))
	e.Mover.DownloadBehind(e.hostIn, leavers, haloLabel("migrants"))

	e.hostOut = e.Mover.HostBuffer(e.hostOut, len(leavers))
	counts := make([]int64, len(heirs))
	if counter, ok := e.Device.(leaverCounter); ok {
		counter.CountLeavers(counts)
	}
	var escaped [2]float64 // atoms, and their mass
	record.Do(profile.Streaming, len(leavers), func() { e.route(heirs, counts, &escaped) })
	if e.Lenient && e.Model.Space.Leaks() {
		e.World.Reduce(comm.Sum, escaped[:])
		e.Model.Lost = atom.Loss{Atoms: e.Model.Lost.Atoms + int64(escaped[0]), Mass: e.Model.Lost.Mass + escaped[1]}
	}

	arriving := e.swapCounts(heirs, counts, nil)
	e.hostIn = e.Mover.HostBuffer(e.hostIn, sum(arriving)*recordBytes)
	e.post(heirs, e.hostOut, e.hostIn, counts, arriving, recordBytes, false)
	e.wait()
	e.deviceIn = device.Resized(e.Device, e.deviceIn, len(e.hostIn))
	e.Mover.UploadAhead(e.deviceIn, e.hostIn, haloLabel("migrants"))
	return e.deviceIn
}

// leaverCounter is a device with no atoms to route, which says how many cross each border.
type leaverCounter interface{ CountLeavers([]int64) }

// route sorts the leavers in hostIn into hostOut by their border, and counts them. Those that have escaped come last.
func (e *Exchange) route(heirs []int, counts []int64, escaped *[2]float64) {
	type leaver struct {
		border int
		id     int32
		data   []byte
	}
	var routed []leaver
	recordBytes := e.Model.RecordBytes()
	for data := range slices.Chunk(e.hostIn, recordBytes) {
		moved := &atom.View[atom.Record](data)[0]
		if !atom.Inside(&e.Model.Box, &moved.X) {
			if !e.Lenient {
				fault.Raisef("step %d: lost atom %d: it left through a fixed face (thermo_modify lost ignore lets it go)", e.World.Record.Step, moved.ID)
			}
			routed = append(routed, leaver{len(heirs), moved.ID, data})
			continue
		}
		border, inRange := slices.BinarySearch(heirs, e.Grid.Owner(moved.X))
		if !inRange {
			fault.Raisef("step %d: lost atom %d: it moved past the neighbouring ranks between list builds (rebuild more often)", e.World.Record.Step, moved.ID)
		}
		counts[border]++
		routed = append(routed, leaver{border, moved.ID, data})
	}
	// A GPU packs in any order, and the result must not depend on it.
	slices.SortFunc(routed, func(a, b leaver) int { return cmp.Or(a.border-b.border, cmp.Compare(a.id, b.id)) })
	for k, l := range routed {
		copy(e.hostOut[k*recordBytes:], l.data)
		if l.border == len(heirs) {
			escaped[0], escaped[1] = escaped[0]+1, escaped[1]+e.Model.Masses[atom.View[atom.Record](l.data)[0].Type]
		}
	}
}
