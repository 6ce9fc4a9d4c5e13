package lammps

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

type variable struct {
	style, text string
	format      string   // of the style of that name, whose text is a formula
	guessed     bool     // its text holds a result that validation cannot know
	opaque      bool     // it is of a style that only a survey takes, and has no value there
	later       []string // an index variable's other values
	// A loop's present and last number, and its digits.
	count, last int64
	digits      int
}

var variableStyles = []string{"index", "loop", "uloop", "string", "getenv", "equal", "format", "atom", "delete"}

// givenVariables reads NAME=VALUE pairs.
func givenVariables(assignments []string) map[string]variable {
	given := map[string]variable{}
	for _, assignment := range assignments {
		key, value, found := strings.Cut(assignment, "=")
		if !found || !words.Identifier.MatchString(key) {
			fault.Raisef("--var %.80s: expected NAME=VALUE", assignment)
		}
		given[key] = variable{style: "index", text: value}
	}
	return given
}

// next returns the variable with its next value, if it has one.
func (v variable) next() (_ variable, ok bool) {
	if v.style != "index" {
		v.count++
		v.text = fmt.Sprintf("%0*d", v.digits, v.count)
		return v, v.count <= v.last
	}
	if len(v.later) > 0 {
		v.text, v.later, ok = v.later[0], v.later[1:], true
	}
	return v, ok
}

// readLoop reads "last" or "first last", and then perhaps "pad".
func readLoop(args *words.List, style string) variable {
	first, last := int64(1), args.Int("a count", 0, config.MaxStep)
	if style == "loop" && args.More() && args.Left[0] != "pad" {
		first, last = last, args.Int("the last number", 0, config.MaxStep)
	}
	if first > last {
		fault.Raisef("a loop from %d to %d is empty", first, last)
	}
	v := variable{style: style, count: first - 1, last: last}
	if args.Take("pad") {
		v.digits = len(fmt.Sprint(last))
	}
	v, _ = v.next()
	return v
}

// advance is the command next. A variable that has no more values is deleted, and the next jump skipped.
func (s *script) advance(args *words.List) {
	for _, name := range append([]string{args.Word("a variable")}, args.Rest()...) {
		v := s.variable(name)
		if v.style != "index" && v.style != "loop" && v.style != "uloop" {
			fault.Raisef("%s is of style %s, which has one value", name, v.style)
		}
		var more bool
		s.variables[name], more = v.next()
		if !more {
			delete(s.variables, name)
			s.skipsJump = true
		}
	}
}

func (s *script) variable(name string) variable {
	v, defined := s.variables[name]
	s.named[name] = true
	if !defined && s.reader == nil {
		s.missing("variable %.40q is not defined", name)
	}
	if !defined {
		s.reader.Assume(
			fmt.Sprintf("the variable %.40s, which is not defined, may have any value: --var gives it one", name),
		)
	}
	if !defined || v.opaque {
		v.text, v.guessed = Unknown, true
	}
	s.guessed = s.guessed || v.guessed
	return v
}

func (s *script) scope() formula.Scope {
	constants := map[string]float64{"dt": s.timestep()}
	for axis := 0; axis < 3 && s.reader == nil; axis++ {
		constants[string('x'+rune(axis))+"lat"] = s.lattice.Spacing[axis]
	}
	return formula.Scope{
		Constants: constants,
		Variable: func(name string) formula.Variable {
			v := s.variable(name)
			perAtom := v.style == "atom" && !v.opaque
			return formula.Variable{
				Text: v.text, Equal: v.style == "equal" || v.format != "" || perAtom,
				PerAtom: perAtom, Format: v.format,
			}
		},
		Spend: func(tokens int) {
			s.tokens += tokens
			if s.tokens > MaxScriptTokens {
				fault.Raise(errTooLong)
			}
		},
	}
}

// keyword is Machine.Thermo with the calls.
func (s *script) keyword(name string) (value float64) {
	if formula.IsCall(name) && s.reader == nil {
		return s.call(name)
	}
	err := fault.Try(func() { value = s.queries.Thermo(name) })
	if (errors.Is(err, config.ErrNoBox) || errors.Is(err, config.ErrNotCurrent)) && len(s.refusals) > 0 {
		err = errKnockOn
	}
	return fault.Must(value, err)
}

// formulaText evaluates a formula now.
// Validation guesses that each result of a run is 1, and to a survey it is unknown.
func (s *script) formulaText(text, format string) (result string, err error) {
	earlier := s.guessed
	defer func() { s.guessed = s.guessed || earlier }()
	s.guessed = false
	if s.reader != nil {
		defer func() {
			if s.guessed || err != nil && !errors.Is(err, errTooLong) {
				result, err, s.guessed = Unknown, nil, true
			}
		}()
	}
	defer fault.Catch(&err)
	compiled := s.scope().Compile(text)
	values := map[string]float64{}
	for _, keyword := range compiled.Keywords {
		values[keyword] = s.keyword(keyword)
		if s.system.CountOnly && math.IsNaN(values[keyword]) {
			values[keyword], s.guessed = 1, true
		}
		s.guessed = s.guessed || s.queries.Unforeseen() && keyword != "atoms"
	}
	value, err := compiled.Eval(func(keyword string) float64 { return values[keyword] })
	if s.guessed && (err != nil || s.guessAgain) {
		value, err = 1, nil
	}
	printer, badFormat := textfile.ParseFormat(format)
	if err := errors.Join(err, badFormat); err != nil {
		return "", err
	}
	return string(printer.Append(nil, value)), nil
}

func (s *script) setVariable(args *words.List) {
	name, style := args.Name("a name"), args.OneOf(variableStyles...)
	old, defined := s.variables[name]
	s.named[name] = true
	switch {
	case style == "delete":
		delete(s.variables, name)
	case style == "index":
		v := variable{style: style, text: args.Word("a value"), guessed: s.guessed, later: args.Rest()}
		if !defined {
			s.variables[name] = v
		}
	case style == "loop" || style == "uloop":
		v := readLoop(args, style)
		if !defined {
			v.guessed = s.guessed
			s.variables[name] = v
		}
	case defined && old.style != style:
		s.conflict("%s is already a variable of style %s, and only index ones can be set with --var", name, old.style)
	case style == "getenv": // the ranks' environments may differ
		key := args.Word("the name of an environment variable")
		text := comm.Share(s.system.Readers, func() string { return os.Getenv(key) })
		s.variables[name] = variable{style: style, text: text, guessed: s.guessed}
	case style == "format":
		v := variable{style: style, text: "v_" + args.Name("a variable"), format: args.Word("a format")}
		fault.Must(textfile.ParseFormat(v.format))
		s.variables[name] = v
	default:
		text := args.Word("a value")
		if style == "equal" || style == "atom" {
			text = strings.Join(append([]string{text}, args.Rest()...), " ")
		}
		if style == "string" || strings.Contains(text, "$") {
			text = s.substitute(text, true)
		}
		s.variables[name] = variable{style: style, text: text, guessed: s.guessed}
	}
}
