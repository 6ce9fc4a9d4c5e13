package lammps

import (
	"errors"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) fix(args *words.List) { s.define(style.FixKind, args.Word("an id"), args) }

func (s *script) compute(args *words.List) {
	id := args.Name("an id")
	given := args.Left
	d := s.define(style.ComputeKind, id, args)
	// A dump has columns of its own for these, which need no kernel.
	column := map[string]string{"pe/atom": "pe", "ke/atom": "ke"}[d.Style]
	terms := given[2:]
	if column != "" && d.Group == atom.AllGroup && (len(terms) == 0 || slices.Contains(terms, "pair")) {
		s.dumpColumns[id] = column
	}
}

func (s *script) define(kind style.Kind, id string, args *words.List) *style.Definition {
	group := &words.List{Left: []string{args.Word("a group")}}
	d := &style.Definition{
		List: args, Kind: kind, ID: id, Style: pair.WithoutSuffix(args, kind.Styles(), s.machine.Note).Word("a style"),
		Where: s.line.place(), GroupName: group.Left[0],
	}
	d.Names = s.names()
	kind.Check(d.Style)
	d.Group = s.namedGroup(group)
	s.needBox()
	s.machine.Styles().Define(d)
	return d
}

// styled raises a command's error, as a knock-on if it is about a style and earlier lines are the cause.
func (s *script) styled(err error) {
	if errors.Is(err, style.ErrMissing) {
		s.missing("%w", err)
	}
	if errors.Is(err, style.ErrExists) {
		s.conflict("%w", err)
	}
	fault.Raise(err)
}

func (s *script) unfix(args *words.List) {
	s.machine.Styles().Remove(style.FixKind, args.Word("an id"))
}

func (s *script) uncompute(args *words.List) {
	id := args.Word("an id")
	delete(s.dumpColumns, id)
	s.machine.Styles().Remove(style.ComputeKind, id)
}

func (s *script) fixModify(args *words.List) {
	id := args.Word("an id")
	for first := true; first || args.More(); first = false {
		if keyword := args.OneOf("temp", "press", "energy"); keyword == "energy" {
			s.machine.Styles().AddEnergy(id, args.Yes())
		} else {
			s.machine.Styles().Modify(id, keyword, args.Word("a compute"))
		}
	}
}
