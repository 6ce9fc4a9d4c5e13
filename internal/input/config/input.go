package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// MaxBytes limits the size of a TOML input or a script.
const MaxBytes = 4 << 20

func defaultInput() Input {
	return Input{
		Units: "lj", Replicate: [3]int{1, 1, 1}, Pair: Pair{Style: "lj/cut", Mix: "geometric"},
		Settings: DefaultSettings(),
	}
}

// FromTOML checks an input and makes it a program.
func FromTOML(text, name string, overrides []string) (*Program, error) {
	in := defaultInput()
	if err := decode(text, name, &in); err != nil {
		return nil, err
	}
	if err := Override(&in, overrides); err != nil {
		return nil, err
	}
	if err := in.complete(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var resolved strings.Builder
	encoder := toml.NewEncoder(&resolved)
	encoder.Indent = ""
	if err := encoder.Encode(in); err != nil {
		return nil, err
	}
	var once sync.Once
	var loaded *parts
	var failure error
	dataFiles := &datafile.Cache{}
	return &Program{
		Name: name, Resolved: resolved.String(), Set: overrides, Ranks: in.Processors.Ranks,
		Threads: in.Processors.Threads, Hardware: in.Machine,
		Execute: func(m Machine) error {
			data, err := in.readData(m.System(), name, dataFiles)
			if err == nil {
				once.Do(func() { loaded, failure = in.load(name, data, m.PairFunctions()) })
				err = failure
			}
			if err == nil {
				err = in.run(m, loaded, data, name)
			}
			if err != nil && m.System().CountOnly {
				err = fmt.Errorf("%s: %w", name, err)
			}
			return err
		},
	}, nil
}

// parts is what all ranks share: the files' contents and the potential.
type parts struct {
	datafile.Data
	lattice  system.Lattice
	pair     potential.Pair
	commands [][]string // that set it up, for a restart file
	files    []Source
	notes    []string
}

// readData returns an empty file for a lattice.
func (in *Input) readData(s *system.System, name string, files *datafile.Cache) (*datafile.Data, error) {
	s.Units, s.Space = UnitStyles[in.Units].Units, fault.Must(in.space())
	if in.Data == nil {
		return &datafile.Data{Masses: make([]float64, len(in.Type)+1)}, nil
	}
	return files.Load(s.Readers, textfile.Beside(name, in.Data.File), s.Space)
}

func (in *Input) load(name string, data *datafile.Data, outside []md.PairFunction) (p *parts, err error) {
	p = &parts{Data: *data, lattice: system.Lattice{Spacing: md.Vec{1, 1, 1}}}
	if l := in.Lattice; l != nil {
		p.lattice, err = system.Lattices[l.Style].Scaled(l.Scale, UnitStyles[in.Units].Units, fault.Must(in.space()))
		if err != nil {
			return nil, fmt.Errorf("lattice.style: %w", err)
		}
		for axis, spacing := range p.lattice.Spacing {
			p.Box.Lo[axis], p.Box.Hi[axis] = l.Origin[axis]*spacing, (l.Origin[axis]+l.Cells[axis])*spacing
		}
	} else {
		p.files = []Source{{textfile.Beside(name, in.Data.File), DataFile, p.Notes}}
	}
	if in.Type != nil && len(in.Type) != len(p.Masses)-1 {
		return nil, fmt.Errorf("type: there are %d [[type]] tables, and the data file has %d types",
			len(in.Type), len(p.Masses)-1)
	}
	err = in.loadPair(name, p, outside)
	for k, t := range in.Type {
		p.Masses[k+1] = *cmp.Or(t.Mass, &p.Masses[k+1])
	}
	return p, err
}

// elements returns each type's name.
func (in *Input) elements(types int, unnamed string) []string {
	names := slices.Repeat([]string{unnamed}, types)
	for k, t := range in.Type {
		names[k] = cmp.Or(t.Name, unnamed)
	}
	return names
}
