package lammps

import (
	"maps"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

func readVec(what string, read func(string) float64) md.Vec {
	return md.Vec{read(what), read(what), read(what)}
}

func times(a, b md.Vec) md.Vec { return md.Vec{a[0] * b[0], a[1] * b[1], a[2] * b[2]} }

func readAxis(args *words.List) int { return int(args.OneOf("x", "y", "z")[0] - 'x') }

func (s *script) setLattice(args *words.List) {
	const mostSites, steepest = 10_000, 10_000
	style, scale := args.OneOf(append(config.Names(system.Lattices), "custom", "none")...), args.Positive("a scale")
	lattice, named := system.Lattices[style]
	fraction := func(what string) float64 {
		value := args.NonNegative(what)
		if value >= 1 {
			fault.Raisef("%s must be below 1", what)
		}
		return value
	}
	options := map[string]func(){
		"origin":  func() { lattice.Offset = readVec("the origin", fraction) },
		"spacing": func() { lattice.Spacing = readVec("three spacings", args.Positive) },
		"orient": func() {
			direction := &lattice.Orient[readAxis(args)]
			*direction = readVec("a direction", func(what string) float64 {
				return float64(args.Int(what, -steepest, steepest))
			})
			if *direction == (md.Vec{}) {
				fault.Raisef("0 0 0 is not a direction")
			}
		},
	}
	if !named {
		lattice = system.Custom()
	}
	if style == "custom" {
		options["basis"] = func() { lattice.Basis = append(lattice.Basis, readVec("a site", fraction)) }
		for k, name := range []string{"a1", "a2", "a3"} {
			options[name] = func() { lattice.Cell[k] = readVec("an edge", args.Float) }
		}
	}
	args.Options(options)
	if style == "custom" && (lattice.Basis == nil || len(lattice.Basis) > mostSites) {
		fault.Raisef("a custom lattice needs a basis of 1 to %d sites", mostSites)
	}
	s.lattice = lattice.Scaled(scale, s.system.Units, s.system.Space)
}

func (s *script) names() style.Names {
	return style.Names{NamedGroup: s.namedGroup, NamedRegion: s.namedRegion, Spacing: s.lattice.Spacing}
}

// withUnits reads keywords, with units among them, and returns what a length of 1 is along each axis.
func (s *script) withUnits(args *words.List, options map[string]func()) md.Vec {
	unit := s.lattice.Spacing
	all := map[string]func(){"units": func() { unit = s.names().Unit(args) }}
	maps.Copy(all, options)
	args.Options(all)
	return unit
}
