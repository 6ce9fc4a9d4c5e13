package lammps

import (
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/thermo"
)

var thermoTitles = thermo.Titles()

func (s *script) thermo(args *words.List) {
	s.settings.Thermo.Every = args.Int("an interval", 0, config.MaxStep)
}

func (s *script) thermoStyle(args *words.List) {
	table := config.DefaultSettings().Thermo // a new style forgets thermo_modify
	table.Every = s.settings.Thermo.Every
	kind := args.OneOf("one", "multi", "custom")
	switch kind {
	case "multi":
		s.machine.Note("thermo_style multi is printed as a table")
		table.Columns = []string{
			"step", "etotal", "ke", "temp", "pe", "ebond", "eangle", "edihed", "eimp", "evdwl", "ecoul", "elong",
			"press",
		}
	case "custom":
		table.Columns = append([]string{args.Word("a keyword")}, args.Rest()...)
	}
	for _, column := range table.Columns {
		_, known := thermoTitles[column]
		if !known && !formula.IsReference(column) &&
			!(strings.HasPrefix(column, "v_") && words.Identifier.MatchString(column)) {
			fault.Raisef("keyword %.40q is not supported", column)
		}
	}
	table.Columns = s.machine.Styles().Expand(table.Columns, false)
	s.settings.Thermo, s.presetThermo = table, kind != "custom"
}

// floatFormat reads the values of a format keyword.
func floatFormat(args *words.List) string {
	args.OneOf("float")
	format := args.Word("a format")
	fault.Must(textfile.ParseFormat(format))
	return format
}

func (s *script) thermoModify(args *words.List) {
	args.Options(map[string]func(){
		"norm":   func() { s.settings.Thermo.Norm = new(args.Yes()) },
		"format": func() { s.settings.Thermo.Format = floatFormat(args) },
		"temp": func() {
			s.settings.Thermo.Temp = args.Word("a compute")
			s.machine.Styles().UseInPressure(s.settings.Thermo.Temp)
		},
		"line":  func() { args.OneOf("one") },
		"lost":  func() { s.settings.Thermo.Lost = args.OneOf("error", "warn", "ignore") },
		"flush": func() { args.Yes() },
	})
}

func (s *script) writeData(args *words.List) {
	path := strings.Replace(args.Word("a file"), "*", strconv.FormatInt(s.step, 10), 1)
	stored, everyPair := true, false
	args.Options(map[string]func(){
		"nocoeff": func() { stored = false },
		"pair":    func() { everyPair = args.OneOf("ii", "ij") == "ij" },
	})
	if !stored {
		s.machine.WriteData(path, datafile.Pairs{})
		return
	}
	s.machine.WriteData(path, s.coefficients(everyPair))
}

func (s *script) print(args *words.List) {
	text := s.substitute(args.Word("a text"), true)
	screen, path, keep := true, "", false
	args.Options(map[string]func(){
		"file":     func() { path, keep = args.Word("a file"), false },
		"append":   func() { path, keep = args.Word("a file"), true },
		"screen":   func() { screen = args.Yes() },
		"universe": func() { args.Yes() }, // there is one partition
	})
	s.bytes += len(text)
	if screen {
		s.machine.Print(text)
	}
	if path != "" {
		s.machine.PrintTo(path, keep, config.OwnText{Text: text + "\n", Guessed: s.guessed})
	}
}

func (s *script) log(args *words.List) {
	path := args.Word("a file")
	if path == "none" {
		path = ""
	}
	s.machine.Log(path, args.Take("append"))
}

func (s *script) echo(args *words.List) { args.OneOf("none", "screen", "log", "both") }
