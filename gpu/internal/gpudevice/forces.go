package gpudevice

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/md"
)

type forceState struct {
	embedded    device.Buffer
	stageForces device.Buffer // the forces that the force stages have found so far
	tallies     device.Buffer
}

func (d *Device) pairs(p *part, zone device.Zone) pairArguments {
	return pairArguments{
		listArguments: d.lists(), Terms: p.terms, Rows: p.tables[rowTable], Shape: p.tables[shapeTable],
		Zone: int(zone), Zones: d.zones,
	}
}

// talliesFor returns none for a pass that wants none.
func (d *Device) talliesFor(pass device.Pass) device.Buffer {
	if pass.Tally() == device.NoTally {
		return none
	}
	return d.resize(&d.tallies, 7*8*d.owned)
}

func (d *Device) ForceStage(atoms *device.Atoms, stage potential.ForceStage, pass device.Pass) {
	d.count(atoms)
	p := &d.parts[stage.Part]
	if stage.First {
		d.zero(d.resize(&d.stageForces, d.owned*atom.Width(md.F)))
		d.zero(d.talliesFor(pass))
	}
	switch stage.Work {
	case potential.Densities:
		embed{
			Threads: d.owned << d.laneBits, Model: d.modelBuffer, pairArguments: d.pairs(p, pass.Zone),
			EmbeddingRows: p.tables[embeddingTable], ExactRows: p.tables[exactRowTable],
			Slopes: atoms.Get(atom.Embedding), Energies: d.resize(&d.embedded, 8*d.owned),
		}.run(d)
	case potential.Pairs:
		d.runPairs(p, atoms, pass, forces{
			Adding: 1, F: d.stageForces, integrateArguments: d.integrating(device.KickDrift{}, atoms, none),
		})
	case potential.ManyBodyForces:
		d.manyBodyStage(p, atoms, pass, stage.First)
	}
}

func (d *Device) runPairs(p *part, atoms *device.Atoms, pass device.Pass, launch forces) {
	launch.Threads = d.owned << d.laneBits
	launch.pairArguments = d.pairs(p, pass.Zone)
	launch.Tallies = d.talliesFor(pass)
	launch.Slopes, launch.Embedded = atoms.Get(atom.Embedding), d.embedded
	if pass.Tally() == device.NoTally {
		launch.run(d, p.plain)
	} else {
		launch.run(d, p.tallying)
	}
}

func (d *Device) Forces(atoms *device.Atoms, pass device.Pass) {
	d.count(atoms)
	stored := func(field md.Field) device.Buffer {
		if pass.Drift || field != md.F && pass.Needs.Fields&field == 0 {
			return none
		}
		return atoms.Get(field)
	}
	if pass.Zone == device.Border && pass.Drift {
		d.packings-- // both zones are one placing
	}
	kickDrift := d.integrating(pass.KickDrift, atoms, d.next)
	if d.model.Fused() {
		d.runPairs(&d.parts[0], atoms, pass, forces{
			F: stored(md.F), Virials: stored(atom.Virial), integrateArguments: kickDrift,
		})
		if energies := stored(md.Energy); energies != none && pass.Zone != device.Interior {
			d.Copy(energies, d.tallies.From(6*8*d.owned))
		}
	} else {
		launch := addUpStages{
			Owned: d.owned, Type: atoms.Get(md.Type), StageForces: d.stageForces, Tallies: d.talliesFor(pass),
			Unit: d.model.ReverseForceUnit(), Words: pass.ReverseForceWords(), F: stored(md.F),
			Energies: stored(md.Energy),
			Virials:  stored(atom.Virial), integrateArguments: kickDrift,
		}
		if d.model.Has(potential.ManyBodyForces) {
			launch.ReverseForces = d.reverseForces
		}
		launch.run(d)
	}
	if pass.Drift && pass.Zone != device.Interior {
		d.positions, d.next = d.next, d.positions
	}
}
