package formula

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// Reference is what follows a $: a variable's name, or a formula and its format.
type Reference struct {
	Name            string
	Formula, Format string
}

// CutReference reads x, {name}, (formula) or (formula:format) from the start of text.
func CutReference(text string) (reference Reference, rest string) {
	switch {
	case text == "":
		fault.Raisef("nothing follows the $")
	case text[0] == '{':
		name, rest, closed := strings.Cut(text[1:], "}")
		if !closed {
			fault.Raisef("${ is not closed")
		}
		return Reference{Name: name}, rest
	case text[0] != '(':
		return Reference{Name: text[:1]}, text[1:]
	}
	depth := 0
	for at := range len(text) {
		if text[at] == '(' {
			depth++
		} else if text[at] == ')' {
			depth--
			if depth == 0 {
				formula, format, formatted := strings.Cut(text[1:at], ":")
				if !formatted {
					format = "%.20g"
				}
				return Reference{Formula: formula, Format: cmp.Or(format, " ")}, text[at+1:]
			}
		}
	}
	fault.Raisef("$( is not closed")
	return reference, ""
}

// Resolve returns the text that a reference stands for, or else a formula and its format.
func (s Scope) Resolve(r Reference) (text, format string) {
	if r.Format != "" {
		return r.Formula, r.Format
	}
	v := s.Variable(r.Name)
	if !v.Equal {
		return v.Text, ""
	}
	return "v_" + r.Name, cmp.Or(v.Format, "%.15g")
}

// StyleValue matches a name like c_ID, f_ID[2], c_ID[*] or c_ID[3][2]. Its groups are the letter, the id and the index.
var StyleValue = regexp.MustCompile(`^([cf])_(\w+)(?:\[([\d*]+|\d+\]\[\d+)\])?$`)

// IsReference reports whether a name is that of a compute's or a fix's value.
func IsReference(name string) bool { return StyleValue.MatchString(name) }
