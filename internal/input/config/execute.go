package config

import (
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// scaled returns the block in lengths, or all of space for nil.
func (b *Block) scaled(spacing md.Vec) *atom.Region {
	block := atom.Everywhere
	for axis := 0; b != nil && axis < 3; axis++ {
		block.Lo[axis], block.Hi[axis] = b.Lo[axis]*spacing[axis], b.Hi[axis]*spacing[axis]
	}
	return &atom.Region{Block: block}
}

func (in *Input) build(s *system.System, p *parts, atoms *listing.Atoms) {
	data := p.Data
	data.Atoms = atoms // p may be another rank's, and only rank 0 has them
	in.Processors.CreateBox(s, &data)
	if l := in.Lattice; l != nil {
		fault.Within("lattice.cells", func() { s.Fill(p.lattice, l.Block.scaled(p.lattice.Spacing), l.Types) })
		if s.Count == 0 {
			fault.Raisef("lattice: no site lies inside the box and the block")
		}
	}
	if in.Replicate != [3]int{1, 1, 1} {
		fault.Within("replicate", func() { s.Replicate(in.Replicate) })
	}
	s.Complete()
	v := in.Velocity
	if v == nil {
		return
	}
	if v.Temperature > 0 {
		heat := system.Heat{
			Group: atom.AllGroup, Temperature: v.Temperature, Seed: v.Seed, Gaussian: v.Distribution == "gaussian",
			Loop: v.Loop,
		}
		fault.Within("velocity", func() { s.CreateVelocities(heat) })
	}
	if v.Temperature == 0 || v.Drift != (md.Vec{}) {
		s.SetVelocities(atom.AllGroup, v.Drift, v.Temperature > 0)
	}
}

// resume starts from a restart file in place of the input's own atoms. It returns the file's step.
func (in *Input) resume(m Machine, p *parts, name string) int64 {
	s, space := m.System(), m.System().Space
	header := m.ReadRestart(textfile.Beside(name, in.Restart.From), in.Processors, true)
	switch {
	case header.Units != in.Units || len(header.Masses) != len(p.Masses) ||
		s.Space.Faces != space.Faces || s.Space.Flat != space.Flat:
		fault.Raisef("the file has other units, types, dimensions or boundaries than the input")
	case !maps.Equal(header.Groups, in.groups()):
		fault.Raisef("the file has other groups than the input")
	case header.Step > in.Run.Steps:
		fault.Raisef("the file is from step %d, and run.steps ends the run at %d", header.Step, in.Run.Steps)
	}
	copy(s.Masses, p.Masses)
	return header.Step
}

func (in *Input) run(m Machine, p *parts, data *datafile.Data, name string) {
	stage := Stage{Settings: in.Settings, Pair: p.pair, Names: in.names(p.lattice.Spacing), Scope: in.scope()}
	stage.Setup = restart.Setup{Timestep: *in.Run.Timestep, Groups: in.groups(), Pair: p.commands}
	stage.Restart.AtEnd = true
	if in.Restart.From != "" {
		var step int64
		fault.Within("restart.from", func() { step = in.resume(m, p, name) })
		stage.Start, stage.Run.Steps, stage.Run.Warmup = new(int64), in.Run.Steps-step, max(in.Run.Warmup-step, 0)
	} else {
		in.build(m.System(), p, data.Atoms)
		in.fillGroups(m.System(), p.lattice.Spacing)
	}
	for _, file := range p.files {
		m.Reads(file)
	}
	for _, note := range p.notes {
		m.Note(note)
	}
	in.defineStyles(m.Styles(), stage.Names, name)
	stage.Dump = slices.Clone(stage.Dump)
	for k := range stage.Dump {
		stage.Dump[k].Elements = in.elements(len(p.Masses)-1, "X")
	}
	m.Run(stage)
}
