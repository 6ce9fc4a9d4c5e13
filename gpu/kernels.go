package gpu

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/md"
)

// Run applies a kernel on the host or the device, and leaves its sums there.
func (t *Tracker) Run(call *peratom.Call, totals *peratom.Totals, onHost bool, asker string) {
	call.KeptWidth = t.model.Kept / 8
	totals.Kernel, totals.OnHost, totals.Additive = call.Kernel, onHost, call.Sums+call.Bins
	if !onHost {
		totals.Buffer = device.Resized(t.device, totals.Buffer, 8*call.Partials(t.owned))
		t.device.Run(call, totals.Buffer)
		return
	}
	op := device.Op{Name: asker, In: call.Reads(), Out: call.Out, InOut: call.InOut}
	if call.Social {
		t.findNear(call, asker)
	}
	atoms := t.OnHost(op)
	if call.Counts { // for a prediction too, which runs no kernel
		totals.Partials = make([]float64, call.Bins)
	}
	t.mover.Record.Do(profile.Streaming, t.owned*op.Bytes(t.model), func() { call.RunAll(atoms, t.owned, totals) })
}

// findNear brings the atoms down with their ghosts, which the host's own copies lack.
func (t *Tracker) findNear(call *peratom.Call, asker string) {
	record, slots := t.mover.Record, t.owned+t.ghosts
	onDevice := deviceAccess{t}.Declare(device.Op{Name: asker, In: peratom.Surroundings})
	previous := record.Enter(profile.Sync)
	for field := range atom.Each(peratom.Surroundings) {
		to := t.mover.HostBuffer(t.near.Get(field), slots*atom.Width(field))
		t.near.Put(field, to)
		t.mover.Download(to, onDevice.Get(field).First(len(to)), profile.Label(profile.ForFix, field.String(), asker))
	}
	record.Enter(previous)
	record.Do(profile.Pairing, t.owned, func() {
		call.Near = peratom.NewNear(&t.near, slots, call.Radius, t.model.PairReaches2())
	})
}

// Total folds a kernel's sums, and brings this rank's share to the host: at once, or as output would.
func (t *Tracker) Total(totals *peratom.Totals, atOnce bool, asker string) *transfer.Share {
	kernel := totals.Kernel
	if totals.OnHost || totals.Buffer.Len() == 0 {
		return &transfer.Share{Values: kernel.Fold(totals.Partials, nil), Additive: totals.Additive}
	}
	return t.share(t.device.Fold(kernel, totals.Buffer), totals.Additive, atOnce, asker)
}

// Sums is Total for an atom.Sums.
func (t *Tracker) Sums(wanted md.Sum, atOnce bool, asker string) *transfer.Share {
	return t.share(t.device.Sums(wanted), atom.AdditiveSums, atOnce, asker)
}

func (t *Tracker) share(sums device.Buffer, additive int, atOnce bool, asker string) *transfer.Share {
	record := t.mover.Record
	defer record.Enter(record.Enter(profile.Sync))
	share := &transfer.Share{Mirror: t.sums.Spare(t.mover), Additive: additive}
	label := profile.Label(profile.ForFix, "sums", asker)
	if atOnce {
		share.Mirror.FillBehind(sums, label)
	} else {
		t.outputFiller()(share.Mirror, sums, label)
	}
	return share
}
