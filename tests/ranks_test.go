package tests

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/md"
)

// delaying launches goroutine ranks whose messages are late by seeded amounts.
type delaying struct {
	comm.Goroutines
	seed uint64
	// gpuAware claims to take device buffers.
	gpuAware bool
}

// reachingDevices lets goroutine ranks take device buffers. The CPU device's need nothing.
var reachingDevices = func(c comm.Comm) comm.Comm { return c }

func (d delaying) Launch(body func(comm.Comm) error) error {
	return d.Goroutines.Launch(func(c comm.Comm) error {
		return body(lateComm{reachingDevices(c), rand.New(rand.NewPCG(d.seed, uint64(c.Rank()))), d.gpuAware})
	})
}

type lateComm struct {
	comm.Comm
	random   *rand.Rand
	gpuAware bool
}

type lateRequest struct {
	comm.Request
	polls int
}

func (r *lateRequest) Done() bool {
	r.polls--
	return r.polls < 0 && r.Request.Done()
}

func (c lateComm) late(start func() comm.Request) comm.Request {
	if c.random.IntN(2000) == 0 {
		time.Sleep(time.Millisecond)
	}
	return &lateRequest{start(), c.random.IntN(3) * c.random.IntN(20)}
}

func (c lateComm) Send(peer int, tag comm.Tag, data []byte) comm.Request {
	return c.late(func() comm.Request { return c.Comm.Send(peer, tag, data) })
}

func (c lateComm) Recv(peer int, tag comm.Tag, data []byte) comm.Request {
	return c.late(func() comm.Request { return c.Comm.Recv(peer, tag, data) })
}

func (c lateComm) Allreduce(channel comm.Channel, op comm.Op, values []float64) comm.Request {
	return c.late(func() comm.Request { return c.Comm.Allreduce(channel, op, values) })
}

func (c lateComm) Library() comm.Library { return comm.Library{Name: "late", GPUAware: c.gpuAware} }

// Under the stand-in driver the streams are late too, and odd seeds take the GPU-aware path.
func TestDelaysChangeNoBit(t *testing.T) {
	t.Parallel()
	runs := map[bool]uint64{true: 50, false: 4}[full]
	var first []any
	for seed := range runs {
		direct := seed%2 == 1 && onGPU == tagged("standin") // goroutines cannot read a real GPU's memory
		var gathered [][]md.Vec
		options := job.Options{
			Threads: 1, Fingerprint: true, Halo: of("coalesced separate")[seed/2%2],
			GPUAware: map[bool]string{false: "off", true: "on"}[direct],
		}
		options.Strategy = gpu.Strategies()[slices.Index(strategies, of("async async reduce")[seed%3])]
		options.Observers = []md.Observer{
			observer{
				md.Needs{Fields: md.X},
				11,
				func(f md.Frame) { gathered = append(gathered, slices.Clone(f.Positions())) },
			},
		}
		s := inProcess(t, delaying{8, seed, true}, options, reference("slab.toml"), "processors.grid=[2,1,4]")
		bits := []any{s.Thermo, gathered}
		for _, rank := range s.PerRank {
			bits = append(bits, rank.Fingerprint)
		}
		if seed == 0 {
			first = bits
			agree(t, s.Thermo, thermoRows(read(reference("slab.thermo"))), tolerance{1e-2, 1e-1})
		}
		if !reflect.DeepEqual(bits, first) || s.Halo.GPUAware != direct {
			t.Fatalf("seed %d gives other bits (GPU-aware: %v)", seed, s.Halo.GPUAware)
		}
		if staged := s.LinkBytes["halo_down"] + s.LinkBytes["halo_up"]; (staged == 0) != direct {
			t.Errorf("seed %d stages %d bytes of ghosts and migrants (GPU-aware: %v)", seed, staged, direct)
		}
	}
}

// deaf loses rank 1's halo messages once the run is under way.
type deaf struct {
	comm.Comm
	sent int
}

type never struct{}

func (never) Done() bool { return false }

func (c *deaf) Send(peer int, tag comm.Tag, data []byte) comm.Request {
	if tag == comm.HaloTag && c.Rank() == 1 {
		c.sent++
		if c.sent > 8 {
			time.Sleep(time.Second) // so that rank 0 runs out of patience first
			return never{}
		}
	}
	return c.Comm.Send(peer, tag, data)
}

type deafening struct{ comm.Goroutines }

func (d deafening) Launch(body func(comm.Comm) error) error {
	return d.Goroutines.Launch(func(c comm.Comm) error { return body(&deaf{Comm: c}) })
}

func TestStuckRankIsReported(t *testing.T) {
	t.Parallel()
	program := must(job.Load("lj", []string{"lattice.cells=[5,5,5]", "processors.timeout=0.3"}, nil))
	_, err := job.Run(context.Background(), deafening{2}, program, job.Options{})
	wantText(t, fmt.Sprint(err), "step ", "rank 0 has waited 300ms for rank 1 in a halo exchange")
}

// The model is the one in docs/cluster.md.
func TestHaloTrafficFollowsTheCostModel(t *testing.T) {
	t.Parallel()
	const cells, density, reach = 6, 0.8442, 2.8
	for _, grid := range [][3]int{{2, 1, 1}, {2, 2, 1}, {2, 2, 2}, {3, 3, 3}, {4, 4, 4}} {
		ranks, edge := grid[0]*grid[1]*grid[2], cells*math.Cbrt(4/density)
		peers, ownImages, ownVolume := 1, 1, 1.0
		for _, n := range grid {
			peers *= min(n, 3)
			if n == 1 {
				ownImages, ownVolume = 3*ownImages, ownVolume*(edge+2*reach)
			} else {
				ownVolume *= edge
			}
		}
		bytes := 24 * density * (math.Pow(edge+2*reach, 3) - ownVolume)
		for mode, messages := range map[string]int{"coalesced": peers - 1, "separate": 27 - ownImages} {
			// The difference of two runs is one step without a list build, in a fluid that has melted.
			traffic := func(steps int) summary.Halo {
				return inProcess(t, comm.Goroutines(ranks), job.Options{
					Device: "cpu", Halo: mode, Threads: 1,
				}, "lj", "velocity.temperature=5", fmt.Sprint("run.steps=", steps),
					fmt.Sprintf("lattice.cells=[%d,%d,%d]", cells*grid[0], cells*grid[1], cells*grid[2])).Halo
			}
			before, after := traffic(61), traffic(62)
			counted := float64(after.Bytes-before.Bytes) / float64(ranks)
			t.Logf("%v %s: %d messages, %.0f bytes; model %.0f", grid, mode, messages, counted, bytes)
			if after.Messages-before.Messages != int64(ranks*messages) || math.Abs(counted/bytes-1) > 0.05 {
				t.Errorf("%v %s: %d messages and %.0f bytes a rank, want %d and %.0f",
					grid, mode, (after.Messages-before.Messages)/int64(ranks), counted, messages, bytes)
			}
		}
	}
}

func TestRanksTimesAddUp(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		s := f.run(3, append(small("thermo.every=5"), "--sync", v[0], "--barrier="+v[1])...)
		var atoms int
		var wall float64
		for _, rank := range s.PerRank {
			in := rank.Seconds
			atoms, wall = atoms+rank.Atoms, wall+in.Wall/3
			agree(f, []row{{"wall": in.Wall, "comm": in.Comm}}, []row{
				{"wall": in.Comp + in.Comm + in.Sync + in.Output, "comm": in.P2P + in.Coll + in.Barrier},
			}, tolerance{value: 1e-12})
			if !(0 < in.Send && in.Send < in.P2P && 0 < in.Allreduce && in.Allreduce < in.Coll) ||
				(in.Barrier > 0) != (v[1] == "true") {
				f.Errorf("rank %d: %+v", rank.Rank, in)
			}
		}
		agree(f, []row{{"atoms": float64(atoms), "wall": s.Seconds.Wall, "fom": s.FOM}},
			[]row{{"atoms": 500, "wall": wall, "fom": 0.05 / wall}}, tolerance{value: 1e-9})
	}, strategies, of("false true"))
}
