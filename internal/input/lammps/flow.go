package lammps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// source is a script file's commands.
type source struct {
	path   string
	text   string
	lines  []line
	labels map[string]int // the first line of each
}

func newSource(text, path string) (*source, error) {
	lines, err := splitLines(text, path)
	if err != nil {
		return nil, cmp.Or(textfile.Mistaken(path, text), err)
	}
	s := &source{path, text, lines, map[string]int{}}
	for k, l := range slices.Backward(lines) {
		if given := strings.Fields(l.text); len(given) == 2 && given[0] == "label" {
			s.labels[given[1]] = k
		}
	}
	return s, nil
}

// place is where a script is, or where it goes next.
type place struct {
	*source
	next int
}

// flow is what decides the next command.
type flow struct {
	place
	jumped    bool // the present line has, so the rest of its commands are skipped
	skipsJump bool // next has used up a variable
	// guessedWay is set once validation has chosen a branch.
	// The two may then part, so what a line lacks proves nothing.
	guessedWay bool
	depth      int
}

var (
	errTooDeep = fmt.Errorf("includes nest deeper than the limit of %d, with the commands within if and run",
		MaxIncludeDepth)
	errQuit = errors.New("quit")
)

// executeFile executes commands to the end of a file, or of the last one that it jumps to.
func (s *script) executeFile(file *source) error {
	defer func(outer place) { s.place, s.jumped = outer, false }(s.place)
	for s.place = (place{file, 0}); s.next < len(s.lines); {
		l := s.lines[s.next]
		s.next, s.jumped = s.next+1, false
		if err := s.execute(l); err != nil {
			return err
		}
	}
	return nil
}

// nested runs work for a command that executes others.
func (s *script) nested(work func() error) {
	defer func() { s.depth-- }()
	s.depth++
	if s.depth > MaxIncludeDepth {
		fault.Raise(errTooDeep)
	}
	fault.Raise(work())
}

// executeWithin executes the commands that if or run has as its arguments.
func (s *script) executeWithin(outer line, commands []string) {
	s.nested(func() (err error) {
		for k := 0; k < len(commands) && !s.jumped && err == nil; k++ {
			outer.text = strings.TrimSpace(withoutComment(commands[k]))
			if outer.text != "" {
				err = s.execute(outer)
			}
		}
		return err
	})
}

// ownText returns a file that the script has written, if it is one.
func (s *script) ownText(name string) (text string, isOwn bool) {
	own := s.queries.OwnText(name)
	if own == nil {
		return "", false
	}
	s.bytes += len(own.Text)
	s.readsGuess(own.Guessed)
	return own.Text, true
}

// readsGuess notes whether the present line reads a file whose text validation has had to make up.
func (s *script) readsGuess(guessed bool) {
	s.line.guessed, s.guessedWay = s.line.guessed || guessed, s.guessedWay || guessed
}

func (s *script) open(name string) *source {
	if text, isOwn := s.ownText(name); isOwn {
		file := fault.Must(newSource(text, name))
		for k := range file.lines {
			file.lines[k].guessed = s.line.guessed
		}
		return file
	}
	var path, stored string
	if s.files.locate != nil {
		path, stored = name, s.files.locate(name)
	} else {
		path = textfile.Beside(s.name, name)
		stored = path
	}
	if !s.opened[path] {
		s.queries.Reads(config.Source{Path: path, Kind: config.Included})
	}
	file := fault.Once(&s.files.entries, "script "+path, func() *source {
		if text, edited := s.files.edited[path]; edited {
			return fault.Must(newSource(text, path))
		}
		return fault.Must(newSource(fault.Must(textfile.ReadAll(stored, config.MaxBytes)), path))
	})
	if !s.opened[path] {
		s.opened[path], s.bytes = true, s.bytes+len(file.text)
		if s.reader != nil {
			s.reader.Opened(path, file.text)
		}
	}
	return file
}

func (s *script) include(args *words.List) {
	name := args.Word("a file")
	s.nested(func() error { return s.executeFile(s.open(name)) })
}

func (s *script) label(args *words.List) { args.Word("a name") }

func (s *script) jump(args *words.List) {
	to, name, label := place{source: s.source}, args.Word("a file or SELF"), ""
	if args.More() {
		label = args.Word("a label")
	}
	args.End()
	if s.skipsJump {
		s.skipsJump = false
		return
	}
	if name != "SELF" {
		to.source = s.open(name)
	}
	at, found := to.labels[label]
	if label != "" && !found {
		fault.Raisef("%s has no label %.40q", to.path, label)
	}
	s.place, s.jumped = place{to.source, at}, label != ""
}

func (s *script) quit(args *words.List) {
	status := int64(0)
	if args.More() {
		status = args.Int("a status", 0, 255)
	}
	args.End()
	if status != 0 && !s.system.CountOnly {
		fault.Raisef("the script quits with the status %d", status)
	}
	fault.Raise(errQuit)
}

// branch is the command if.
func (s *script) branch(args *words.List) {
	type clause struct {
		condition string
		commands  []string
	}
	clauses, at, guessed := []clause{{condition: args.Word("a condition")}}, s.line, s.guessed
	args.OneOf("then")
	for final := false; args.More(); {
		switch last := &clauses[len(clauses)-1]; {
		case !final && last.commands != nil && args.Take("elif"):
			clauses = append(clauses, clause{condition: args.Word("a condition")})
		case !final && last.commands != nil && args.Take("else"):
			clauses, final = append(clauses, clause{condition: "1"}), true
		default:
			last.commands = append(last.commands, args.Word("a command"))
		}
	}
	if clauses[len(clauses)-1].commands == nil {
		fault.Raisef("expected a command")
	}
	for _, c := range clauses {
		s.guessed = guessed && c.condition != "1"
		holds, err := formula.Holds(s.substitute(c.condition, true))
		if s.reader == nil {
			fault.Raise(err)
		}
		if s.guessed || err != nil {
			holds, s.guessedWay = s.queries.Choose(fmt.Sprint(at.place(), " ", c.condition)), true
		}
		if holds {
			s.executeWithin(at, c.commands)
			return
		}
	}
}
