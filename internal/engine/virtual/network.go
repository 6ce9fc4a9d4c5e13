package virtual

import (
	"math/bits"
	"time"

	"github.com/mdsync/mdsync/internal/engine/comm"
)

// traffic is a rank's messages. All ranks exchange halos alike, so a rank's k-th receive
// of one waits for its peer's k-th send. Other messages are paired peer by peer.
type traffic struct {
	halosSent, othersSent []time.Duration
	halosReceived         int
	othersReceived        map[int]int
	inboundFreeAt         time.Duration
	reductionsStarted     [2]int
}

func (r *Rank) Rank() int      { return r.rank }
func (r *Rank) Size() int      { return len(r.SimulatedAs) }
func (r *Rank) Failure() error { return nil }

func (r *Rank) Local() (rank, size int) {
	return r.rank % r.machine.GPUsPerNode, min(r.machine.GPUsPerNode, r.Size())
}

func (r *Rank) Library() comm.Library {
	return comm.Library{Name: "virtual", GPUAware: r.machine.Network.GPUAware, InUse: "the machine file's network"}
}

// request ends at a time that is known once other ranks have come far enough.
type request struct {
	*Rank
	known func() bool
	ends  func() time.Duration // called once
	end   time.Duration
}

func (q *request) settled() bool {
	if q.ends != nil && q.known() {
		q.end, q.ends = q.ends(), nil
	}
	return q.ends == nil
}

func (q *request) Done() bool {
	if !q.settled() {
		q.pause(nil)
	}
	return q.settled() && q.end <= q.now
}

func (q *request) Wait() {
	for !q.settled() {
		q.pause(q.known)
	}
	q.WaitUntil(q.end)
}

// Send is eager: the receiver pays for the bytes.
func (r *Rank) Send(_ int, tag comm.Tag, _ []byte) comm.Request {
	r.now += micro(r.machine.Network.MessageUS)
	if tag == comm.HaloTag {
		r.halosSent = append(r.halosSent, r.now)
	} else {
		r.othersSent = append(r.othersSent, r.now)
	}
	return &request{Rank: r}
}

// Recv takes one message at a time off the wire.
// It leaves data as it is, which suits a count: the peer's is like the rank's own.
func (r *Rank) Recv(peer int, tag comm.Tag, data []byte) comm.Request {
	network := &r.machine.Network
	log, number, delay := &r.SimulatedAs[peer].halosSent, r.halosReceived, micro(network.HaloUS)
	if tag == comm.HaloTag {
		r.halosReceived++
	} else {
		if r.othersReceived == nil {
			r.othersReceived = map[int]int{}
		}
		log, number, delay = &r.SimulatedAs[peer].othersSent, r.othersReceived[peer], micro(network.AllreduceUS)
		r.othersReceived[peer]++
	}
	speed, posted := network.Bandwidth, r.now
	if r.machine.Node(peer) == r.machine.Node(r.rank) {
		speed = network.NodeBandwidth
	}
	return &request{Rank: r, known: func() bool { return number < len(*log) }, ends: func() time.Duration {
		r.inboundFreeAt = max(r.inboundFreeAt, max((*log)[number], posted)+delay) + moving(len(data), speed)
		return r.inboundFreeAt
	}}
}

type reduction struct {
	parts [][]float64 // by simulated rank
	count int
	last  time.Duration
}

// Allreduce takes log₂ of the ranks in rounds, from when the last one joins.
func (r *Rank) Allreduce(channel comm.Channel, op comm.Op, values []float64) comm.Request {
	r.reductionsStarted[channel]++
	if len(r.reductions[channel]) < r.reductionsStarted[channel] {
		r.reductions[channel] = append(r.reductions[channel], &reduction{parts: make([][]float64, len(r.Simulated))})
	}
	joint := r.reductions[channel][r.reductionsStarted[channel]-1]
	joint.parts[r.Index], joint.count, joint.last = values, joint.count+1, max(joint.last, r.now)
	if joint.count == len(r.Simulated) {
		r.combine(op, joint.parts)
		joint.parts = nil
	}
	rounds := bits.Len(uint(r.Size() - 1))
	return &request{
		Rank: r, known: func() bool { return joint.count == len(r.Simulated) },
		ends: func() time.Duration { return joint.last + time.Duration(rounds)*micro(r.machine.Network.AllreduceUS) },
	}
}

func (c *Cluster) combine(op comm.Op, parts [][]float64) {
	for k := range parts[0] {
		sum, most := 0.0, parts[0][k]
		for index, part := range parts {
			sum, most = sum+float64(c.Simulated[index].weight*part[k]), max(most, part[k])
		}
		for _, part := range parts {
			part[k] = most
			if op == comm.Sum {
				part[k] = sum
			}
		}
	}
}
