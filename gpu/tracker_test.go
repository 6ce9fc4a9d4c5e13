package gpu

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu/backend"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// audited returns a tracker whose atoms are on the device, with an audit.
func audited(t *testing.T) *Tracker {
	dev, err := backend.Open(device.Options{Kind: "cpu", SIMD: "go", Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	copier := &transfer.Copier{Memory: dev, Record: comm.Alone().Record}
	model := &device.Model{Double: true, Skin: 1, Pair: potential.Fluid(1, 0)}
	tracker := NewTracker(dev, copier, Strategy{}, true)
	tracker.Start(model, new(atom.NewArrays(atom.Carried, 3)))
	return tracker
}

func onDevice(t *Tracker, op device.Op) *atom.Arrays { return new(t.onDevice(op).InHostMemory()) }

func positions(t *Tracker) []md.Vec {
	batch := &transfer.OutputBatch{}
	t.Fetch([]transfer.Request{{Asker: "test", Needs: md.Needs{Fields: md.X}}}, batch)
	defer batch.Release()
	return batch.Arrays.X()
}

func TestOnlyAStaleFieldMoves(t *testing.T) {
	tracker := audited(t)
	for k, step := range []struct {
		op     device.Op
		copies int64
	}{{device.Op{}, 1}, {device.Op{In: md.X, InOut: md.V}, 1}, {device.Op{InOut: md.X}, 2}} {
		tracker.onDevice(step.op)
		positions(tracker)
		bytes := tracker.copier.Record.Totals[profile.Route{Purpose: profile.ForOutput, What: "x", Asker: "test"}].Bytes
		if bytes != 3*24*step.copies {
			t.Errorf("%d bytes after operation %d", bytes, k)
		}
	}
}

func TestAuditPoisonsAStaleCopy(t *testing.T) {
	tracker := audited(t)
	kept := positions(tracker)
	onDevice(tracker, device.Op{InOut: md.X}).X()[0][0] = 7
	if stale := kept[0][0]; !math.IsNaN(stale) || positions(tracker)[0][0] != 7 {
		t.Errorf("the stale copy holds %v", stale)
	}
}

func TestHostWriteGoesUpOnceAndOnlyWhenRead(t *testing.T) {
	tracker := audited(t)
	uploaded := func() int64 {
		route := profile.Route{Purpose: profile.ForFix, What: "v", Upload: true, Asker: "heater"}
		return tracker.copier.Record.Totals[route].Bytes
	}
	for range 2 {
		tracker.OnHost(device.Op{Name: "heater", InOut: md.V}).V()[2][1] += 7
		tracker.onDevice(device.Op{InOut: md.X})
	}
	if stale := new(tracker.buffers.InHostMemory()).V()[2][1]; uploaded() != 0 || !math.IsNaN(stale) {
		t.Errorf("%d bytes went up unasked, and the device's stale copy holds %v", uploaded(), stale)
	}
	for range 2 {
		if v := onDevice(tracker, device.Op{In: md.V}).V()[2][1]; v != 14 || uploaded() != 3*24 {
			t.Errorf("the device reads %v after %d bytes", v, uploaded())
		}
	}
}

func TestHostWriteSparesAnOutputUnderWay(t *testing.T) {
	tracker, batch := audited(t), &transfer.OutputBatch{}
	tracker.Fetch([]transfer.Request{{Needs: md.Needs{Fields: md.X}}}, batch)
	tracker.OnHost(device.Op{InOut: md.X}).X()[0][0] = 7
	if before, after := batch.Arrays.X()[0][0], positions(tracker)[0][0]; before != 0 || after != 7 {
		t.Errorf("the earlier output has %v, and the later %v", before, after)
	}
}

func TestMisuseIsNamed(t *testing.T) {
	for want, misuse := range map[string]func(*Tracker){
		`operation "sly" wrote v without declaring it`: func(t *Tracker) {
			onDevice(t, device.Op{Name: "sly", In: md.V}).V()[1][2] = 1
		},
		`operation "early" reads f, which is not`: func(t *Tracker) {
			t.onDevice(device.Op{Name: "early", In: md.F})
		},
		`operation "sly" wrote x without declaring it`: func(t *Tracker) {
			t.OnHost(device.Op{Name: "sly", In: md.X}).X()[1][2] = 1
		},
		`operation "sums" reads an energy or a virial`: func(t *Tracker) { t.Sums(md.Potential, true, "") },
		`operation "pairs" reads packed, which is not`: func(t *Tracker) {
			t.onDevice(device.Op{Out: atom.PackedPositions})
			t.OnHost(device.Op{InOut: md.X})
			t.onDevice(device.Op{Name: "pairs", In: atom.PackedPositions})
		},
		"output asks for x, which is not computed": func(t *Tracker) { t.onDevice(device.Op{Invalidates: md.X}) },
	} {
		tracker := audited(t)
		if err := fault.Try(func() { misuse(tracker); positions(tracker) }); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if granted := onDevice(audited(t), device.Op{In: md.X}); granted.V() != nil || granted.X() == nil {
		t.Error("an operation's buffers are not those that it declared")
	}
}
