package domain

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Slots is the tracker, as the exchange sees it.
type Slots interface {
	Owned() int
	Resize(owned, ghosts int)
}

// Exchange is the protocol between ranks, written once over the devices' pack and unpack.
type Exchange struct {
	World  *comm.World
	Grid   *Grid
	Model  *device.Model
	Peers  []int // from Grid.Fit
	Device device.Device
	Slots  Slots
	Mover  *transfer.Mover

	Separate bool // one message for each peer and image shift, not for each peer
	GPUAware bool // the library takes device buffers
	// Fits refuses a model whose box has changed too far.
	Fits func(*device.Model) error
	// Lenient lets atoms leave through a fixed face. The model counts them.
	Lenient bool

	sending, receiving []int64 // ghosts, for each of Peers
	hostOut, hostIn    []byte
	deviceIn           device.Buffer
	pending            []comm.Pending
}

// Redistribute moves atoms to their owners, sorts them, and chooses new ghosts.
func (e *Exchange) Redistribute() {
	if e.Model.Box != e.Model.Listed {
		e.followBox()
	}
	e.Device.Sort(e.migrate(e.Device.Wrap()))
	counts, lost := e.Device.SelectGhosts()
	if lost != 0 {
		fault.Raisef("step %d: lost atom %d: its position is not finite, or is far outside the box (is the timestep too long?)%s", e.World.Record.Step, lost, e.Model.Limits())
	}

	ghosts := 0
	e.sending = e.sending[:0]
	for region, count := range counts {
		if region < e.Model.LocalRegions {
			ghosts += count
		} else {
			e.sending = append(e.sending, int64(count))
		}
	}
	e.receiving = e.swapCounts(e.sending, e.receiving)
	e.Slots.Resize(e.Slots.Owned(), ghosts+sum(e.receiving))
	e.UpdateGhosts(md.Type)
	if e.Model.Has(potential.Bonds) {
		e.UpdateGhosts(md.ID)
	}
	e.UpdateGhosts(md.X)
}

func (e *Exchange) followBox() {
	peers, err := e.Grid.Fit(e.Model, e.World.Rank())
	if err = cmp.Or(err, e.Fits(e.Model)); err != nil {
		fault.Raisef("step %d: the box has become %.4g: %w", e.World.Record.Step, e.Model.Box.Edges(), err)
	}
	e.Peers = peers
	e.Device.Reshape()
}

// UpdateGhosts copies one field from the owners to their ghosts.
func (e *Exchange) UpdateGhosts(field md.Field) {
	packed := e.Device.PackHalo(field)
	if e.World.Size() > 1 {
		e.Device.UnpackHalo(field, e.cross(packed, e.sending, e.receiving, atom.Width(field)))
	}
}

// Follow does the exchange that comes after one of the potential's sweeps.
func (e *Exchange) Follow(sweep potential.Sweep, pass device.Pass) {
	switch sweep.Halo {
	case potential.Forward:
		e.UpdateGhosts(atom.Embedding)
	case potential.Reverse:
		packed := e.Device.PackReactions()
		if e.World.Size() > 1 {
			e.Device.UnpackReactions(e.cross(packed, e.receiving, e.sending, 8*pass.ReactionWords()))
		}
	}
}

// cross takes items of one width from this device to the peers' devices, and returns theirs.
func (e *Exchange) cross(packed device.Buffer, outCounts, inCounts []int64, width int) device.Buffer {
	record := e.World.Record
	e.deviceIn = device.Resized(e.Device, e.deviceIn, sum(inCounts)*width)
	defer record.Enter(record.Enter(profile.Exchange))
	if e.GPUAware {
		// The library knows nothing of our streams. Even a rank with nothing to
		// send must wait, since its last unpack may still be reading deviceIn.
		e.Mover.Settle()
		e.swap(packed, e.deviceIn, outCounts, inCounts, width, e.Separate)
		return e.deviceIn
	}
	e.hostOut, e.hostIn = e.Mover.HostBuffer(e.hostOut, len(packed)), e.Mover.HostBuffer(e.hostIn, len(e.deviceIn))
	e.Mover.DownloadBehind(e.hostOut, packed, haloLabel("ghosts"))
	e.swap(e.hostOut, e.hostIn, outCounts, inCounts, width, e.Separate)
	e.Mover.UploadAhead(e.deviceIn, e.hostIn, haloLabel("ghosts"))
	return e.deviceIn
}

func sum(counts []int64) (total int) {
	for _, count := range counts {
		total += int(count)
	}
	return total
}

// migrate sends leavers to their new owners and returns the arrivals. The host
// routes them, so they are staged even when the library is GPU-aware.
func (e *Exchange) migrate(leavers device.Buffer) device.Buffer {
	if e.World.Size() == 1 && len(leavers) == 0 {
		return nil
	}
	record, recordBytes := e.World.Record, e.Model.RecordBytes()
	defer record.Enter(record.Enter(profile.Exchange))
	e.hostIn = e.Mover.HostBuffer(e.hostIn, len(leavers))
	e.Mover.DownloadBehind(e.hostIn, leavers, haloLabel("migrants"))

	e.hostOut = e.Mover.HostBuffer(e.hostOut, len(leavers))
	counts := make([]int64, len(e.Peers))
	if counter, ok := e.Device.(leaverCounter); ok {
		counter.CountLeavers(counts)
	}
	var escaped [2]float64 // atoms, and their mass
	record.Do(profile.Streaming, len(leavers), func() { e.route(counts, &escaped) })
	if e.Lenient && e.Model.Space.Leaks() {
		e.World.Reduce(comm.Sum, escaped[:])
		e.Model.Lost = atom.Loss{Atoms: e.Model.Lost.Atoms + int64(escaped[0]), Mass: e.Model.Lost.Mass + escaped[1]}
	}

	arriving := e.swapCounts(counts, nil)
	e.hostIn = e.Mover.HostBuffer(e.hostIn, sum(arriving)*recordBytes)
	e.swap(e.hostOut, e.hostIn, counts, arriving, recordBytes, false)
	e.deviceIn = device.Resized(e.Device, e.deviceIn, len(e.hostIn))
	e.Mover.UploadAhead(e.deviceIn, e.hostIn, haloLabel("migrants"))
	return e.deviceIn
}

// leaverCounter is a device with no atoms to route, which says how many cross each border.
type leaverCounter interface{ CountLeavers([]int64) }

// route sorts the leavers in hostIn into hostOut by their border, and counts them. Those that have escaped come last.
func (e *Exchange) route(counts []int64, escaped *[2]float64) {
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
			routed = append(routed, leaver{len(e.Peers), moved.ID, data})
			continue
		}
		border, inRange := slices.BinarySearch(e.Peers, e.Grid.Owner(moved.X))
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
		if l.border == len(e.Peers) {
			escaped[0], escaped[1] = escaped[0]+1, escaped[1]+e.Model.Masses[atom.View[atom.Record](l.data)[0].Type]
		}
	}
}

// swapCounts tells each peer what it will get over each border, and learns the same from it.
func (e *Exchange) swapCounts(ours, reuse []int64) (theirs []int64) {
	record := e.World.Record
	defer record.Enter(record.Enter(profile.Exchange))
	theirs = append(reuse[:0], ours...)
	ones := slices.Repeat([]int64{1}, len(ours))
	e.swap(atom.Bytes(ours), atom.Bytes(theirs), ones, ones, 8, false)
	return theirs
}

// swap sends and receives buffers that hold, border after border, counts[border] items of the given width.
func (e *Exchange) swap(out, in []byte, outCounts, inCounts []int64, width int, separate bool) {
	record := e.World.Record
	e.pending = e.pending[:0]
	e.eachMessage(in, inCounts, width, separate, func(peer int, data []byte) {
		e.pending = append(e.pending, comm.Pending{Request: e.World.Recv(peer, comm.HaloTag, data), Peer: peer})
	})
	previous := record.Enter(profile.Send)
	e.eachMessage(out, outCounts, width, separate, func(peer int, data []byte) {
		e.pending = append(e.pending, comm.Pending{Request: e.World.Send(peer, comm.HaloTag, data), Peer: peer})
		record.HaloMessages++
		record.HaloBytes += int64(len(data))
	})
	record.Enter(previous)
	e.World.Wait("a halo exchange", e.pending...)
}

// eachMessage cuts a buffer into messages. Both ends know the counts, so both skip the empty ones.
func (e *Exchange) eachMessage(buffer []byte, counts []int64, width int, separate bool, post func(peer int, data []byte)) {
	peers, start, end := e.Peers, 0, 0
	for border, peer := range peers {
		end += int(counts[border]) * width
		if end > start && (separate || border+1 == len(peers) || peers[border+1] != peer) {
			post(peer, buffer[start:end])
			start = end
		}
	}
}

func haloLabel(what string) profile.Transfer {
	return profile.Label(profile.ForHalo, what, "halo")
}
