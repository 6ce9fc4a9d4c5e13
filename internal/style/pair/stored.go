package pair

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/text/words"
)

// This file is what data files and restart files keep of the pair commands.

// Words spells numbers so that they read back exactly.
func Words(numbers ...float64) (spelt []string) {
	for _, number := range numbers {
		spelt = append(spelt, strconv.FormatFloat(number, 'g', -1, 64))
	}
	return spelt
}

// only returns the style if it is a single function, whose coefficients are just numbers.
func (s *Setup) only() *functionStyle {
	if s.Name == "" || s.isHybrid() {
		return nil
	}
	if f, ok := s.members[0].style.(interface{ numbers() *functionStyle }); ok {
		return f.numbers()
	}
	return nil
}

func (f *functionStyle) numbers() *functionStyle { return f }

// TakesStored reports whether a data file's coefficients can be meant for this style.
func (s *Setup) TakesStored() bool { return s.isHybrid() || s.only() != nil }

// Stores reports whether write_data keeps any.
func (s *Setup) Stores() bool { return s.only() != nil }

// Coefficients returns pair_coeff's words as write_data stores them: for the
// like pairs, or for every pair with its cutoff.
// The commands must be complete.
func (s *Setup) Coefficients(c *Context, everyPair bool) (lines [][]string) {
	f := s.only()
	for a := 1; a <= c.types(); a++ {
		for b := a; b == a || everyPair && b <= c.types(); b++ {
			lines = append(lines, f.words(Types{a, b}, f.termOf(Types{a, b}, s.members[0].mix), everyPair))
		}
	}
	return lines
}

// LikePairsSuffice reports whether the like pairs' coefficients, with the style's cutoff, give all the others.
// The commands must be complete.
func (s *Setup) LikePairsSuffice(c *Context) bool {
	f, mix := s.only(), s.members[0].mix
	stored := *f
	stored.terms = map[Types]term{}
	for a := 1; a <= c.types(); a++ {
		stored.terms[Types{a, a}] = term{f.termOf(Types{a, a}, mix).values, f.cutoff}
	}
	for pair, given := range f.terms {
		if pair[0] != pair[1] && f.mix == nil {
			return false
		}
		back := stored.termOf(pair, mix)
		if !floats.EqualApprox(append(slices.Clone(back.values), back.cutoff),
			append(slices.Clone(given.values), given.cutoff), 1e-14) {
			return false
		}
	}
	return true
}

func (f *functionStyle) words(pair Types, t term, withCutoff bool) []string {
	spelt := Words(append([]float64{float64(pair[0]), float64(pair[1])}, t.values...)...)
	if withCutoff && !f.oneCutoff {
		spelt = append(spelt, Words(t.cutoff)...)
	}
	return spelt
}

// Commands returns those that a restart file keeps.
// As in LAMMPS, a hybrid's coefficients and any potential file must be named again.
func (s *Setup) Commands() (commands [][]string) {
	if s.Name == "" || slices.ContainsFunc(s.members, func(m *member) bool { return registry[m.name] == nil }) {
		return nil // the next program may not have an outside function
	}
	commands = append(commands, append([]string{"pair_style"}, s.written...))
	seen := map[string]int{}
	for _, m := range s.members {
		modify := []string{"pair_modify"}
		if s.isHybrid() {
			modify = append(modify, "pair", m.name)
		}
		seen[m.name]++
		if slices.ContainsFunc(s.members, func(other *member) bool { return other != m && other.name == m.name }) {
			modify = append(modify, fmt.Sprint(seen[m.name]))
		}
		commands = append(commands,
			append(modify, "mix", m.mix, "shift", fmt.Sprint(m.shift), "tail", fmt.Sprint(m.tail)))
	}
	if f := s.only(); f != nil {
		for _, pair := range slices.SortedFunc(maps.Keys(f.terms),
			func(a, b Types) int { return slices.Compare(a[:], b[:]) }) {
			commands = append(commands, append([]string{"pair_coeff"}, f.words(pair, f.terms[pair], true)...))
		}
	}
	return commands
}

// Execute executes one whole command.
func (s *Setup) Execute(c *Context, command ...string) {
	args := &words.List{Left: slices.Clone(command)}
	commands := map[string]func(*Context, *words.List){"pair_style": s.Style}
	if s.Name != "" {
		commands["pair_modify"], commands["pair_coeff"] = s.Modify, s.Coeff
	}
	commands[args.OneOf(slices.Sorted(maps.Keys(commands))...)](c, args)
	args.End()
}
