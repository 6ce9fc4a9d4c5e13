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
	recut              *recut
	travelling         md.Field // whose ghosts are on their way
	hostOut, hostIn    []byte
	deviceIn           device.Buffer
	pending            []comm.Pending
}

type recut struct {
	cuts Cuts
	done func()
}

// Recut has the next Redistribute move the cuts, and call done when the atoms have followed them.
func (e *Exchange) Recut(cuts Cuts, done func()) { e.recut = &recut{cuts, done} }

// Redistribute moves atoms to their owners, sorts them, and chooses new ghosts.
func (e *Exchange) Redistribute() {
	earlier, recut := *e.Grid, e.recut
	if e.recut = nil; recut != nil {
		e.Grid.Cuts = recut.cuts
	}
	if e.Model.Box != e.Model.Listed || recut != nil {
		e.followBox()
	}
	heirs := e.Peers
	if recut != nil {
		heirs = e.Grid.heirs(e.World.Rank(), &earlier, e.Model.Reach())
	}
	e.Device.Sort(e.migrate(e.Device.Wrap(), heirs))
	if recut != nil {
		recut.done()
	}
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
	e.receiving = e.swapCounts(e.Peers, e.sending, e.receiving)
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
	e.SendGhosts(field)
	e.receiveGhosts()
}

// SendGhosts starts that. Zones must come next.
func (e *Exchange) SendGhosts(field md.Field) {
	packed := e.Device.PackHalo(field)
	if e.World.Size() > 1 {
		e.depart(packed, e.sending, e.receiving, atom.Width(field))
		e.travelling = field
	}
}

func (e *Exchange) receiveGhosts() {
	if field := e.travelling; field != 0 {
		e.travelling = 0
		e.Device.UnpackHalo(field, e.arrive())
	}
}

// Zones yields the atoms that can be computed, as the ghosts that they need arrive.
func (e *Exchange) Zones(yield func(device.Zone) bool) {
	last := device.Whole
	if e.travelling != 0 && e.Model.Overlap {
		yield(device.Interior)
		last = device.Border
	}
	e.receiveGhosts()
	yield(last)
}

// Follow starts the exchange that comes after one of the potential's sweeps.
func (e *Exchange) Follow(sweep potential.Sweep, pass device.Pass) {
	switch sweep.Halo {
	case potential.Forward:
		e.SendGhosts(atom.Embedding)
	case potential.Reverse:
		packed := e.Device.PackReactions()
		if e.World.Size() > 1 {
			e.depart(packed, e.receiving, e.sending, 8*pass.ReactionWords())
			e.Device.UnpackReactions(e.arrive())
		}
	}
}

// depart starts items of one width on their way from this device to the peers' devices.
func (e *Exchange) depart(packed device.Buffer, outCounts, inCounts []int64, width int) {
	record := e.World.Record
	e.deviceIn = device.Resized(e.Device, e.deviceIn, sum(inCounts)*width)
	defer record.Enter(record.Enter(profile.Exchange))
	if e.GPUAware {
		// The library knows nothing of our streams. Even a rank with nothing to
		// send must wait, since its last unpack may still be reading deviceIn.
		e.Mover.Settle()
		e.post(e.Peers, packed, e.deviceIn, outCounts, inCounts, width, e.Separate)
		return
	}
	e.hostOut, e.hostIn = e.Mover.HostBuffer(e.hostOut, len(packed)), e.Mover.HostBuffer(e.hostIn, len(e.deviceIn))
	e.Mover.DownloadBehind(e.hostOut, packed, haloLabel("ghosts"))
	e.post(e.Peers, e.hostOut, e.hostIn, outCounts, inCounts, width, e.Separate)
}

// arrive waits for the peers' items.
func (e *Exchange) arrive() device.Buffer {
	record := e.World.Record
	defer record.Enter(record.Enter(profile.Exchange))
	e.wait()
	if !e.GPUAware {
		e.Mover.UploadAhead(e.deviceIn, e.hostIn, haloLabel("ghosts"))
	}
	return e.deviceIn
}

func sum(counts []int64) (total int) {
	for _, count := range counts {
		total += int(count)
	}
	return total
}

// swapCounts tells each peer what it will get over each border, and learns the same from it.
func (e *Exchange) swapCounts(peers []int, ours, reuse []int64) (theirs []int64) {
	record := e.World.Record
	defer record.Enter(record.Enter(profile.Exchange))
	theirs = append(reuse[:0], ours...)
	ones := slices.Repeat([]int64{1}, len(ours))
	e.post(peers, atom.Bytes(ours), atom.Bytes(theirs), ones, ones, 8, false)
	e.wait()
	return theirs
}

// post starts to send and receive buffers that hold, border after border, counts[border] items of the given width.
func (e *Exchange) post(peers []int, out, in []byte, outCounts, inCounts []int64, width int, separate bool) {
	record := e.World.Record
	e.pending = e.pending[:0]
	eachMessage(peers, in, inCounts, width, separate, func(peer int, data []byte) {
		e.pending = append(e.pending, comm.Pending{Request: e.World.Recv(peer, comm.HaloTag, data), Peer: peer})
	})
	previous := record.Enter(profile.Send)
	eachMessage(peers, out, outCounts, width, separate, func(peer int, data []byte) {
		e.pending = append(e.pending, comm.Pending{Request: e.World.Send(peer, comm.HaloTag, data), Peer: peer})
		record.HaloMessages++
		record.HaloBytes += int64(len(data))
	})
	record.Enter(previous)
}

func (e *Exchange) wait() { e.World.Wait("a halo exchange", e.pending...) }

// eachMessage cuts a buffer into messages. Both ends know the counts, so both skip the empty ones.
func eachMessage(peers []int, buffer []byte, counts []int64, width int, separate bool, post func(peer int, data []byte)) {
	start, end := 0, 0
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
