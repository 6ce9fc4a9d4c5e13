package tests

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/md"
)

// Pairs start a hair inside or outside cutoff plus skin, and close in with no rebuild. Only the first kind may meet.
func TestDeviceListsAreExact(t *testing.T) {
	t.Parallel()
	const pairs, cutoff, skin, hair = 300, 2.5, 0.3, 1e-9
	matrix(t, func(f folder, v []string) {
		types, random := atoi(v[3]), rand.New(rand.NewPCG(1, 2))
		edge := float64(atoi(v[2]))
		data := &datafile.Data{
			Atoms: &listing.Atoms{}, Box: md.Box{Hi: md.Vec{edge, edge, edge}}, Masses: []float64{0, 1, 1}[:types+1],
		}
		for k := range pairs {
			direction := md.Vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			first := atom.Record{ID: int32(2*k + 1), Type: 1, Mask: 1}
			second := atom.Record{ID: int32(2*k + 2), Type: int32(types), Mask: 1}
			for axis, site := range [3]int{k % 7, k / 7 % 7, k / 49} {
				unit := direction[axis] / math.Hypot(math.Hypot(direction[0], direction[1]), direction[2])
				first.X[axis] = edge/7*float64(site) + random.Float64()
				second.X[axis], second.V[axis] = first.X[axis]+unit*(cutoff+skin+hair*float64(2*(k%2)-1)), -100*unit
			}
			data.Atoms.Add(first, nil)
			data.Atoms.Add(second, nil)
		}
		stage := config.Stage{Settings: config.DefaultSettings()}
		stage.Pair = potential.Fluid(types, cutoff)
		stage.Run.Steps, stage.Neighbor.Every = 1, 100

		met := 0
		count := observer{md.Needs{Fields: md.ID | md.Energy}, 1, func(frame md.Frame) {
			for i, id := range frame.IDs() {
				if frame.Energies()[i] != 0 {
					met++
					if (id-1)/2%2 == 1 {
						f.Errorf("atom %d's partner was beyond reach", id)
					}
				}
			}
		}}
		options := job.Options{SIMD: v[0], Precision: v[1], Observers: []md.Observer{count}}
		_, err := job.Run(context.Background(), comm.Goroutines(1), programOf(data, stage), options)
		if err != nil || met != pairs {
			f.Errorf("%d atoms met their partner, want %d: %v", met, pairs, err)
		}
	}, kernels(), of("mixed double"), of("70 100000"), of("1 2"))
}
