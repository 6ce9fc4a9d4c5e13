package domain

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
)

// messageLayout describes two buffers that hold, border after border, so many items of one width.
type messageLayout struct {
	what    string
	peers   []int // by border
	out, in []int64
	width   int
}

// messagesInFlight is the messages that are under way.
type messagesInFlight struct {
	what            string
	hostOut, hostIn []byte
	deviceIn        device.Buffer
	pending         []comm.Pending
}

// startMessages starts items on their way from this device to the peers' devices.
func (e *Exchange) startMessages(c messageLayout, packed device.Buffer) {
	record := e.World.Record
	e.what, e.deviceIn = c.what, device.Resized(e.Device, e.deviceIn, sum(c.in)*c.width)
	defer record.Enter(profile.Exchange).Leave()
	if e.GPUAware {
		// The library knows nothing of our streams. Even a rank with nothing to
		// send must wait, since its last unpack may still be reading deviceIn.
		e.Copier.WaitForDevice()
		e.post(c, e.Device.Address(packed), e.Device.Address(e.deviceIn), e.Separate)
		return
	}
	e.hostOut, e.hostIn = e.Copier.HostBuffer(e.hostOut, packed.Len()), e.Copier.HostBuffer(e.hostIn, e.deviceIn.Len())
	e.Copier.DownloadBehind(e.hostOut, packed, haloLabel(c.what))
	e.post(c, e.hostOut, e.hostIn, e.Separate)
}

// finishMessages waits for the peers' items.
func (e *Exchange) finishMessages() device.Buffer {
	record := e.World.Record
	defer record.Enter(profile.Exchange).Leave()
	e.wait()
	if !e.GPUAware {
		e.Copier.UploadAhead(e.deviceIn, e.hostIn, haloLabel(e.what))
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
	if len(peers) == 0 { // a lone rank spends no time on messages
		return nil
	}
	record := e.World.Record
	defer record.Enter(profile.Exchange).Leave()
	theirs = append(reuse[:0], ours...)
	ones := slices.Repeat([]int64{1}, len(ours))
	e.post(messageLayout{"counts", peers, ones, ones, 8}, atom.Bytes(ours), atom.Bytes(theirs), false)
	e.wait()
	return theirs
}

func (e *Exchange) post(c messageLayout, out, in []byte, separate bool) {
	record := e.World.Record
	e.pending = e.pending[:0]
	c.eachMessage(in, c.in, separate, func(peer int, data []byte) {
		e.pending = append(e.pending, comm.Pending{Request: e.World.Recv(peer, comm.HaloTag, data), Peer: peer})
	})
	visit := record.Enter(profile.Send)
	c.eachMessage(out, c.out, separate, func(peer int, data []byte) {
		e.pending = append(e.pending, comm.Pending{Request: e.World.Send(peer, comm.HaloTag, data), Peer: peer})
		record.HaloMessages++
		record.HaloBytes += int64(len(data))
	})
	visit.Leave()
}

func (e *Exchange) wait() {
	if len(e.pending) > 0 {
		e.World.Record.Counts.Waits++
		e.World.Wait("a halo exchange", e.pending...)
	}
}

// eachMessage cuts a buffer into messages. Both ends know the counts, so both skip the empty ones.
func (c messageLayout) eachMessage(buffer []byte, counts []int64, separate bool, post func(peer int, data []byte)) {
	start, end := 0, 0
	for border, peer := range c.peers {
		end += int(counts[border]) * c.width
		if end > start && (separate || border+1 == len(c.peers) || c.peers[border+1] != peer) {
			post(peer, buffer[start:end])
			start = end
		}
	}
}

func haloLabel(what string) profile.Transfer {
	return profile.Label(profile.ForHalo, what, "halo")
}
