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
	call.StateWidth = t.model.StateBytes / 8
	totals.Kernel, totals.OnHost, totals.Additive = call.Kernel, onHost, call.Sums+call.Bins
	op := device.Op{Name: asker, In: call.Reads(), Out: call.Out, InOut: call.InOut}
	if !onHost {
		op.Name = call.Name
		if call.UsesNeighbors {
			op.In |= peratom.NeighborFields
		}
		totals.Buffer = device.Resized(t.device, totals.Buffer, 8*call.Partials(t.owned))
		t.device.Run(t.onDevice(op), call, totals.Buffer)
		return
	}
	if call.UsesNeighbors {
		t.findNear(call, asker)
	}
	atoms := t.OnHost(op)
	if call.Counts { // a predicted host runs no kernel
		totals.Partials = make([]float64, call.Partials(0))
	}
	t.copier.Record.Do(profile.Streaming, t.owned*op.Bytes(t.model), func() { call.RunAll(atoms, t.owned, totals) })
}

// findNear brings the atoms down with their ghosts, which the host's own copies lack.
func (t *Tracker) findNear(call *peratom.Call, asker string) {
	record, slots := t.copier.Record, t.owned+t.ghosts
	onDevice := t.onDevice(device.Op{Name: asker, In: peratom.NeighborFields})
	visit := record.Enter(profile.Sync)
	for field := range atom.Each(peratom.NeighborFields) {
		to := t.copier.HostBuffer(t.near.Get(field), slots*atom.Width(field))
		t.near.Put(field, to)
		t.copier.Download(to, onDevice.Get(field).First(len(to)), profile.Label(profile.ForFix, field.String(), asker))
	}
	visit.Leave()
	record.Do(profile.Pairing, t.owned, func() {
		call.Near = peratom.NewNear(&t.near, slots, call.Radius, t.model.PairReaches2())
	})
}

// Total folds a kernel's sums, and brings this rank's share to the host: at once, or as output would.
func (t *Tracker) Total(totals *peratom.Totals, atOnce bool, asker string) *transfer.PartialSums {
	kernel := totals.Kernel
	if totals.OnHost || totals.Buffer.Len() == 0 {
		return &transfer.PartialSums{Values: kernel.Fold(totals.Partials, nil), Additive: totals.Additive}
	}
	return t.share(t.device.Fold(kernel, totals.Buffer), totals.Additive, atOnce, asker)
}

// Sums is Total for an atom.Sums.
func (t *Tracker) Sums(wanted md.Sum, atOnce bool, asker string) *transfer.PartialSums {
	return t.share(t.deviceSums(wanted), atom.AdditiveSums, atOnce, asker)
}

func (t *Tracker) share(sums device.Buffer, additive int, atOnce bool, asker string) *transfer.PartialSums {
	record := t.copier.Record
	defer record.Enter(profile.Sync).Leave()
	share := &transfer.PartialSums{HostCopy: t.sums.Spare(t.copier), Additive: additive}
	label := profile.Label(profile.ForFix, "sums", asker)
	if atOnce {
		share.HostCopy.FillBehind(sums, label)
	} else {
		t.outputFiller()(share.HostCopy, sums, label)
	}
	return share
}
