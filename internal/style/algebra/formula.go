// Package algebra evaluates formulas, regions and group functions over the atoms.
//
// A formula takes a kernel for each operation. Each leaves its value in the peratom.Result, and one
// that must wait for another operand goes on the peratom.Stack. So a formula declares only the fields that it names.
package algebra

import (
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Formulas implements style.Algebra.
type Formulas struct{}

// maxDepth leaves room on the stack for a force's three components.
const maxDepth = atom.StackDepth - 3

// part is a term that has been looked up. It has either a value that all atoms share, or one for each.
type part struct {
	shared *float64 // which is set before each evaluation
	each   func(*style.Step)
	depth  int // of the stack that it needs
}

// into writes the part to the Result.
func (p part) into(s *style.Step) {
	if p.each == nil {
		fill{*p.shared}.run(s, atom.AllGroup)
	} else {
		p.each(s)
	}
}

func isPerAtom(s *style.Resolver, keyword string) bool {
	name, args := formula.CutCall(keyword)
	if args != nil {
		return strings.HasSuffix(name, "mask") || name == formula.AtomUniform
	}
	return properties[keyword] != nil || s.IsColumn(keyword)
}

func (Formulas) PerAtom(s *style.Resolver, f formula.Formula) bool {
	return slices.ContainsFunc(f.Keywords, func(keyword string) bool { return isPerAtom(s, keyword) })
}

// builder turns one formula into parts.
type builder struct {
	*style.Resolver
	needs  md.Needs
	shared map[*float64]*formula.Term
}

func (Formulas) Column(s *style.Resolver, f formula.Formula) (md.Needs, func(*style.Step)) {
	needs, sample := s.Values(slices.DeleteFunc(slices.Clone(f.Keywords), func(keyword string) bool {
		return isPerAtom(s, keyword)
	}))
	b := &builder{Resolver: s, needs: needs, shared: map[*float64]*formula.Term{}}
	root := b.part(f.Root)
	if root.depth > maxDepth {
		fault.Raisef("the formula needs more than the limit of %d intermediate values for each atom", maxDepth)
	}
	return b.needs, func(s *style.Step) {
		// The shared values come first, since their own kernels may use the Result.
		var samples map[string]func() float64
		s.AtOnce(func() { samples = sample(s) })
		for value, term := range b.shared {
			*value = term.Eval(func(keyword string) float64 { return samples[keyword]() })
		}
		begin(s)
		root.into(s)
	}
}

func (b *builder) part(term *formula.Term) part {
	if term.Keyword != "" && isPerAtom(b.Resolver, term.Keyword) {
		return b.leaf(term.Keyword)
	}
	var args []part
	for _, arg := range term.Args {
		args = append(args, b.part(arg))
	}
	switch {
	case !slices.ContainsFunc(args, func(arg part) bool { return arg.each != nil }):
		for _, arg := range args {
			delete(b.shared, arg.shared)
		}
		value := new(float64)
		b.shared[value] = term
		return part{shared: value}
	case term.Operator == formula.Formatted:
		fault.Raisef("a variable of style format cannot differ from atom to atom")
	case len(args) == 1:
		return part{depth: args[0].depth, each: func(s *style.Step) {
			args[0].each(s)
			apply(s, term.Operator)
		}}
	case term.Operator == "^":
		return power(args[0], args[1])
	}
	return combined(term.Operator, args[0], args[1])
}

func (b *builder) leaf(keyword string) part {
	name, words := formula.CutCall(keyword)
	switch {
	case name == formula.AtomUniform:
		stream := b.Stream(keyword)
		return part{each: func(s *style.Step) { uniformOf{stream(s)}.run(s, atom.AllGroup) }}
	case words != nil:
		return membership(b.Resolver, name, words)
	case properties[keyword] != nil:
		return part{each: func(s *style.Step) { properties[keyword](s, atom.AllGroup) }}
	}
	needs, evaluate := b.Column(keyword)
	b.needs = b.needs.With(needs)
	return part{each: evaluate}
}

// membership is gmask, rmask or grmask.
func membership(s *style.Resolver, name string, given []string) part {
	args := &words.List{Left: given}
	defer args.End()
	if name == "rmask" {
		return regionPart(s.NamedRegion(args))
	}
	group := s.NamedGroup(args)
	member := part{each: func(s *style.Step) { fill{1}.run(s, group) }}
	if name == "gmask" {
		return member
	}
	return combined("&&", regionPart(s.NamedRegion(args)), member)
}

// combined does the deeper operand first, so that the other's value never waits for it.
func combined(operator string, left, right part) part {
	k, first, second := operators[operator], left, right
	k.swapped = left.each != nil && (right.each == nil || right.depth > left.depth)
	if k.swapped {
		first, second = right, left
	}
	if first.each == nil {
		return part{depth: second.depth, each: func(s *style.Step) {
			second.each(s)
			k.slot, k.constant = -1, *first.shared
			k.run(s, atom.AllGroup)
		}}
	}
	return part{depth: max(first.depth, second.depth+1), each: func(s *style.Step) {
		first.each(s)
		slot := Push(s)
		second.each(s)
		k.slot, s.Stacked = slot, slot
		k.run(s, atom.AllGroup)
	}}
}

// power is exp(b ln |a|), which raise then corrects.
func power(base, exponent part) part {
	return part{depth: max(base.depth, exponent.depth+1, 2), each: func(s *style.Step) {
		base.into(s)
		slot := Push(s)
		exponent.into(s)
		Push(s)
		if b := exponent.shared; b == nil || *b != math.Floor(*b) || math.Abs(*b) >= 1<<squarings {
			magnitude{slot}.run(s, atom.AllGroup)
			apply(s, "ln")
			combine{operator: times, slot: slot + 1}.run(s, atom.AllGroup)
			apply(s, "exp")
		}
		raise{slot}.run(s, atom.AllGroup)
		s.Stacked = slot
	}}
}
