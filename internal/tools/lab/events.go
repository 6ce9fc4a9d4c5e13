package lab

import (
	"context"
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/md"
)

// event is one operation of a run, or one step's output, with the tracker's state after it.
type event struct {
	step          int64
	name          string
	side          gpu.Side
	reads, writes md.Field
	requests      []transfer.Request // if it is the output

	present md.Field
	valid   gpu.Validity[md.Field]
	copies  []profile.Transfer
	skipped []profile.StaleRead

	// How many copies and stale reads there had been before it.
	copiesBefore, skippedBefore int
}

// watched is a run on one rank, event by event.
type watched struct {
	*summary.Summary
	events []event
}

// watch takes the plain time step, in which the kicks, the drift and the forces are separate operations.
func watch(ctx context.Context, program *config.Program, strategy gpu.Strategy, forget md.Field) watched {
	var w watched
	var record *profile.Record
	add := func(e event, tracker *gpu.Tracker) {
		e.present, e.valid = tracker.Valid()
		e.step, e.copiesBefore, e.skippedBefore = record.Step, len(record.Transfers), len(record.StaleReads)
		w.events = append(w.events, e)
	}
	options := job.Options{
		Device: "cpu", Threads: 1, Strategy: strategy, Forget: forget, Unfused: true, Detail: true, NoFiles: true,
		NoExpect: true,
	}
	options.Placement.Bind = "none"
	options.WatchOperations = func(tracker *gpu.Tracker, own *profile.Record, side gpu.Side, op device.Op) {
		record = own
		reads, writes := (op.In|op.InOut)&atom.Observable, op.Writes()&atom.Observable
		add(event{name: op.Name, side: side, reads: reads, writes: writes}, tracker)
	}
	options.Watch = func(_ int64, tracker *gpu.Tracker, requests []transfer.Request, fetch func()) {
		if requests == nil {
			fetch()
			return
		}
		at := len(w.events)
		add(event{name: "output", side: gpu.Host, requests: requests}, tracker)
		fetch()
		w.events = w.events[:at+1] // what it takes to fetch is part of the output
		w.events[at].present, w.events[at].valid = tracker.Valid()
	}
	w.Summary = fault.Must(job.Run(ctx, comm.Goroutines(1), program, options))
	w.giveCopiesToEvents()
	w.joinEvents()
	return w
}

// giveCopiesToEvents goes by the step for output, whose copies may end long after it under async.
func (w *watched) giveCopiesToEvents() {
	during := func(before func(event) int, number int) *event {
		next := slices.IndexFunc(w.events, func(e event) bool { return before(e) > number })
		if next < 0 {
			next = len(w.events)
		}
		return &w.events[max(next-1, 0)]
	}
	for number, move := range w.PerRank[0].Transfers {
		output := slices.IndexFunc(w.events, func(e event) bool { return e.requests != nil && e.step == move.Step })
		if move.Purpose == profile.ForOutput && output >= 0 {
			w.events[output].copies = append(w.events[output].copies, move)
		} else if move.Purpose == profile.ForFix {
			e := during(func(e event) int { return e.copiesBefore }, number)
			e.copies = append(e.copies, move)
		}
	}
	for number, read := range w.PerRank[0].StaleReads {
		e := during(func(e event) int { return e.skippedBefore }, number)
		e.skipped = append(e.skipped, read)
	}
}

// shownAs has plain names for the device's operations. Some share one, so that a step has a handful of events.
var shownAs = map[string]string{
	"wrap": listBuild, "sort": listBuild, "select ghosts": listBuild, "build lists": listBuild,
	"halo": ghostUpdate, "ghosts' x": ghostUpdate, "pack x": ghostUpdate,
	"integrator_halfKickKernel": "half-kick", "integrator_driftKernel": "drift",
	"compute_sumKinetic": "temperature", "fix_rescale": "thermostat",
	"fix_sumForces": "total force", "fix_setForceKernel": "push",
}

const listBuild, ghostUpdate = "list build", "ghost update"

// joinEvents joins those that follow each other with one name on one side, unless both have copied something.
func (w *watched) joinEvents() {
	var joined []event
	for _, e := range w.events {
		if name, renamed := shownAs[e.name]; renamed {
			e.name = name
		}
		n := len(joined) - 1
		if n >= 0 && joined[n].name == listBuild && e.name == ghostUpdate {
			e.name = listBuild
		}
		if n < 0 || joined[n].step != e.step || joined[n].name != e.name || joined[n].side != e.side ||
			joined[n].copies != nil && e.copies != nil {
			joined = append(joined, e)
			continue
		}
		last := &joined[n]
		last.reads, last.writes, last.present, last.valid = last.reads|e.reads, last.writes|e.writes, e.present, e.valid
		last.copies, last.skipped = append(last.copies, e.copies...), append(last.skipped, e.skipped...)
	}
	w.events = joined
}

// at returns the place of a step's event, or of its last one if it has fewer.
func (w watched) at(step int64, number int) int {
	first := slices.IndexFunc(w.events, func(e event) bool { return e.step >= step })
	place := first
	for place < first+number && place+1 < len(w.events) && w.events[place+1].step == step {
		place++
	}
	return place
}

// position is the reverse of at. It returns nil for a place that does not exist.
func (w watched) position(place int) settings {
	if place < 0 || place >= len(w.events) {
		return nil
	}
	step := w.events[place].step
	return settings{"step": fmt.Sprint(step), "event": fmt.Sprint(place - w.at(step, 0))}
}

// markUnneeded fills in Unread for the copies of fixes, as the record does for output. What is needed is what the
// same operation copies under selective, where nothing moves without a reason.
func (w watched) markUnneeded(selective watched) {
	type key struct {
		step        int64
		event, what string
		upload      bool
	}
	needed := map[key]int64{}
	for _, e := range selective.events {
		for _, move := range e.copies {
			needed[key{e.step, e.name, move.What, move.Upload}] = move.Bytes
		}
	}
	for _, e := range w.events {
		for k, move := range e.copies {
			if move.Purpose == profile.ForFix && move.What != "sums" {
				e.copies[k].Unread = max(move.Bytes-needed[key{e.step, e.name, move.What, move.Upload}], 0)
			}
		}
	}
}
