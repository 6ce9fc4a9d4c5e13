package lammps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/words"
)

// infoTopics are LAMMPS's, which takes their first three letters as enough. Those with no function are about its build.
var infoTopics = []struct {
	name string
	text func(*script) []string
}{
	{"config", func(*script) []string { return []string{"mdsync " + summary.Version()} }},
	{"system", (*script).describeSystem},
	{"communication", func(s *script) []string { return []string{words.Count(s.system.World.Size(), "rank")} }},
	{"coeffs", (*script).describePair},
	{"groups", func(s *script) []string { return config.Names(s.groups) }},
	{"regions", func(s *script) []string { return config.Names(s.regions) }},
	{"computes", func(s *script) []string { return s.describeStyles(style.ComputeKind) }},
	{"fixes", func(s *script) []string { return s.describeStyles(style.FixKind) }},
	{"dumps", (*script).describeDumps},
	{"variables", (*script).describeVariables},
	{"styles", describeKnownStyles},
	{"accelerators", nil}, {"fft", nil}, {"memory", nil}, {"time", nil},
}

// info says what the script has set up so far, in words of our own.
func (s *script) info(args *words.List) {
	var text strings.Builder
	path, keep := "", false
	options := map[string]func(){"out": func() {
		how := args.OneOf("screen", "log", "append", "overwrite")
		path, keep = "", how == "append"
		if keep || how == "overwrite" {
			path = args.Word("a file")
		}
	}}
	var all []func()
	for _, topic := range infoTopics {
		describe := func() {
			lines := []string{"This is about LAMMPS's own process, and mdsync doctor describes ours."}
			if topic.text != nil {
				lines = topic.text(s)
			}
			fmt.Fprintf(&text, "info %s:\n  %s\n", topic.name, cmp.Or(strings.Join(lines, "\n  "), "none"))
			if topic.name == "styles" && args.More() && slices.Contains(styleKinds, args.Left[0]) {
				args.Word("a kind of style")
			}
		}
		for length := 3; length <= len(topic.name); length++ {
			options[topic.name[:length]] = describe
		}
		all = append(all, describe)
	}
	options["all"] = func() {
		for _, describe := range all {
			describe()
		}
	}
	args.Options(options)
	s.bytes += text.Len()
	if path != "" {
		s.machine.PrintTo(path, keep, config.OwnText{Text: text.String(), Guessed: true})
	} else {
		s.machine.Print(strings.TrimSuffix(text.String(), "\n"))
	}
}

var styleKinds = strings.Fields(
	"all atom integrate minimize pair bond angle dihedral improper kspace fix compute region dump command")

func describeKnownStyles(*script) []string {
	return []string{
		"pair: " + strings.Join(pair.Styles(), " "), "fix: " + strings.Join(style.FixKind.Styles(), " "),
		"compute: " + strings.Join(style.ComputeKind.Styles(), " "),
	}
}

func (s *script) describeSystem() []string {
	lines := []string{
		fmt.Sprintf("The units are %s, and there are %d dimensions.", s.system.Units.Name, s.system.Space.Dimensions()),
		fmt.Sprintf("This is step %d, and the timestep is %v.", s.step, s.timestep()),
	}
	if s.system.Grid == nil {
		return append(lines, "There is no box yet.")
	}
	box := s.system.Grid.Box
	for axis, faces := range s.system.Space.Boundary() {
		lines = append(lines, fmt.Sprintf("Along %c the box goes from %v to %v, with the faces %s.",
			'x'+axis, box.Lo[axis], box.Hi[axis], faces))
	}
	return append(lines, fmt.Sprintf("It holds %d atoms of %s.", s.system.Count, words.Count(s.types(), "type")))
}

func (s *script) describePair() (lines []string) {
	for _, command := range s.pair.Commands() {
		lines = append(lines, strings.Join(command, " "))
	}
	return lines
}

func (s *script) describeStyles(kind style.Kind) (lines []string) {
	for _, info := range s.machine.Styles().All() {
		if info.Kind == kind {
			lines = append(lines, info.Name)
		}
	}
	return lines
}

func (s *script) describeDumps() (lines []string) {
	for k, d := range s.settings.Dump {
		lines = append(lines,
			fmt.Sprintf("dump %s writes %s every %s", s.dumpIDs[k], d.File, words.Count(d.Every, "step")))
	}
	return lines
}

func (s *script) describeVariables() (lines []string) {
	for _, name := range config.Names(s.variables) {
		lines = append(lines, fmt.Sprint("variable ", name, " ", s.variables[name].style, " ", s.variables[name].text))
	}
	return lines
}
