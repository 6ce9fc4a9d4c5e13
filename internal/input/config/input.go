package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// FileOrBundled returns the text of a file of that name, or else a bundled one's if there is such.
func FileOrBundled(name, text string, bundled bool, kind string, names []string) (_ string, isBundled bool) {
	if info, err := os.Stat(name); bundled && (err != nil || info.IsDir()) {
		return text, true
	}
	text, err := textfile.ReadAll(name, MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		fault.Raisef("%s is neither a file nor a bundled %s (%s)", name, kind, strings.Join(names, ", "))
	}
	return fault.Must(text, err), false
}

func defaultInput() Input {
	return Input{
		Units: "lj", Replicate: [3]int{1, 1, 1}, Pair: Pair{Style: "lj/cut", Mix: "geometric"},
		Settings: DefaultSettings(),
	}
}

// FromTOML checks an input and makes it a program.
func FromTOML(text, name string, overrides []string) (_ *Program, err error) {
	defer fault.Catch(&err)
	in := defaultInput()
	fault.Raise(decode(text, name, &in))
	Override(&in, overrides)
	fault.Within(name, in.complete)
	var resolved strings.Builder
	encoder := toml.NewEncoder(&resolved)
	encoder.Indent = ""
	fault.Raise(encoder.Encode(in))
	var loaded sync.Map
	dataFiles := &datafile.Cache{}
	return &Program{
		Name: name, Resolved: resolved.String(), Set: overrides, Ranks: in.Processors.Ranks,
		Threads: in.Processors.Threads, Hardware: in.Machine,
		Execute: func(m Machine) error {
			err := fault.Try(func() {
				data := in.readData(m.System(), name, dataFiles)
				load := func() *parts { return in.load(name, data, m.PairFunctions()) }
				in.run(m, fault.Once(&loaded, name, load), data, name)
			})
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
func (in *Input) readData(s *system.System, name string, files *datafile.Cache) *datafile.Data {
	s.Units, s.Space = UnitStyles[in.Units].Units, fault.Must(in.space())
	if in.Data == nil {
		return &datafile.Data{Masses: make([]float64, len(in.Type)+1)}
	}
	return files.Load(s.Readers, textfile.Beside(name, in.Data.File), s.Space)
}

func (in *Input) load(name string, data *datafile.Data, outside []md.PairFunction) *parts {
	p := &parts{Data: *data, lattice: system.Lattice{Spacing: md.Vec{1, 1, 1}}}
	if l := in.Lattice; l != nil {
		units, space := UnitStyles[in.Units].Units, fault.Must(in.space())
		check("lattice.style", fault.Try(func() { p.lattice = system.Lattices[l.Style].Scaled(l.Scale, units, space) }))
		for axis, spacing := range p.lattice.Spacing {
			p.Box.Lo[axis], p.Box.Hi[axis] = l.Origin[axis]*spacing, (l.Origin[axis]+l.Cells[axis])*spacing
		}
	} else {
		p.files = []Source{{textfile.Beside(name, in.Data.File), DataFile, p.Notes}}
	}
	require(in.Type == nil || len(in.Type) == len(p.Masses)-1, "type",
		"there are %d [[type]] tables, and the data file has %d types", len(in.Type), len(p.Masses)-1)
	in.loadPair(name, p, outside)
	for k, t := range in.Type {
		p.Masses[k+1] = *cmp.Or(t.Mass, &p.Masses[k+1])
	}
	return p
}

// elements returns each type's name.
func (in *Input) elements(types int, unnamed string) []string {
	names := slices.Repeat([]string{unnamed}, types)
	for k, t := range in.Type {
		names[k] = cmp.Or(t.Name, unnamed)
	}
	return names
}
