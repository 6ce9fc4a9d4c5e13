// Package kerneltest holds what engine/translate makes of a per-atom kernel to the Go method that it was made from.
// It runs the method, the host's loop and the device's kernel on the same seeded atoms and constants.
package kerneltest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/gpu/backend"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/device/devicetest"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

const (
	atoms             = peratom.TileAtoms + 37 // a whole tile, and part of one
	types, stateWidth = 3, 12
	edge, radius      = 4.0, 1.6
	bins              = 64

	// inputs are the fields that start from random numbers.
	inputs = md.V | md.F | md.Energy | atom.Virial | atom.PerAtomState | atom.Result | atom.Stack
)

// Check tests one kernel. kinds lists the names that package peratom has for its parameters' types.
func Check(t *testing.T, receiver any, kernel *peratom.Kernel, kinds string) {
	t.Run(kernel.Name, func(t *testing.T) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		options := device.Options{Kind: devicetest.Kind(), SIMD: "go", Threads: 1}
		if options.Kind != "cpu" {
			options.GPU = fault.Must(backend.Visible(options.Kind, -1))[0].Index
		}
		dev := fault.Must(backend.Open(options))
		defer func() { fault.Raise(dev.Close()) }()
		copier := &transfer.Copier{Memory: dev, Record: comm.Alone().Record}
		tracker := gpu.NewTracker(dev, copier, gpu.Strategy{}, false)

		trials, acted := 40, false
		if kernel.UsesNeighbors {
			trials = 6
		}
		if testing.Short() { // as under a simulator
			trials = min(trials/6, 3)
		}
		for seed := range uint64(trials) {
			method := newMethod(reflect.TypeOf(receiver), strings.Fields(kinds), kernel, rand.New(rand.NewPCG(seed, 1)))
			before := load(tracker, seed)
			want := method.run(before)
			acted = acted || want.differs(outcome{before, idleTotals(kernel, method.call.Bins)}) != ""
			for side, onHost := range map[string]bool{"host": true, "device": false} {
				load(tracker, seed)
				if difference := run(tracker, method.call, onHost).differs(want); difference != "" {
					t.Fatalf("seed %d, with %+v on the %s: %s", seed, method.receiver, side, difference)
				}
			}
		}
		if !acted && !testing.Short() {
			t.Error("the kernel did nothing in any trial, so nothing was compared")
		}
	})
}

// load puts random atoms on the device, in cells, and returns them in the device's order.
func load(tracker *gpu.Tracker, seed uint64) atom.Arrays {
	random, box := rand.New(rand.NewPCG(seed, 2)), md.Box{Hi: md.Vec{edge, edge, edge}}
	model := &device.Model{
		Pair: potential.Fluid(types, radius), Box: box, Listed: box, Subdomain: box, Masses: masses[:types+1],
		Units: md.Units{ToEnergy: 1}, Double: true, StateBytes: 8 * stateWidth,
	}
	fresh := atom.NewArrays(atom.Carried, atoms)
	fresh.Put(atom.PerAtomState, make([]byte, atoms*model.StateBytes))
	for i := range atoms {
		record := atom.Record{ID: int32(i + 1), Type: 1 + random.Int32N(types)}
		record.Mask = random.Uint32N(16) | atom.AllGroup
		for axis := range 3 {
			record.X[axis], record.Image[axis] = edge*random.Float64(), random.Int32N(5)-2
		}
		fresh.SetRecord(i, record)
	}
	tracker.Start(model, &fresh)
	tracker.Wrap(nil)
	tracker.Sort(device.Buffer{})
	onHost := tracker.OnHost(device.Op{Out: inputs})
	for field := range atom.Each(inputs) {
		values := atom.View[float64](onHost.Get(field))
		for k := range values {
			values[k] = number(random)
		}
	}
	return unload(tracker)
}

func unload(tracker *gpu.Tracker) (copied atom.Arrays) {
	for index, data := range tracker.OnHost(device.Op{In: atom.Carried | inputs}) {
		copied[index] = slices.Clone(data)
	}
	return copied
}

func run(tracker *gpu.Tracker, call peratom.Call, onHost bool) (result outcome) {
	var totals peratom.Totals
	tracker.Run(&call, &totals, onHost, "test")
	if call.Partials(atoms) > 0 {
		share := tracker.Total(&totals, true, "test")
		share.Collect()
		result.totals = share.Values
	}
	result.atoms = unload(tracker)
	return result
}

// outcome is all that a kernel leaves.
type outcome struct {
	atoms  atom.Arrays
	totals []float64
}

func idleTotals(kernel *peratom.Kernel, bins int) []float64 {
	return append(make([]float64, kernel.Sums+bins), slices.Repeat([]float64{math.Inf(-1)}, kernel.Maxima)...)
}

func (got outcome) differs(want outcome) string {
	for field := range atom.Each(md.X | inputs) {
		values := func(o outcome) []float64 { return atom.View[float64](o.atoms.Get(field)) }
		if difference := compare(values(got), values(want)); difference != "" {
			return fmt.Sprintf("in %v, %s", field, difference)
		}
	}
	if difference := compare(got.totals, want.totals); difference != "" {
		return "in the totals, " + difference
	}
	return ""
}

var nearOne = 1 + 0x1p-30

// fuses is set where Go's compiler fuses products into sums. The method as written then rounds otherwise.
var fuses = nearOne*nearOne-1 != float64(nearOne*nearOne)-1

func compare(got, want []float64) string {
	if len(got) != len(want) {
		return fmt.Sprintf("there are %d values, and the method gives %d", len(got), len(want))
	}
	for k, value := range want {
		near := fuses && !math.IsInf(value, 0) && math.Abs(got[k]-value) <= 1e-9*max(math.Abs(value), 1)
		if got[k] != value && !near && value != undefined && !(math.IsNaN(got[k]) && math.IsNaN(value)) {
			return fmt.Sprintf("value %d is %v, and the method gives %v", k, got[k], value)
		}
	}
	return ""
}
