package lab

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// settings has a value for each control of a view. It is all the state that there is.
type settings map[string]string

// These are for values that their controls have checked.

func (s settings) count(name string) int64 {
	return fault.Must(textfile.Count(s[name], math.MinInt64, math.MaxInt64))
}
func (s settings) number(name string) float64 { return fault.Must(textfile.Float(s[name])) }

type kind string

const (
	menu   kind = "menu"
	slider kind = "slider"
	field  kind = "field"
	text   kind = "text"
	hidden kind = "hidden" // only buttons change it
)

type control struct {
	Kind        kind
	Name, Label string
	Choices     []choice
	Most        int // of a slider
	usual       string
	check       func(value string) error
}

type choice struct{ Value, Label string }

// oneOf makes a menu whose first choice is the usual one.
func oneOf(name, label string, choices ...choice) control {
	var values []string
	for _, c := range choices {
		values = append(values, c.Value)
	}
	return control{
		Kind: menu, Name: name, Label: label, Choices: choices, usual: values[0],
		check: func(value string) error { return words.OneOf(value, values...) },
	}
}

func (c control) startingAt(usual string) control {
	c.usual = usual
	return c
}

// counts makes a menu of numbers. A URL may also have any between its first and its last.
func counts(name, label string, usual int64, offered ...int64) control {
	c := control{
		Kind: menu, Name: name, Label: label, usual: fmt.Sprint(usual),
		check: whole(offered[0], offered[len(offered)-1]),
	}
	for _, count := range offered {
		c.Choices = append(c.Choices, choice{fmt.Sprint(count), humanize.Comma(count)})
	}
	return c
}

func whole(least, most int64) func(string) error {
	return func(value string) error {
		_, err := textfile.Count(value, least, most)
		return err
	}
}

func between(least, most float64) func(string) error {
	return func(value string) error {
		if number, err := textfile.Float(value); err != nil || number < least || number > most {
			return fmt.Errorf("%.40q is not a number from %g to %g", value, least, most)
		}
		return nil
	}
}

func emptyOr(check func(string) error) func(string) error {
	return func(value string) error {
		if value == "" {
			return nil
		}
		return check(value)
	}
}

func textOf(name, label string, mostBytes int) control {
	return control{Kind: text, Name: name, Label: label, check: func(value string) error {
		if len(value) > mostBytes {
			return fmt.Errorf("this is %s, and the lab takes %s. For more, use mdsync advise",
				humanize.IBytes(uint64(len(value))), humanize.IBytes(uint64(mostBytes)))
		}
		return nil
	}}
}

type shownControl struct {
	control
	Value string
}

// shown adds a value from a URL to a menu that lacks it.
func (c control) shown(value string) shownControl {
	if c.Kind == menu && !slices.ContainsFunc(c.Choices, func(own choice) bool { return own.Value == value }) {
		c.Choices = append(slices.Clone(c.Choices), choice{value, textfile.Printable(value)})
	}
	return shownControl{c, value}
}
