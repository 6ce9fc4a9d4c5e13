package lammps

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) dumpModify(args *words.List) {
	if args.More() && s.pictures[args.Left[0]] {
		args.Rest()
		return
	}
	index := s.dumpIndex(args)
	modified := s.settings.Dump[index] // a line that is refused must leave no fault for the run to find again
	s.modifyDump(&modified, args)
	s.settings.Dump[index] = modified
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
		"sort":              func() { readSortOrder(d, args) },
		"format":            func() { readDumpFormat(d, args) },
		"colname":           func() { renameColumn(d, args) },
		"pad":               func() { d.Pad = int(args.Int("a number of digits", 0, 100)) },
		"header":            func() { d.NoHeader = !args.Yes() },
		"time":              func() { d.Time = args.Yes() },
		"units":             func() { d.Units = args.Yes() },
		"balance":           func() { args.Yes() },
		"triclinic/general": args.No,
		"types":             func() { s.nameTypes(d, args.OneOf("numeric", "labels") == "labels") },
		"every":             func() { d.Every = args.Int("an interval", 1, config.MaxStep) },
		"first":             func() { d.First = args.Yes() },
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
	new(dump.Writer).Configure(*d)
}

// nameTypes sets what an xyz dump calls each type.
func (s *script) nameTypes(d *dump.Settings, labelled bool) {
	if d.Style != "xyz" {
		fault.Raisef("it is only for dump xyz")
	}
	d.Elements = nil
	for t := range s.types() {
		d.Elements = append(d.Elements, strconv.Itoa(t+1))
	}
	if !labelled {
		return
	}
	if len(s.system.Labels) < s.types() {
		s.missing("every type needs a label")
	}
	for label, t := range s.system.Labels {
		d.Elements[t-1] = label
	}
}

// readDumpFormat reads line, int, float or a column's place, and then a format; or none.
func readDumpFormat(d *dump.Settings, args *words.List) {
	switch {
	case args.Take("none"):
		d.Format, d.IntFormat, d.LineFormat, d.ColumnFormats = "%g", "", "", nil
	case args.Take("line"):
		d.LineFormat = args.Word("a format")
	case args.Take("int"):
		d.IntFormat = args.Word("a format")
	case args.More() && args.Left[0] == "float":
		d.Format = floatFormat(args)
		if d.Format == "%g" { // the same, but it is no default, and so comes before the line's
			d.Format = "%.6g"
		}
	default:
		place := int(args.Int("line, int, float, none or a column's number", 1, int64(len(headings(d)))))
		d.ColumnFormats = with(d.ColumnFormats, place-1, args.Word("a format"))
	}
}

// with leaves the map as it is, since an earlier run's settings share it.
func with(old map[int]string, place int, text string) map[int]string {
	changed := map[int]string{}
	maps.Copy(changed, old)
	changed[place] = text
	return changed
}

// headings returns the columns as the script names them.
func headings(d *dump.Settings) []string {
	if d.Labels != nil {
		return d.Labels
	}
	return d.Columns
}

func renameColumn(d *dump.Settings, args *words.List) {
	if args.Take("default") {
		d.Renamed = nil
		return
	}
	names, word := headings(d), args.Word("a column, its number or default")
	place := slices.Index(names, word)
	if place < 0 {
		place = int(fault.Must(textfile.Int(word, -int64(len(names)), int64(len(names))))) - 1
		if place == -1 {
			fault.Raisef("the columns are counted from 1, or from -1 at the end")
		} else if place < 0 {
			place += len(names) + 1
		}
	}
	name := args.Word("a heading")
	d.Renamed = with(d.Renamed, place, map[bool]string{false: name}[name == "default"])
}

func readSortOrder(d *dump.Settings, args *words.List) {
	d.SortBy = 0
	if !args.Take("id") && !args.Take("off") { // which is by id too
		d.SortBy = int(args.Int("id, off or a column's number", -int64(len(headings(d))), int64(len(headings(d)))))
	}
}
