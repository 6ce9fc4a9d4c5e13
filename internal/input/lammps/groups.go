package lammps

import (
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) namedGroup(args *words.List) uint32 {
	id := args.Word("a group")
	if s.groups[id] == 0 {
		s.missing("there is no group %.40q", id)
	}
	return s.groups[id]
}

// number returns how to read an atom's type or id.
func number(kind string) func(atom.Record) int {
	if kind == "type" {
		return func(r atom.Record) int { return int(r.Type) }
	}
	return func(r atom.Record) int { return int(r.ID) }
}

func (s *script) group(args *words.List) {
	id := args.Word("an id")
	var selected system.Selector
	kind := args.OneOf("type", "id", "region", "union", "subtract", "intersect", "empty", "clear", "delete")
	switch kind {
	case "clear", "delete":
		s.emptyGroup(id, kind == "delete")
		return
	case "empty":
		selected = system.InGroup(0)
	case "region":
		selected = s.system.InRegion(s.namedRegion(args))
	case "type":
		selected = byNumber(args, number(kind))
	case "id":
		args.Labels = nil
		selected = byNumber(args, number(kind))
	default:
		first, others := s.namedGroup(args), uint32(0)
		for args.More() {
			others |= s.namedGroup(args)
		}
		selected = map[string]system.Selector{
			"union":     system.InGroup(first | others),
			"subtract":  func(r atom.Record) bool { return r.Mask&first != 0 && r.Mask&others == 0 },
			"intersect": func(r atom.Record) bool { return r.Mask&(first|others) == first|others },
		}[kind]
	}
	s.needBox()
	if s.groups[id] == 0 {
		if len(s.groups) == config.MaxGroups {
			fault.Raisef("there are already %d groups, which is the limit", config.MaxGroups)
		}
		var taken uint32
		for _, bit := range s.groups {
			taken |= bit
		}
		s.groups[id] = ^taken & (taken + 1)
	}
	s.regroup(selected, func(r *atom.Record) { r.Mask |= s.groups[id] })
}

func (s *script) regroup(selected system.Selector, change func(*atom.Record)) {
	edits := s.system.Edits
	s.system.Change(selected, change)
	s.system.Edits = edits // no result depends on a group
}

func (s *script) emptyGroup(id string, deleting bool) {
	bit := s.namedGroup(&words.List{Left: []string{id}})
	if bit == atom.AllGroup {
		fault.Raisef("the group all cannot lose its atoms")
	}
	if deleting {
		user := s.machine.Styles().UserOf(bit)
		if at := slices.IndexFunc(s.settings.Dump, func(d dump.Settings) bool { return d.Group == bit }); at >= 0 {
			user = "dump " + s.dumpIDs[at]
		}
		if user != "" {
			s.conflict("%s acts on that group", user)
		}
		delete(s.groups, id)
	}
	s.regroup(system.InGroup(bit), func(r *atom.Record) { r.Mask &^= bit })
}

// byNumber reads a comparison, "<> lo hi", or a list of values and first:last:stride ranges.
func byNumber(args *words.List, of func(atom.Record) int) system.Selector {
	value := func() int { return int(args.Unlabel().Int("a number", 0, system.MaxID)) }
	if args.Take("<>") {
		lo, hi := value(), value()
		return func(r atom.Record) bool { return lo <= of(r) && of(r) <= hi }
	}
	for _, comparison := range []string{"<", "<=", ">", ">=", "==", "!="} {
		if args.Take(comparison) {
			bound, compare := float64(value()), formula.Comparison(comparison)
			return func(r atom.Record) bool { return compare(float64(of(r)), bound) }
		}
	}
	var ranges [][3]int
	singles := map[int]bool{}
	for len(singles) == 0 || args.More() {
		bounds, parts := [3]int{2: 1}, strings.SplitN(args.Unlabel().Word("a number"), ":", 3)
		for k, part := range parts {
			bounds[k] = int(fault.Must(textfile.Int(part, 1, system.MaxID)))
		}
		singles[bounds[0]] = singles[bounds[0]] || len(parts) == 1
		if len(parts) > 1 {
			ranges = append(ranges, bounds)
		}
	}
	return func(r atom.Record) bool {
		n := of(r)
		return singles[n] || slices.ContainsFunc(ranges, func(b [3]int) bool {
			return b[0] <= n && n <= b[1] && (n-b[0])%b[2] == 0
		})
	}
}
