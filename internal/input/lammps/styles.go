package lammps

import (
	"errors"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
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
		List: args, Kind: kind, ID: id, Style: s.withoutSuffix(args, kind.Styles()).Word("a style"),
		Where: s.line.place(),
	}
	d.Names = s.names()
	fault.Raise(kind.Check(d.Style))
	d.Group = s.namedGroup(group)
	s.needBox()
	s.styled(s.machine.Styles().Define(d))
	return d
}

// styled raises an error, as a knock-on if earlier lines are the cause.
func (s *script) styled(err error) {
	if errors.Is(err, style.ErrMissing) {
		s.needs(err)
	}
	if errors.Is(err, style.ErrExists) {
		s.conflict("%w", err)
	}
	fault.Raise(err)
}

func (s *script) unfix(args *words.List) {
	s.styled(s.machine.Styles().Remove(style.FixKind, args.Word("an id")))
}

func (s *script) uncompute(args *words.List) {
	id := args.Word("an id")
	delete(s.dumpColumns, id)
	s.styled(s.machine.Styles().Remove(style.ComputeKind, id))
}

func (s *script) fixModify(args *words.List) {
	id := args.Word("an id")
	for first := true; first || args.More(); first = false {
		if keyword := args.OneOf("temp", "press", "energy"); keyword == "energy" {
			s.styled(s.machine.Styles().AddEnergy(id, args.Yes()))
		} else {
			s.styled(s.machine.Styles().Modify(id, keyword, args.Word("a compute")))
		}
	}
}

// expanded checks the fixes and computes among some columns, and writes out each [*].
func (s *script) expanded(columns []string, perAtom bool) []string {
	columns, err := s.machine.Styles().Expand(columns, perAtom)
	s.styled(err)
	return columns
}
