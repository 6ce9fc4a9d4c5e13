package lammps

import (
	"cmp"
	"fmt"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) units(args *words.List) {
	s.system.Units = config.UnitStyles[args.OneOf(config.Names(config.UnitStyles)...)].Units
	s.settings.Neighbor.Skin, s.settings.Run.Timestep = nil, nil
}

// style reads a style's name, without its accelerator suffix.
func (s *script) style(args *words.List, choices ...string) string {
	return pair.WithoutSuffix(args, choices, s.machine.Note).OneOf(choices...)
}

func (s *script) atomStyle(args *words.List) {
	s.otherAtoms = true // unless the next line returns
	s.style(args, "atomic")
	s.otherAtoms = false
}

func (s *script) accelerator(args *words.List) {
	s.machine.Note(fmt.Sprintf("package and suffix settings (%s) are ignored: --device chooses the accelerator",
		args.Word("a name")))
	args.Rest()
}

func (s *script) atomModify(args *words.List) {
	args.Options(map[string]func(){
		"map":   args.Skip(1),
		"sort":  args.Skip(2),
		"first": args.Skip(1),
		"id":    func() { args.OneOf("yes") },
	})
}

func (s *script) newton(args *words.List) {
	args.Yes()
	if args.More() {
		args.Yes()
	}
}

func (s *script) processors(args *words.List) {
	processors := &s.settings.Processors
	for axis := range processors.Grid {
		processors.Grid[axis] = 0
		if !args.Take("*") {
			processors.Grid[axis] = int(args.Int("a count or *", 1, 1<<20))
		}
	}
	args.Options(map[string]func(){"map": args.Skip(1), "grid": func() {
		if args.OneOf("onelevel", "numa") == "numa" {
			processors.Map = "numa"
		}
	}})
}

func (s *script) dimension(args *words.List) {
	s.system.Space.Flat = args.OneOf("2", "3") == "2"
	fault.Raise(s.system.Space.Check())
}

func readBoundary(args *words.List, space atom.Space) atom.Space {
	fault.Raise(space.SetBoundary([3]string{
		args.Word("a boundary for x"), args.Word("a boundary for y"), args.Word("a boundary for z"),
	}))
	return space
}

func (s *script) boundary(args *words.List) {
	space := readBoundary(args, s.system.Space)
	if s.system.Grid != nil && space != s.system.Space {
		s.conflict("it must come before the box is made: use change_box")
	}
	s.system.Space = space
}

// box is a command that LAMMPS has removed, and still passes over.
func (s *script) box(args *words.List) {
	args.OneOf("tilt")
	args.OneOf("small", "large")
}

func (s *script) createBox(args *words.List) {
	data := &datafile.Data{Masses: make([]float64, args.Int("the number of types", 1, potential.MaxTypes)+1)}
	data.Box = s.namedRegion(args).Extent()
	s.overridden().Processors.CreateBox(s.system, data)
}

func (s *script) readData(args *words.List) {
	path := args.Word("a file")
	withPairs := !args.Take("nocoeff")
	args.End()
	data := s.machine.OwnData(path, s.readsGuess)
	if data == nil {
		path = textfile.Beside(s.name, path)
		data = s.files.data.Load(s.system.Readers, path, s.system.Space)
		s.queries.Reads(config.Source{Path: path, Kind: config.DataFile, Notes: data.Notes})
	}
	s.overridden().Processors.CreateBox(s.system, data)
	if !withPairs || len(data.Pairs.Lines) == 0 {
		return
	}
	if !s.pair.TakesStored() {
		s.missing("%s has pair coefficients, so pair_style %s must come first",
			path, cmp.Or(data.Pairs.Style, "lj/cut"))
	}
	config.ExecuteStored(&s.pair, s.pairContext(), path, data.Pairs)
}

func (s *script) replicate(args *words.List) {
	var copies [3]int
	for axis := range copies {
		copies[axis] = int(args.Int("three counts", 1, system.MaxID))
	}
	args.Take("bbox")
	s.system.Replicate(copies)
}
