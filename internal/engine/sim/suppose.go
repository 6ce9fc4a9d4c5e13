package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/virtual"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/md"
)

// This file is what a rehearsal does to each run.

// resize gives the system the rehearsal's atoms at the same density, for the length of one run.
func (m *machine) resize() (restore func()) {
	s, r := &m.system, m.site.rehearsal
	grid, count, atoms := s.Grid, s.Count, cmp.Or(r.Atoms, s.Count)
	if ranks := int64(r.Ranks); atoms < ranks || atoms > MaxPredictedAtoms || atoms/ranks > maxRankAtoms {
		fault.Raise(fault.Inputf("%d atoms on %d rank(s): the limits are 1 to %d on each, and %d in all",
			atoms, ranks, int64(maxRankAtoms), int64(MaxPredictedAtoms)))
	}
	// Every rank is to have as many atoms and ghosts as any other, so all faces are taken to be periodic.
	m.mostAtoms = max(m.mostAtoms, atoms)
	if atoms != count || grid.Space.Faces != [3][2]atom.Face{} {
		var box md.Box
		for axis, edge := range grid.Box.Edges() {
			box.Hi[axis] = edge * math.Cbrt(float64(atoms)/float64(count))
		}
		s.Grid, s.Count = fault.Must(domain.NewGrid(box, atom.Space{}, grid.Shape, s.Seats, false)), atoms
	}
	return func() { s.Grid, s.Count, m.rehearsedAtoms = grid, count, atoms }
}

// rehearse changes a stage as the rehearsal asks, and returns the steps that it leaves out.
func (r *Scenario) rehearse(stage *config.Stage) (skipped int64) {
	const shortest = 100
	rarer := max(r.Rarer, 1)
	stage.Thermo.Every, stage.Dump = rarer*stage.Thermo.Every, append([]config.Dump{}, stage.Dump...)
	for k := range stage.Dump {
		stage.Dump[k].Every *= rarer
	}
	if r.Options.Strategy.Undeclared && r.Machine.Link.FullMemory == "pageable" {
		stage.Link.Memory = "pageable"
	}
	if whole := stage.Run.Steps; whole > shortest && r.share < 1 {
		stage.Run.Steps = max(int64(r.share*float64(whole))/shortest, 1) * shortest
		stage.Run.Warmup = int64(float64(stage.Run.Warmup) / float64(whole) * float64(stage.Run.Steps))
		return whole - stage.Run.Steps
	}
	return 0
}

// supposeAtoms tells the device what it cannot count, and returns this rank's share of the atoms as sizes.
func (m *machine) supposeAtoms(model *device.Model, pageable bool) *atom.Arrays {
	s, r, dev := &m.system, m.site.rehearsal, m.site.Device.(*virtual.Device)
	pair := cmp.Or(r.Pair, nearestCost(model))
	dev.Pageable, dev.Load = pageable, virtual.Load{
		Pair: *r.Machine.Pair.ByName()[pair], Density: float64(s.Count) / model.Box.Volume(),
		Crowding: s.Density(model.Reach()), Rebuilds: r.Rebuilds, Scale: r.Scale,
	}
	owned := int((s.Count + int64(r.Ranks-1-m.world.Rank())) / int64(r.Ranks))
	var atoms atom.Arrays
	for field := range atom.Each(atom.Carried) {
		atoms.Put(field, dev.Make(owned*model.Width(field)))
	}
	return &atoms
}

// nearestCost returns which of a machine file's pair costs is likest the dearest part's.
func nearestCost(model *device.Model) string {
	switch {
	case slices.ContainsFunc(model.Parts, func(part potential.Part) bool { return part.Style == "snap" }):
		return "snap"
	case model.Has(potential.ManyBodyForces) || model.Has(potential.Densities):
		return "eam"
	}
	return "lj"
}
