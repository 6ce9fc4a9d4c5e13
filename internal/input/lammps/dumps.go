package lammps

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/words"
)

// otherColumn matches those of LAMMPS's that we lack.
var otherColumn = regexp.MustCompile(
	`^(mol|proc|procp1|typelabel|q|mu[xyz]?|radius|diameter|(omega|angmom|tq)[xyz]|[id]2?_.+)$`)

// dumpSettings reads a group, a style, for dump an interval, a file, and columns up to "modify".
func (s *script) dumpSettings(args *words.List, repeated bool) dump.Settings {
	group := &words.List{Left: []string{args.Word("a group")}}
	kind := strings.TrimSuffix(args.OneOf(
		"atom", "custom", "xyz", "cfg", "atom/gz", "custom/gz", "xyz/gz", "cfg/gz"), "/gz")
	d := dump.Settings{Every: 1, Style: "lammps", Format: "%g", Serial: s.commands}
	if repeated {
		d.Every = args.Int("an interval", 1, config.MaxStep)
	}
	d.File = args.Word("a file")
	if strings.HasSuffix(d.File, ".bin") || strings.HasSuffix(d.File, ".zst") {
		fault.Raisef("%.40q is not supported: dumps are text, optionally .gz", d.File)
	}
	switch kind {
	case "atom":
		d.Columns = []string{"id", "type", "xs", "ys", "zs"}
	case "xyz":
		d.Style, d.Columns = "xyz", []string{"element", "x", "y", "z"}
		s.nameTypes(&d, false)
	default:
		for len(d.Labels) == 0 || args.More() && args.Left[0] != "modify" {
			if args.More() && otherColumn.MatchString(args.Left[0]) {
				args.End()
			}
			d.Labels = append(d.Labels, args.Word("a column"))
		}
		d.Labels = s.machine.Styles().Expand(d.Labels, true)
		d.Columns = d.Labels
		d.Elements = slices.Repeat([]string{"C"}, s.types())
	}
	if kind == "cfg" {
		checkCFG(d, repeated)
		d.Style = kind
	}
	new(dump.Writer).Configure(d)
	d.Group = s.namedGroup(group) &^ atom.AllGroup
	return d
}

func checkCFG(d dump.Settings, repeated bool) {
	start := strings.Join(d.Columns[:min(5, len(d.Columns))], " ")
	if start != "mass type xs ys zs" && start != "mass type xsu ysu zsu" {
		fault.Raisef("the columns of cfg must start with mass type xs ys zs, or with mass type xsu ysu zsu")
	}
	if repeated && !strings.Contains(d.File, "*") {
		fault.Raisef("a cfg file holds one frame, so its name needs a * for the step")
	}
}

// withOwnColumns looks up the computes that a dump names, as they are now.
func (s *script) withOwnColumns(d dump.Settings, inRun bool) dump.Settings {
	d.Columns, d.Thresholds = slices.Clone(d.Columns), slices.Clone(d.Thresholds)
	for k := range d.Columns {
		d.Columns[k] = s.column(d.Columns[k], inRun)
	}
	for k := range d.Thresholds {
		d.Thresholds[k].Column = s.column(d.Thresholds[k].Column, inRun)
	}
	return d
}

// column returns the dump's own, if that stands for a compute. Only a run's frames have the energies.
func (s *script) column(label string, inRun bool) string {
	if id, computed := strings.CutPrefix(label, "c_"); computed && (inRun || s.dumpColumns[id] != "pe") {
		return cmp.Or(s.dumpColumns[id], label)
	}
	return label
}

// skipsPicture takes the rest of a command whose style, after its group, is image or movie.
func (s *script) skipsPicture(args *words.List) bool {
	if len(args.Left) < 2 || args.Left[1] != "image" && args.Left[1] != "movie" {
		return false
	}
	s.machine.Note(fmt.Sprintf("%s: no %s is made, which changes no result", s.line.place(), args.Rest()[1]))
	return true
}

func (s *script) dump(args *words.List) {
	id := args.Word("an id")
	if slices.Contains(s.dumpIDs, id) || s.pictures[id] {
		s.conflict("dump %.40q exists already", id)
	}
	s.pictures[id] = s.skipsPicture(args)
	if s.pictures[id] {
		return
	}
	s.settings.Dump = append(s.settings.Dump, s.dumpSettings(args, true))
	s.dumpIDs = append(s.dumpIDs, id)
}

func (s *script) dumpIndex(args *words.List) int {
	id := args.Word("an id")
	index := slices.Index(s.dumpIDs, id)
	if index < 0 {
		s.missing("there is no dump %.40q", id)
	}
	return index
}

func (s *script) undump(args *words.List) {
	if args.More() && s.pictures[args.Left[0]] {
		delete(s.pictures, args.Word("an id"))
		return
	}
	index := s.dumpIndex(args)
	s.dumpIDs = slices.Delete(s.dumpIDs, index, index+1)
	s.settings.Dump = slices.Delete(s.settings.Dump, index, index+1)
}

func (s *script) writeDump(args *words.List) {
	if s.skipsPicture(args) {
		return
	}
	d := s.dumpSettings(args, false)
	if args.Take("modify") {
		s.modifyDump(&d, args)
	}
	args.End()
	err := fault.Try(func() { s.machine.WriteDump(s.withOwnColumns(d, false), s.names(), s.scope()) })
	if errors.Is(err, config.ErrNotCurrent) {
		s.missing("%w", err)
	}
	fault.Raise(err)
}
