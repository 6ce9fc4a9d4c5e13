package doctor

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/job"
)

// network is what rank 0 measured with host buffers. A figure is 0 if it had no such peer.
type network struct {
	HaloUS, allreduceUS float64
	Within, Between     float64 // GB/s, to a rank of its own host and of another
}

func measureNetwork(launcher comm.Launcher, options job.Options) (n network) {
	const small, large = 8, 1 << 20
	fault.Raise(job.Launch(launcher, options, func(site *job.Site) {
		world, own := site.World, network{}
		for sameHost, speed := range []*float64{&own.Between, &own.Within} {
			peer := 1 + slices.IndexFunc(site.Ranks[1:], func(f placement.Facts) bool {
				return (f.Host == site.Ranks[0].Host) == (sameHost == 1)
			})
			world.Barrier()
			if peer > 0 && (world.Rank() == 0 || world.Rank() == peer) {
				own.HaloUS = cmp.Or(own.HaloUS, 1e6*exchange(world, peer-world.Rank(), small))
				*speed = large / exchange(world, peer-world.Rank(), large) / 1e9
			}
		}
		own.allreduceUS = 1e6 * median(200, world.Barrier)
		if world.Rank() == 0 {
			n = own
		}
	}))
	return n
}

// exchange returns the seconds in which two ranks swap so many bytes.
func exchange(world *comm.World, peer, bytes int) float64 {
	out, in := slices.Repeat([]byte{1}, bytes), make([]byte, bytes)
	return median(51, func() {
		world.Wait("a measurement", comm.Pending{Request: world.Recv(peer, comm.HaloTag, in), Peer: peer}, comm.Pending{
			Request: world.Send(peer, comm.HaloTag, out), Peer: peer,
		})
	})
}
