package lammps

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/words"
)

// readDump reads a group, a style, for dump an interval, a file, and columns up to "modify".
func (s *script) readDump(args *words.List, repeated bool) dump.Settings {
	group := &words.List{Left: []string{args.Word("a group")}}
	kind := strings.TrimSuffix(args.OneOf("atom", "custom", "xyz", "atom/gz", "custom/gz", "xyz/gz"), "/gz")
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
		d.Style, d.Columns = "xyz", []string{"x", "y", "z"}
		for t := range s.types() {
			d.Elements = append(d.Elements, strconv.Itoa(t+1))
		}
	default:
		for len(d.Labels) == 0 || args.More() && args.Left[0] != "modify" {
			d.Labels = append(d.Labels, args.Word("a column"))
		}
		d.Labels = s.machine.Styles().Expand(d.Labels, true)
		d.Columns = d.Labels
		d.Elements = slices.Repeat([]string{"C"}, s.types())
	}
	new(dump.Writer).Configure(d)
	d.Group = s.namedGroup(group) &^ atom.AllGroup
	return d
}

// withOwnColumns looks up the computes that a dump names, as they are now.
func (s *script) withOwnColumns(d dump.Settings) dump.Settings {
	d.Columns, d.Thresholds = slices.Clone(d.Columns), slices.Clone(d.Thresholds)
	for k := range d.Columns {
		d.Columns[k] = s.column(d.Columns[k])
	}
	for k := range d.Thresholds {
		d.Thresholds[k].Column = s.column(d.Thresholds[k].Column)
	}
	return d
}

// column returns the dump's own, if that stands for a compute.
func (s *script) column(label string) string {
	if id, computed := strings.CutPrefix(label, "c_"); computed {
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
	s.settings.Dump = append(s.settings.Dump, s.readDump(args, true))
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

func (s *script) dumpModify(args *words.List) {
	if args.More() && s.pictures[args.Left[0]] {
		args.Rest()
		return
	}
	s.modifyDump(&s.settings.Dump[s.dumpIndex(args)], args)
}

func (s *script) modifyDump(d *dump.Settings, args *words.List) {
	atomStyleColumns := func(change func(yes bool, columns []string) []string) func() {
		return func() {
			yes := args.Yes()
			if d.Labels == nil && d.Style == "lammps" {
				d.Columns = change(yes, slices.Clone(d.Columns))
			}
		}
	}
	args.Options(map[string]func(){
		"sort":   func() { args.OneOf("id", "off") }, // always by id
		"format": func() { d.Format = floatFormat(args) },
		"every":  func() { d.Every = args.Int("an interval", 1, config.MaxStep) },
		"first":  func() { d.First = args.Yes() },
		"thresh": func() {
			if args.Take("none") {
				d.Thresholds = nil
				return
			}
			column := s.machine.Styles().Expand([]string{args.Word("a column")}, true)[0]
			threshold := dump.Threshold{
				Column: column, Operator: args.OneOf("<", "<=", ">", ">=", "==", "!=", "|^"),
				Bound: args.Float("a number"),
			}
			new(dump.Writer).Configure(dump.Settings{Format: d.Format, Columns: []string{column}})
			d.Thresholds = append(slices.Clip(d.Thresholds), threshold)
		},
		"append": func() { d.Append = args.Yes() },
		"flush":  func() { args.Yes() },
		"buffer": func() { args.Yes() },
		"element": func() {
			s.needBox()
			d.Elements = nil
			for range s.types() {
				d.Elements = append(d.Elements, args.Name("an element for each type"))
			}
		},
		"scale": atomStyleColumns(func(yes bool, columns []string) []string {
			copy(columns[2:], map[bool][]string{true: {"xs", "ys", "zs"}, false: {"x", "y", "z"}}[yes])
			return columns
		}),
		"image": atomStyleColumns(func(yes bool, columns []string) []string {
			return append(columns[:5], map[bool][]string{true: {"ix", "iy", "iz"}}[yes]...)
		}),
	})
}

func (s *script) writeDump(args *words.List) {
	if s.skipsPicture(args) {
		return
	}
	d := s.readDump(args, false)
	if args.Take("modify") {
		s.modifyDump(&d, args)
	}
	args.End()
	s.machine.WriteDump(s.withOwnColumns(d))
}
