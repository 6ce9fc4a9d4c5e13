// Package words reads a command's words, and suggests names for a misspelt one.
package words

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// List hands out a command's words, and raises a fault for any that does not fit.
type List struct {
	Left   []string
	Labels map[string]int // of atom types
}

func (l *List) More() bool { return len(l.Left) > 0 }

func (l *List) Word(what string) (word string) {
	if !l.More() {
		fault.Raisef("expected %s", what)
	}
	word, l.Left = l.Left[0], l.Left[1:]
	return word
}

func (l *List) Rest() (words []string) {
	words, l.Left = l.Left, nil
	return words
}

func (l *List) End() {
	if l.More() {
		fault.Raisef("%.40q is not supported here", l.Left[0])
	}
}

// Take consumes the next word if it is the given one.
func (l *List) Take(word string) bool {
	if !l.More() || l.Left[0] != word {
		return false
	}
	l.Left = l.Left[1:]
	return true
}

func (l *List) OneOf(choices ...string) string {
	expected := strings.Join(choices, ", ")
	word := l.Word(expected)
	if !slices.Contains(choices, word) {
		fault.Raisef("%.40q is not supported (only %s)", word, expected)
	}
	return word
}

// Identifier matches the name of a variable or a style.
var Identifier = regexp.MustCompile(`^\w+$`)

func (l *List) Name(what string) string {
	word := l.Word(what)
	if !Identifier.MatchString(word) {
		fault.Raisef("%.40q is not a name of letters, digits and underscores", word)
	}
	return word
}

func (l *List) Yes() bool {
	return slices.Contains([]string{"yes", "on", "true"}, l.OneOf("yes", "no", "on", "off", "true", "false"))
}

func (l *List) Float(what string) float64    { return fault.Must(textfile.Float(l.Word(what))) }
func (l *List) Positive(what string) float64 { return fault.Must(textfile.Positive(l.Word(what))) }

func (l *List) NonNegative(what string) float64 {
	value := l.Float(what)
	if value < 0 || value > 1e30 {
		fault.Raisef("%s must be from 0 to 1e30, not %v", what, value)
	}
	return value
}

func (l *List) Int(what string, lo, hi int64) int64 {
	return fault.Must(textfile.Int(l.Word(what), lo, hi))
}

// Span reads n, *, n*, *m or n*m, within 1 to highest.
func (l *List) Span(what string, highest int) (lo, hi int) {
	first, last, ranged := strings.Cut(l.Word(what), "*")
	bound := func(word string, open int) int {
		if word == "" && ranged {
			return open
		}
		return int(fault.Must(textfile.Int(word, 1, int64(highest))))
	}
	if !ranged {
		last = first
	}
	return bound(first, 1), bound(last, highest)
}

// Options reads keywords to the end of the command. Each one's function reads its values.
func (l *List) Options(known map[string]func()) {
	for l.More() {
		read := known[l.Left[0]]
		if read == nil {
			l.End()
		}
		keyword := l.Word("a keyword")
		fault.Within(keyword, read)
	}
}

// No reads a switch that is supported only when off.
func (l *List) No() {
	if !l.Take("off") && !l.Take("false") {
		l.OneOf("no")
	}
}

// Unlabel replaces the next word by its type's number, if it is a type label.
func (l *List) Unlabel() *List {
	if l.More() && l.Labels[l.Left[0]] != 0 {
		l.Left[0] = strconv.Itoa(l.Labels[l.Left[0]])
	}
	return l
}

// Skip returns an option that has no bearing on the results.
func (l *List) Skip(values int) func() {
	return func() {
		for range values {
			l.Word("a value")
		}
	}
}
