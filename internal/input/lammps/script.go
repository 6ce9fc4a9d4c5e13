// Package lammps executes LAMMPS scripts, within the subset that docs/lammps.md lists.
package lammps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/random"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style/minimize"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Limits on a script, with its includes and each turn of its loops.
const (
	MaxIncludeDepth = 16
	MaxCommands     = 100_000
	MaxScriptTokens = 5_000_000
	MaxScriptBytes  = 64 << 20 // after substitution
)

var errTooLong = fmt.Errorf(
	"the script exceeds the limit of %d commands, %d formula terms or %d bytes: does a loop never end?", MaxCommands,
	MaxScriptTokens, MaxScriptBytes,
)

// Program makes a script a program. set overrides the settings of each of its runs.
func Program(text, name string, set, variables []string) (_ *config.Program, err error) {
	defer fault.Catch(&err)
	overridden := config.DefaultSettings()
	config.Override(&overridden, slices.DeleteFunc(slices.Clone(set), func(a string) bool {
		return strings.HasPrefix(a, "dump.")
	}))
	if overridden.Restart.From != "" {
		return nil, errors.New("restart.from is for TOML inputs: a script has read_restart")
	}
	given := givenVariables(variables)
	files, parsed := &fileCache{}, sync.OnceValues(func() (*source, error) { return newSource(text, name) })
	return &config.Program{
		Name: name, Resolved: text, Set: set, Var: variables, Ranks: overridden.Processors.Ranks,
		Threads: overridden.Processors.Threads, Hardware: overridden.Machine,
		Execute: func(machine config.Machine) error {
			s := newScript(name, files, machine, given)
			s.machine, s.overrides = machine, set
			file, err := parsed()
			if err == nil {
				err = s.executeFile(file)
			}
			if err != nil && !errors.Is(err, errQuit) {
				s.refusals = append(s.refusals, err)
			}
			for _, key := range config.Names(given) {
				if !s.named[key] {
					machine.Note(fmt.Sprintf("--var %s: the script does not use that variable", key))
				}
			}
			if s.commands == 0 && s.refusals == nil {
				return fmt.Errorf("%s: there are no commands", name)
			}
			return fault.List(s.refusals)
		},
	}, nil
}

func newScript(name string, files *fileCache, queries config.Queries, variables map[string]variable) *script {
	s := &script{
		name: name, files: files, queries: queries, system: queries.System(), variables: maps.Clone(variables),
		named: map[string]bool{}, opened: map[string]bool{}, refused: map[string]bool{},
	}
	s.start()
	return s
}

// fileCache reads each file once, however many ranks and passes want it.
type fileCache struct {
	entries sync.Map
	data    datafile.Cache
	locate  func(name string) string // or nil
	edited  map[string]string        // by path
}

// script is the state of one pass.
type script struct {
	name      string
	overrides []string
	files     *fileCache
	queries   config.Queries
	system    *system.System
	// The commands that are not the language's own go to one of these.
	machine config.Machine
	reader  Reader

	variables map[string]variable
	named     map[string]bool // the variables that the script defines or uses
	opened    map[string]bool // the scripts that it has read
	draws     *random.RANMAR  // nil before the first
	setup
	flow
	line line // the present one

	// guessed is set once the current line has used a result that validation cannot know. If the line
	// then fails, the guess may be to blame, so it is executed again with 1 for each such formula.
	guessed, guessAgain bool

	commands, tokens, bytes int
	refusals                []error
	refused                 map[string]bool // their texts
}

// setup is what clear forgets.
type setup struct {
	settings     config.Settings
	lattice      system.Lattice
	regions      map[string]region
	groups       map[string]uint32
	dumpColumns  map[string]string // that some computes stand for
	dumpIDs      []string          // beside settings.Dump
	pictures     map[string]bool   // the dumps that are skipped
	pair         pair.Setup
	excluded     [][2]int // pairs of types
	descent      minimize.Settings
	otherAtoms   bool // an atom_style has been refused
	presetThermo bool // its style is one or multi
	step         int64
	rampStart    int64 // of the last run
	timerEvery   int64 // the steps between looks at the clock
}

func (s *script) start() {
	s.setup = setup{
		settings: config.DefaultSettings(), regions: map[string]region{},
		groups: map[string]uint32{"all": atom.AllGroup}, dumpColumns: map[string]string{}, presetThermo: true,
		lattice: system.Lattice{Spacing: md.Vec{1, 1, 1}}, pictures: map[string]bool{},
		descent: minimize.Defaults(), timerEvery: 10,
	}
	s.system.Units = config.UnitStyles["lj"].Units
}

func (s *script) clear(*words.List) {
	s.machine.Clear()
	s.start()
}

// execute executes one command. Validation goes on past a refusal, to report them all.
func (s *script) execute(l line) error {
	word, err := s.executeLine(l, false)
	if err == nil || errors.Is(err, errQuit) || errors.As(err, &located{}) {
		return s.refuse(err)
	}
	if s.line.guessed && !errors.Is(err, errTooLong) && !errors.Is(err, errTooDeep) {
		return nil // only the run can tell
	}
	if s.guessed && word != "include" {
		word, err = s.executeLine(l, true)
		if err == nil {
			return nil
		}
	}
	if s.next == 1 && l == s.lines[0] {
		if mistake := textfile.Mistaken(s.path, s.text); mistake != nil {
			return mistake
		}
	}
	switch text := err.Error(); {
	case strings.HasSuffix(text, datafile.Elsewhere), errors.Is(err, errTooLong), errors.Is(err, errTooDeep):
	case strings.Contains(text, "not supported") && !misspelt(l.text):
		err = fmt.Errorf("%w%s", err, datafile.Elsewhere)
	case s.otherAtoms: // their data files, columns and arguments would all look like faults
		return nil
	}
	return s.refuse(located{fmt.Errorf("%s: %s: %w", l.place(), textfile.Printable(word), err)})
}

// refuse returns an error that ends the pass, and notes any other, once.
func (s *script) refuse(err error) error {
	if err == nil || !s.system.CountOnly || errors.Is(err, errQuit) ||
		errors.Is(err, errTooLong) || errors.Is(err, errTooDeep) {
		return err
	}
	if !errors.Is(err, errKnockOn) && !s.refused[err.Error()] {
		s.refusals, s.refused[err.Error()] = append(s.refusals, err), true
	}
	return nil
}

// located already names its file and line.
type located struct{ error }

func (e located) Unwrap() error { return e.error }

func (s *script) executeLine(l line, guessAgain bool) (word string, err error) {
	defer fault.Catch(&err)
	s.guessed, s.guessAgain = l.guessed, guessAgain
	word, s.line = strings.Fields(l.text)[0], l
	var text string
	err = fault.Try(func() { text = s.substitute(l.text, false) })
	s.commands, s.bytes = s.commands+1, s.bytes+len(text)+len(l.text)
	if s.commands > MaxCommands || s.bytes > MaxScriptBytes {
		return word, errTooLong
	}
	s.styled(err)
	given, err := words.Split(text)
	if err != nil || len(given) == 0 {
		return word, err
	}
	word = given[0]
	if s.reader != nil && s.survey(given) {
		return word, nil
	}
	command, known := commands[word]
	switch {
	case !known:
		return word, errors.New("this command is not supported")
	case command.phase == afterBox:
		s.needBox()
	case command.phase == beforeBox && s.system.Grid != nil:
		s.conflict("it must come before the box is made")
	}
	args := &words.List{Left: given[1:], Labels: s.system.Labels}
	s.styled(fault.Try(func() { command.execute(s, args) }))
	args.End()
	return word, nil
}

// errKnockOn marks a line that may fail only because an earlier one was refused.
var errKnockOn = errors.New("follows from an earlier refusal")

// missing refuses a line for lack of something that an earlier line should have provided.
func (s *script) missing(format string, args ...any) {
	if (len(s.refusals) > 0 || s.guessedWay) && s.reader == nil {
		fault.Raise(errKnockOn)
	}
	fault.Raisef(format, args...)
}

// conflict refuses a line for something that an earlier line has provided already.
func (s *script) conflict(format string, args ...any) {
	if s.guessedWay {
		fault.Raise(errKnockOn)
	}
	fault.Raisef(format, args...)
}

// needs does some work, whose fault may be for lack of what an earlier line should have provided.
func (s *script) needs(work func()) {
	if err := fault.Try(work); err != nil {
		s.missing("%w", err)
	}
}

func (s *script) needBox() {
	if s.system.Grid == nil {
		s.missing("it must come after create_box or read_data")
	}
}

func (s *script) timestep() float64 {
	if s.reader != nil {
		return s.reader.Value("dt")
	}
	return *cmp.Or(s.settings.Run.Timestep, new(config.UnitStyles[s.system.Units.Name].Timestep))
}

// overridden returns the settings as a run would see them.
func (s *script) overridden() config.Settings {
	settings := s.settings
	settings.Dump = slices.Clone(settings.Dump)
	config.Override(&settings, s.overrides)
	return settings
}
