package lammps

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/system"
)

// Unknown stands in a command's words for a value that only a run could give.
const Unknown = "?"

// Command is a line of a script, with its variables replaced.
type Command struct {
	File  string
	Line  int
	Words []string
	Text  string // as it is written, with its continuation lines joined and its comment gone
}

// A Reader takes the commands of a script that is surveyed.
// The language's own, such as if and variable, it does not get.
type Reader interface {
	// Read may raise a fault for a command that it cannot make out. variable gives a variable's style and text.
	Read(command Command, variable func(name string) (style, text string))
	// Value returns step or dt, or NaN.
	Value(keyword string) float64
	Assume(text string)
	// Skipped is told of a line that cannot be followed, such as one that includes a missing file.
	Skipped(why error)
	// Opened is told of each script's text.
	Opened(path, text string)
}

// Setting is what a surveyed script is started with.
type Setting struct {
	Assignments []string    // NAME=VALUE
	CommandLine CommandLine // lmp's, for its variables
	// Locate, if it is set, returns the path of a file that the script includes.
	Locate func(name string) string
	// Edited has texts that stand for the included files at those paths.
	Edited map[string]string
	// Echo, if it is set, is executed in place of the text.
	Echo []Echoed
}

// Survey executes any script for the shape of its commands, and runs and writes nothing. Where a condition
// is unknown it executes the script again the other way, with another reader from start.
func Survey(text, name string, setting Setting, start func() Reader) (err error) {
	defer fault.Catch(&err)
	given, file := map[string]variable{}, fault.Must(newSource(text, name))
	if setting.Echo != nil {
		file.lines = nil
		for _, echoed := range setting.Echo {
			file.lines = append(file.lines, line{file: name, number: echoed.Line, text: echoed.Text})
		}
	}
	for name, values := range setting.CommandLine.Variables {
		given[name] = variable{style: "index", text: values[0], later: values[1:]}
	}
	maps.Copy(given, givenVariables(setting.Assignments))
	files, commands, tokens, bytes := &fileCache{locate: setting.Locate, edited: setting.Edited}, 0, 0, 0
	return config.Explore(func(branches *config.Branches) error {
		reader := start()
		reader.Opened(name, text)
		s := newScript(name, files,
			surveyor{reader: reader, branches: branches, system: &system.System{CountOnly: true}}, given)
		s.reader = reader
		s.commands, s.tokens, s.bytes = commands, tokens, bytes // the limits are for all passes together
		err := s.executeFile(file)
		commands, tokens, bytes = s.commands, s.tokens, s.bytes
		switch {
		case errors.Is(err, errTooLong) || errors.Is(err, errTooDeep):
			reader.Assume(fmt.Sprintf("the rest is like what came before %v", err))
		case err != nil && !errors.Is(err, errQuit):
			return err
		}
		for _, refusal := range s.refusals {
			reader.Skipped(refusal)
		}
		return nil
	})
}

// surveyor is config.Queries for a survey.
type surveyor struct {
	reader   Reader
	branches *config.Branches
	system   *system.System
}

func (m surveyor) System() *system.System         { return m.system }
func (m surveyor) Reads(config.Source)            {}
func (m surveyor) OwnText(string) *config.OwnText { return nil }
func (m surveyor) Unforeseen() bool               { return false }
func (m surveyor) Thermo(keyword string) float64  { return m.reader.Value(keyword) }

func (m surveyor) Choose(condition string) bool {
	m.reader.Assume(fmt.Sprintf("%s may go either way, and both are shown", condition))
	return m.branches.Choose(condition)
}

// language lists the commands that a survey executes as a run does.
var language = []string{"if", "label", "jump", "next", "quit", "include", "variable"}

// surveyedStyles lists the variables that it evaluates. The job's environment is not ours, so getenv is none of them.
var surveyedStyles = []string{"index", "loop", "uloop", "string", "equal", "delete"}

// survey hands a command to the reader, unless it belongs to the language.
func (s *script) survey(given []string) (taken bool) {
	if given[0] == "variable" && len(given) > 2 && !slices.Contains(surveyedStyles, given[2]) {
		s.surveyVariable(given[1], given[2], given[3:])
		return true
	}
	if slices.Contains(language, given[0]) {
		return false
	}
	at := s.line
	s.reader.Read(Command{at.file, at.number, given, at.text}, func(name string) (style, text string) {
		return s.variables[name].style, s.variables[name].text
	})
	every := slices.Index(given, "every")
	if given[0] == "run" && every > 0 && every+2 < len(given) && given[every+2] != "NULL" {
		s.executeWithin(at, given[every+2:])
	}
	return true
}

// surveyVariable takes the styles that have no one value, or that a run does not take.
// One partition has a world's first value, and all of a universe's.
func (s *script) surveyVariable(name, style string, values []string) {
	v := variable{style: style, text: strings.Join(values, " "), opaque: true}
	if (style == "world" || style == "universe") && len(values) > 0 {
		v = variable{style: "index", text: values[0], later: values[1:]}
	}
	if _, defined := s.variables[name]; !defined || v.opaque {
		s.variables[name] = v
	}
}
