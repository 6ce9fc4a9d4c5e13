package gpu

import (
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// plan turns what observers need into what the device must provide.
func (t *Tracker) plan(needs md.Needs) md.Needs {
	if t.strategy.HostKinetic && needs.Sums&md.Kinetic != 0 {
		needs.Sums &^= md.Kinetic
		needs.Fields |= md.V
		if len(t.model.Masses) > 2 {
			needs.Fields |= md.Type
		}
	}
	return needs
}

func (t *Tracker) outputFiller() filler {
	if t.strategy.Async {
		return (*transfer.HostCopy).FillLater
	}
	return (*transfer.HostCopy).Fill
}

// Fetch adds what the requests need to a batch for the host. This one mechanism serves every strategy.
func (t *Tracker) Fetch(requests []transfer.Request, batch *transfer.OutputBatch) {
	var declared md.Needs
	for _, request := range requests {
		declared = declared.With(request.Needs)
	}
	wanted := t.plan(declared)
	wanted.Fields &= t.present & atom.Observable
	if missing := wanted.Fields &^ t.valid.Computed(); missing != 0 {
		fault.Raisef("output asks for %v, which is not computed", missing)
	}
	var sums device.Buffer
	if wanted.Sums != 0 {
		sums = t.deviceSums(wanted.Sums | atom.NonFiniteID)
	}
	t.audit.verify()
	record := t.copier.Record
	defer record.Enter(profile.Sync).Leave()

	batch.Owned = t.owned
	for field := range atom.Each(wanted.Fields | t.strategy.Always&atom.Observable&t.valid.Computed()) {
		t.forOutput(field, wanted.Fields&field != 0, t.askers(requests, md.Needs{Fields: field}))
		batch.AddField(field, t.latest[atom.Index(field)], t.model.Width(field))
	}
	if wanted.Sums != 0 {
		hostCopy := t.sums.Spare(t.copier)
		label := profile.Label(profile.ForOutput, "sums", t.askers(requests, md.Needs{Sums: wanted.Sums}))
		t.outputFiller()(hostCopy, sums, label)
		batch.AddSums(hostCopy)
	}
	if wanted.Sums != declared.Sums {
		batch.Masses = t.model.Masses
	}
}

// FetchResult adds the last per-atom compute's result to a batch.
func (t *Tracker) FetchResult(name, asker string, batch *transfer.OutputBatch) {
	t.audit.verify()
	t.forOutput(atom.Result, true, asker)
	batch.AddComputed(name, t.latest[atom.Index(atom.Result)], t.owned)
}

func (t *Tracker) forOutput(field md.Field, read bool, asker string) {
	if t.valid.Acquire(Host, field, 0) == 0 {
		return
	}
	label, unread := profile.Label(profile.ForOutput, field.String(), asker), t.extent()
	if read {
		unread -= t.owned
	}
	label.Unread = int64(unread * t.model.Width(field))
	t.download(field, t.outputFiller(), label)
}

// askers names the observers that a copy serves, or else the strategy that insists on it.
func (t *Tracker) askers(requests []transfer.Request, copied md.Needs) string {
	var names []string
	for _, request := range requests {
		if needs := t.plan(request.Needs); needs.Fields&copied.Fields != 0 || needs.Sums&copied.Sums != 0 {
			names = append(names, request.Asker)
		}
	}
	if names == nil {
		return "strategy " + t.strategy.Name
	}
	return strings.Join(names, ", ")
}

// Unload returns the owned atoms, for a restart file or a command that reads or changes them.
func (t *Tracker) Unload(purpose profile.Purpose, asker string) (atoms atom.Arrays) {
	t.audit.verify()
	for field := range atom.Each((atom.Carried | md.F) &^ md.Payload & t.present) {
		to := t.copier.Record.Make(t.owned * t.model.Width(field))
		atoms.Put(field, to)
		if t.valid[Device]&field == 0 {
			t.copier.Record.Do(profile.Streaming, len(to), func() { copy(to, t.latest[atom.Index(field)].Data) })
			continue
		}
		t.copier.Download(to, t.buffers.Get(field).First(len(to)), profile.Label(purpose, field.String(), asker))
	}
	return atoms
}
