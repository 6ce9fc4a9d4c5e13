package pair

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// MaxMembers limits the styles of a hybrid.
const MaxMembers = 32

var (
	hybrids   = []string{"hybrid", "hybrid/overlay"}
	styleName = regexp.MustCompile(`^[A-Za-z][\w/]*$`)
)

// Setup is the pair commands so far. Those raise a fault for words that do not fit.
type Setup struct {
	// Name is the style's, or empty.
	Name    string
	written []string // pair_style's words
	members []*member
	// assigned gives a hybrid's styles for each pair that a command has named.
	assigned map[Types][]*member
	built    *potential.Pair
}

// member is the one style, or one of a hybrid's.
type member struct {
	name string
	style
	modifiers
}

func (s *Setup) isHybrid() bool { return slices.Contains(hybrids, s.Name) }

// WithoutSuffix takes the accelerator's suffix off the next word, if that is a style's name.
func WithoutSuffix(args *words.List, choices []string, note func(string)) *words.List {
	if args.More() {
		if plain := potential.WithoutSuffix(args.Left[0]); plain != args.Left[0] && slices.Contains(choices, plain) {
			note(fmt.Sprintf("%s runs as %s: --device chooses the accelerator", args.Left[0], plain))
			args.Left[0] = plain
		}
	}
	return args
}

func (c *Context) readName(args *words.List, choices []string) string {
	return WithoutSuffix(args, choices, c.Note).OneOf(choices...)
}

// Style executes pair_style.
func (s *Setup) Style(c *Context, args *words.List) {
	previous, known, written := *s, c.known(), slices.Clone(args.Left)
	*s = Setup{}
	names := slices.Sorted(maps.Keys(known))
	next := Setup{Name: c.readName(args, c.Names()), written: written, assigned: map[Types][]*member{}}
	add := func(name string) {
		next.members = append(next.members, &member{name, known[name](), modifiers{mix: "geometric"}})
	}
	switch {
	case next.isHybrid():
		for len(next.members) == 0 || args.More() {
			add(c.readName(args, names))
			if len(next.members) > MaxMembers {
				fault.Raisef("a hybrid is limited to %d styles", MaxMembers)
			}
			next.members[len(next.members)-1].settings(args)
		}
		*s = next
		return
	case previous.Name != "" && previous.written[0] == written[0]: // to LAMMPS, another suffix makes another style
		next.members = previous.members
	default:
		add(next.Name)
	}
	*s = next
	s.members[0].settings(args)
}

// readMember takes a name, and then a number if the hybrid has that style more than once.
func (s *Setup) readMember(c *Context, args *words.List) *member {
	var names []string
	for _, m := range s.members {
		if !slices.Contains(names, m.name) {
			names = append(names, m.name)
		}
	}
	name := c.readName(args, names)
	namesakes := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return m.name != name })
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	return namesakes[args.Int("which "+name+" is meant", 1, int64(len(namesakes)))-1]
}

// Modify executes pair_modify.
func (s *Setup) Modify(c *Context, args *words.List) {
	chosen := s.members
	s.built = nil
	if s.isHybrid() && args.Take("pair") {
		chosen = []*member{s.readMember(c, args)}
	}
	each := func(change func(*member)) {
		for _, m := range chosen {
			change(m)
		}
	}
	args.Options(map[string]func(){
		"mix": func() {
			rule := args.OneOf(MixRules()...)
			each(func(m *member) { m.mix = rule })
		},
		"shift": func() {
			on := args.Yes()
			each(func(m *member) { m.shift = on })
		},
		"tail": func() {
			on := args.Yes()
			each(func(m *member) { m.tail = on })
		},
	})
}

// Tails reports whether a tail correction is asked for.
func (s *Setup) Tails() bool {
	return slices.ContainsFunc(s.members, func(m *member) bool { return m.tail })
}

// Coeff executes pair_coeff.
func (s *Setup) Coeff(c *Context, args *words.List) {
	s.built = nil
	starred := len(args.Left) >= 2 && args.Left[0] == "*" && args.Left[1] == "*"
	pairs, chosen := readPairs(c, args), s.members[0]
	if s.isHybrid() && args.Take("none") {
		for _, pair := range pairs {
			s.assigned[pair] = nil
		}
		return
	}
	if s.isHybrid() {
		chosen = s.readMember(c, args)
	}
	if _, whole := chosen.style.(interface{ takesAllTypes() }); whole {
		if !starred {
			fault.Raisef("the types must be * *, since %s takes them all at once", chosen.name)
		}
		s.unassign(chosen)
	}
	pairs = chosen.coeff(c, pairs, args)
	if len(pairs) == 0 {
		fault.Raisef("those types name no pair that this style takes")
	}
	for _, pair := range pairs {
		if s.Name == "hybrid" {
			s.assigned[pair] = nil
		}
		if s.isHybrid() && !slices.Contains(s.assigned[pair], chosen) {
			s.assigned[pair] = append(s.assigned[pair], chosen)
		}
	}
}

func readPairs(c *Context, args *words.List) (pairs []Types) {
	firstLo, firstHi := args.Unlabel().Span("a type", c.types())
	secondLo, secondHi := args.Unlabel().Span("a type", c.types())
	if firstLo == firstHi && secondLo == secondHi {
		return []Types{ordered(firstLo, secondLo)}
	}
	for a := firstLo; a <= firstHi; a++ {
		for b := max(a, secondLo); b <= secondHi; b++ {
			pairs = append(pairs, Types{a, b})
		}
	}
	return pairs
}

func (s *Setup) unassign(m *member) {
	for pair, members := range s.assigned {
		if k := slices.Index(members, m); k >= 0 && len(members) == 1 {
			delete(s.assigned, pair)
		} else if k >= 0 {
			s.assigned[pair] = slices.Delete(members, k, k+1)
		}
	}
}

// acting returns a pair's styles.
// As in LAMMPS, an unnamed pair of a hybrid is mixed if its two types have the same one, and no other.
func (s *Setup) acting(pair Types) []*member {
	if !s.isHybrid() {
		return s.members
	}
	if members, named := s.assigned[pair]; named {
		return members
	}
	first, second := s.assigned[Types{pair[0], pair[0]}], s.assigned[Types{pair[1], pair[1]}]
	if pair[0] == pair[1] || len(first) != 1 || !slices.Equal(first, second) {
		lacks(pair)
	}
	return first
}

// Potential completes the commands. It returns the same parts until another command is executed.
func (s *Setup) Potential(c *Context) potential.Pair {
	if s.built != nil {
		return *s.built
	}
	var parts []potential.Part
	for _, m := range s.members {
		if m.shift && m.tail {
			fault.Raisef("shift and tail cannot both be on")
		}
		acts := potential.ByTypes(c.types(), func(a, b int) bool { return slices.Contains(s.acting(ordered(a, b)), m) })
		if !slices.Contains(slices.Concat(acts...), true) {
			fault.Raisef("no pair_coeff uses the hybrid's %s", m.name)
		}
		for _, part := range m.parts(c, m.modifiers, func(a, b int) bool { return acts[a][b] }) {
			part.Style = m.name
			parts = append(parts, part)
		}
	}
	if parts == nil {
		parts = potential.Fluid(c.types(), 0).Parts
		parts[0].Style = potential.NoStyle
	}
	s.built = new(potential.NewPair(parts...))
	return *s.built
}
