package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Words are a style's arguments, as a script has them. TOML gives them as one string, or as a list.
type Words []string

// UnmarshalTOML implements toml.Unmarshaler.
func (w *Words) UnmarshalTOML(value any) (err error) {
	*w = nil
	if text, ok := value.(string); ok {
		*w, err = words.Split(text)
		return err
	}
	list, ok := value.([]any)
	for _, item := range list {
		switch item.(type) {
		case string, int64, float64:
			*w = append(*w, fmt.Sprint(item))
		default:
			ok = false
		}
	}
	if !ok {
		return errors.New("expected a string, or a list of strings and numbers")
	}
	return nil
}

func (in *Input) validateStyles() {
	between("group", 0, MaxGroups-1, len(in.Group))
	names := []string{"all"}
	for _, g := range in.Group {
		require(words.Identifier.MatchString(g.Name), "group.name",
			"%q is not a name of letters, digits and underscores", g.Name)
		require(!slices.Contains(names, g.Name), "group.name", "%q exists already", g.Name)
		require(g.Types != nil || g.Block != nil, "group", "%s needs types or a block", g.Name)
		g.Block.validate("group.block")
		names = append(names, g.Name)
	}
	for _, name := range Names(in.Variable) {
		require(words.Identifier.MatchString(name), "variable",
			"%q is not a name of letters, digits and underscores", name)
	}
}

func (in *Input) groups() map[string]uint32 {
	groups := map[string]uint32{"all": atom.AllGroup}
	for k, g := range in.Group {
		groups[g.Name] = 2 << k
	}
	return groups
}

func (in *Input) fillGroups(s *system.System, spacing md.Vec) {
	for _, g := range in.Group {
		between("group.types", 1, int32(len(s.Masses)-1), g.Types...)
		block, bit := g.Block.scaled(spacing), in.groups()[g.Name]
		s.Change(func(r atom.Record) bool {
			return (g.Types == nil || slices.Contains(g.Types, r.Type)) && block.Contains(&r.X)
		}, func(r *atom.Record) { r.Mask |= bit })
	}
}

// names is how styles find the groups. A group's block is also a region of that name.
func (in *Input) names(spacing md.Vec) style.Names {
	groups, regions := in.groups(), map[string]*atom.Region{}
	for _, g := range in.Group {
		if g.Block != nil {
			regions[g.Name] = g.Block.scaled(spacing)
		}
	}
	return style.Names{
		Spacing:    spacing,
		NamedGroup: func(args *words.List) uint32 { return lookUp(groups, args.Word("a group"), "group") },
		NamedRegion: func(args *words.List) *atom.Region {
			return lookUp(regions, args.Word("a region"), "group with a block")
		},
	}
}

func lookUp[T any](known map[string]T, name, what string) T {
	value, exists := known[name]
	if !exists {
		fault.Raisef("there is no %s named %.40q", what, name)
	}
	return value
}

// defineStyles adds the computes and the fixes. Unless one of those integrates, nve does.
func (in *Input) defineStyles(set *style.Set, names style.Names, file string) {
	define := func(kind style.Kind, number int, s Fix) {
		id, key := cmp.Or(s.ID, strconv.Itoa(number)), fmt.Sprint(kind, ".", number)
		fault.Within(key, func() {
			if !words.Identifier.MatchString(id) || set.Has(kind, id) {
				fault.Raisef("id: %.40q is taken, or is not a name of letters, digits and underscores", id)
			}
			group := cmp.Or(s.Group, "all")
			set.Define(&style.Definition{
				List: &words.List{Left: slices.Clone(s.Args)}, Kind: kind, ID: id, Style: s.Name, Names: names,
				Group: names.NamedGroup(&words.List{Left: []string{group}}), GroupName: group, Where: file + ": " + key,
			})
			if s.Temp != "" {
				set.Modify(id, "temp", s.Temp)
			}
		})
	}
	for k, compute := range in.Compute {
		define(style.ComputeKind, k+1, Fix{Style: compute})
	}
	for k, fix := range in.Fix {
		define(style.FixKind, k+1, fix)
	}
	if !set.Integrates() {
		set.Define(&style.Definition{
			List: &words.List{}, Kind: style.FixKind, ID: "(default)", Style: "nve", Group: atom.AllGroup,
		})
	}
}

func (in *Input) scope() formula.Scope {
	return formula.Scope{
		Constants: map[string]float64{"dt": *in.Run.Timestep},
		Variable: func(name string) formula.Variable {
			return formula.Variable{Text: lookUp(in.Variable, name, "variable"), Equal: true}
		},
	}
}
