package gpu

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/mdsync/mdsync/gpu/backend"
	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/device/devicetest"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/md"
)

const benchCells, benchAtoms = 20, 4 * 20 * 20 * 20

func must[T any](value T, err error) T {
	fault.Raise(err)
	return value
}

// shaken puts a strongly shaken fcc crystal at the standard case's density on a device. Nothing moves.
func shaken(b *testing.B, simd string, model device.Model) (*Tracker, *domain.Exchange) {
	spacing, random := math.Cbrt(4/0.8442), rand.New(rand.NewPCG(1, 1))
	atoms := atom.NewArrays(atom.Carried, benchAtoms)
	for i := range benchAtoms {
		record := atom.Record{ID: int32(i + 1), Type: 1, Mask: atom.AllGroup}
		for axis, cell := range [3]int{i / 4 % benchCells, i / 4 /
			benchCells % benchCells, i / 4 / benchCells / benchCells} {
			record.X[axis] = spacing * (float64(cell) + system.Lattices["fcc"].Basis[i%4][axis] + 0.4*random.Float64())
		}
		atoms.SetRecord(i, record)
	}
	model.Box.Hi = md.Vec{benchCells * spacing, benchCells * spacing, benchCells * spacing}
	model.Masses, model.Units.ToEnergy = []float64{0, 1}, 1
	grid := domain.NewGrid(model.Box, atom.Space{}, domain.Cell{}, make([]domain.Seat, 1), false)
	grid.Fit(&model, 0)

	dev := must(backend.Open(device.Options{Kind: devicetest.Kind(), SIMD: simd, Threads: 1}))
	b.Cleanup(func() { fault.Raise(dev.Close()) })
	copier := &transfer.Copier{Memory: dev, Record: comm.Alone().Record}
	tracker := NewTracker(dev, copier, Strategy{}, false)
	tracker.Start(&model, &atoms)
	exchange := &domain.Exchange{World: comm.Alone(), Grid: grid, Model: &model, Device: dev, Atoms: tracker}
	exchange.Redistribute()
	tracker.BuildLists()
	return tracker, exchange
}

func BenchmarkKernels(b *testing.B) {
	lj := device.Model{Skin: 0.3}
	lj.Pair = potential.Fluid(1, 2.5)
	eam := device.Model{Skin: 0.46} // copper's proportions
	eam.Pair = potential.NewPair(
		potential.SuttonChen(0.01, 1.68, 39, 9, 6, 2.3).EAM([]int{0}).Part(potential.Everywhere),
	)
	step := func(sums md.Sum) func(*Tracker, *domain.Exchange) {
		return func(d *Tracker, _ *domain.Exchange) {
			d.Forces(device.Pass{
				Needs: md.Needs{Sums: sums}, KickDrift: device.KickDrift{Group: atom.AllGroup, Kicks: 1},
			})
			if sums != 0 {
				d.deviceSums(sums)
			}
		}
	}
	for _, c := range []struct {
		name  string
		model device.Model
		work  func(*Tracker, *domain.Exchange)
	}{
		{"lj", lj, step(0)},
		{"energy", lj, step(md.Kinetic | md.Potential)},
		{"diagonal", lj, step(md.Kinetic | atom.VirialDiagonal)},
		{"tensor", lj, step(md.Kinetic | md.VirialTensor)},
		{"density", eam, func(d *Tracker, _ *domain.Exchange) { d.ForceStage(eam.ForceStages[0], device.Pass{}) }},
		{"density+eam", eam, func(d *Tracker, e *domain.Exchange) {
			d.ForceStage(eam.ForceStages[0], device.Pass{})
			e.UpdateGhosts(atom.Embedding)
			step(0)(d, e)
		}},
		{"ghosts", lj, func(_ *Tracker, e *domain.Exchange) { e.UpdateGhosts(md.X) }},
		{"sort", lj, func(_ *Tracker, e *domain.Exchange) { e.Redistribute() }},
		{"lists", lj, func(d *Tracker, _ *domain.Exchange) { d.BuildLists() }},
	} {
		for _, family := range kernel.Available() {
			for _, precision := range []string{"mixed", "double"} {
				b.Run(c.name+"/"+family.Name+"/"+precision, func(b *testing.B) {
					runtime.LockOSThread()
					model := c.model
					model.Double = precision == "double"
					dev, exchange := shaken(b, family.Name, model)
					for b.Loop() {
						c.work(dev, exchange)
						dev.Wait()
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchAtoms, "ns/atom")
				})
			}
		}
	}
}
