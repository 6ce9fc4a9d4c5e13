package lammps

import (
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) pairContext() *pair.Context {
	return &pair.Context{
		Units: s.system.Units.Name, Masses: s.system.Masses, Outside: s.machine.PairFunctions(),
		Input: s.name, Cache: &s.files.entries, Note: s.machine.Note, Inline: s.ownText,
		Reads: func(path string, notes []string) {
			s.queries.Reads(config.Source{Path: path, Kind: config.Potential, Notes: notes})
		},
	}
}

func (s *script) pairStyle(args *words.List) {
	if args.Take(potential.NoStyle) {
		s.pair = pair.Setup{}
		return
	}
	s.pair.Style(s.pairContext(), args)
}

func (s *script) pairModify(args *words.List) {
	s.pair.Modify(s.pairContext(), args)
	s.needPairStyle()
}

func (s *script) needPairStyle() {
	if s.pair.Name == "" {
		s.missing("it must come after pair_style")
	}
}

func (s *script) pairCoeff(args *words.List) {
	s.needPairStyle()
	s.system.Edits++
	s.pair.Coeff(s.pairContext(), args)
}

// interaction completes the pair commands for a run.
func (s *script) interaction() potential.Pair {
	if s.pair.Tails() && s.system.Space.Flat {
		fault.Raisef("two dimensions have no tail correction")
	}
	var p potential.Pair
	s.needs(func() { p = s.pair.Potential(s.pairContext()) })
	if len(s.excluded) > 0 {
		p.Excluded = potential.ByTypes(s.types(), func(_, _ int) bool { return false })
	}
	for _, types := range s.excluded {
		p.Excluded[types[0]][types[1]], p.Excluded[types[1]][types[0]] = true, true
	}
	return p
}

// coefficients returns what write_data stores.
func (s *script) coefficients(everyPair bool) datafile.Pairs {
	stored := datafile.Pairs{Style: s.pair.Name, Every: everyPair}
	if s.pair.Stores() {
		s.interaction()
		if !everyPair && !s.pair.LikePairsSuffice(s.pairContext()) {
			s.machine.Note(s.line.place() + ": the data file holds only each type's own pair coefficients, without " +
				"the cross terms and cutoffs that pair_coeff has set: add pair ij to store them all")
		}
		for _, words := range s.pair.Coefficients(s.pairContext(), everyPair) {
			stored.Lines = append(stored.Lines, datafile.PairLine{Words: words})
		}
	}
	return stored
}
