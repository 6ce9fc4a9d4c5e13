package lammps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/words"
)

// types returns the number of atom types, or the most there could be while a refused box hides it.
func (s *script) types() int {
	if s.system.Grid == nil {
		return potential.MaxTypes
	}
	return len(s.system.Masses) - 1
}

func (s *script) atomType(args *words.List) int32 {
	return int32(args.Unlabel().Int("a type", 1, int64(s.types())))
}

func (s *script) createAtoms(args *words.List) {
	atomType, region := s.atomType(args), &atom.Region{Block: atom.Everywhere}
	switch args.OneOf("box", "region", "single", "random") {
	case "single":
		s.createSingle(args, atomType)
		return
	case "random":
		s.createRandom(args, system.Scatter{Type: atomType, Region: region, Tries: 1000})
		return
	case "region":
		region = s.namedRegion(args)
	}
	if s.lattice.Basis == nil {
		s.missing("there is no lattice")
	}
	types := slices.Repeat([]int32{atomType}, len(s.lattice.Basis))
	s.withUnits(args, map[string]func(){"basis": func() {
		site := args.Int("a basis site", 1, int64(len(types)))
		types[site-1] = s.atomType(args)
	}})
	s.needBox()
	s.system.Fill(s.lattice, region, types)
}

func (s *script) createSingle(args *words.List, atomType int32) {
	x, wrap := readVec("a position", args.Float), false
	unit := s.withUnits(args, map[string]func(){"remap": func() { wrap = args.Yes() }})
	s.needBox()
	s.expectAtoms(1, func() { s.system.CreateOne(times(x, unit), atomType, wrap) })
}

func (s *script) createRandom(args *words.List, r system.Scatter) {
	r.Count, r.Seed = args.Int("a number of atoms", 0, system.MaxID), readSeed(args)
	if !args.Take("NULL") {
		r.Region = s.namedRegion(args)
	}
	unit := s.withUnits(args, map[string]func(){
		"overlap": func() { r.Apart = args.Positive("a distance") },
		"maxtry":  func() { r.Tries = args.Int("a count", 1, 1_000_000) },
	})
	r.Apart *= unit[0]
	s.needBox()
	s.expectAtoms(r.Count, func() { s.system.CreateRandom(r) })
}

func (s *script) expectAtoms(wanted int64, create func()) {
	before := s.system.Count
	create()
	if s.system.Count-before < wanted {
		s.machine.Note(fmt.Sprintf("%s: only %d of the %d atoms found a place in the box",
			s.line.place(), s.system.Count-before, wanted))
	}
}

func readSeed(args *words.List) int32 { return int32(args.Int("a seed", 1, system.MaxSeed)) }

func (s *script) deleteAtoms(args *words.List) {
	var selected system.Selector
	var overlap system.Overlap
	switch args.OneOf("group", "region", "overlap") {
	case "group":
		selected = system.InGroup(s.namedGroup(args))
	case "region":
		selected = s.system.InRegion(s.namedRegion(args))
	default:
		pair := s.interaction()
		overlap = system.Overlap{
			Distance: args.Positive("a distance"), Doomed: s.namedGroup(args), Near: s.namedGroup(args),
			Excludes: pair.Excludes,
		}
		skin := *cmp.Or(s.settings.Neighbor.Skin, new(config.UnitStyles[s.system.Units.Name].Skin))
		if reach := pair.MaxCutoff() + skin; overlap.Distance > reach {
			fault.Raisef("the distance is beyond the cutoff plus the skin, %v", reach)
		}
	}
	renumber := true
	args.Options(map[string]func(){"compress": func() { renumber = args.Yes() }, "bond": args.No, "mol": args.No})
	if renumber || selected == nil {
		s.noteOrder()
	}
	if selected != nil {
		s.system.DeleteSelected(selected, renumber)
		return
	}
	s.system.DeleteOverlaps(overlap, renumber)
}

// noteOrder is for a command whose result depends on how LAMMPS stores its atoms.
func (s *script) noteOrder() {
	if s.system.Sorted {
		s.machine.Note(s.line.place() +
			": after a run, LAMMPS holds its atoms in another order, " +
			"so the ids or draws that this line gives are not its own")
	}
}

func (s *script) displaceAtoms(args *words.List) {
	group, seed := s.namedGroup(args), int32(0)
	random := args.OneOf("move", "random") == "random"
	by := readVec("three distances", args.Float)
	if random {
		seed = readSeed(args)
	}
	by = times(by, s.withUnits(args, nil))
	if s.system.Space.Flat && by[2] != 0 {
		fault.Raisef("two dimensions have no distance along z")
	}
	if random {
		s.system.Shake(group, by, seed)
	} else {
		s.system.Change(system.InGroup(group), func(r *atom.Record) { floats.Add(r.X[:], by[:]) })
	}
	s.system.Settle()
}

func (s *script) mass(args *words.List) {
	lo, hi := args.Unlabel().Span("a type", s.types())
	for mass := args.Positive("a mass"); lo <= hi; lo++ {
		s.system.Masses[lo] = mass
	}
	s.system.Edits++
}

func (s *script) labelmap(args *words.List) {
	args.OneOf("atom")
	for first := true; first || args.More(); first = false {
		atomType, label := int(args.Int("a type", 1, int64(s.types()))), args.Word("a label")
		if label == "" || strings.ContainsAny(label[:1], "0123456789*#") ||
			strings.ContainsFunc(label, unicode.IsSpace) {
			fault.Raisef("%.40q is not a label: it must be one word that starts with no digit, * or #", label)
		}
		if other := s.system.Labels[label]; other != 0 && other != atomType {
			fault.Raisef("%.40q already names type %d", label, other)
		}
		maps.DeleteFunc(s.system.Labels, func(_ string, t int) bool { return t == atomType })
		s.system.Labels[label] = atomType
	}
}

func (s *script) set(args *words.List) {
	var selected system.Selector
	switch kind := args.OneOf("atom", "type", "group", "region"); kind {
	case "group":
		selected = system.InGroup(s.namedGroup(args))
	case "region":
		selected = s.system.InRegion(s.namedRegion(args))
	default:
		if kind == "type" {
			args.Unlabel()
		}
		lo, hi := args.Span("a number or range", system.MaxID)
		of := number(kind)
		selected = func(r atom.Record) bool { return lo <= of(r) && of(r) <= hi }
	}
	partly := args.OneOf("type", "type/fraction") != "type"
	newType := s.atomType(args)
	if partly {
		share := args.NonNegative("a fraction")
		if share > 1 {
			fault.Raisef("the fraction must be from 0 to 1")
		}
		among, drawn := selected, system.Fraction(share, readSeed(args))
		selected = func(r atom.Record) bool { return among(r) && drawn(r) }
	}
	args.End()
	s.needBox()
	s.system.Change(selected, func(r *atom.Record) { r.Type = newType })
}
