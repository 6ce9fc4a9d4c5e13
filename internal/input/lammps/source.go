package lammps

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// line is one command, with its continuation lines joined and its comment gone.
type line struct {
	file   string
	number int
	text   string
	// guessed is set in validation if the line comes from, or reads, a file that holds made-up results.
	guessed bool
}

func (l line) place() string { return fmt.Sprint(l.file, ":", l.number) }

// pasted turns the quotes, signs and spaces of typeset text into plain ones, as LAMMPS does.
var pasted = func() *strings.Replacer {
	var pairs []string
	for plain, typeset := range map[string]string{
		"'": "\u2018\u2019", `"`: "\u201c\u201d", "+": "\u02d6\u2064", "-": "\u02d7\u2212",
		" ": "\u00a0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b" +
			"\u202f\u205f\u2060\u2063\ufeff",
	} {
		for _, letter := range typeset {
			pairs = append(pairs, string(letter), plain)
		}
	}
	return strings.NewReplacer(pairs...)
}()

func splitLines(text, file string) (lines []line, err error) {
	source := textfile.NewLines(strings.NewReader(text), file)
	var joined strings.Builder
	first, tripleQuotes := 0, 0
	for more := true; more; {
		var physical string
		physical, more = source.Next()
		physical = pasted.Replace(physical)
		if joined.Len() == 0 {
			first = source.Number
		}
		tripleQuotes += strings.Count(physical, `"""`)
		if start, continued := strings.CutSuffix(strings.TrimRightFunc(physical, unicode.IsSpace), "&"); continued {
			joined.WriteString(start)
			continue
		}
		joined.WriteString(physical)
		if tripleQuotes%2 == 1 && more {
			joined.WriteByte('\n')
			continue
		}
		if command := strings.TrimSpace(withoutComment(joined.String())); command != "" {
			lines = append(lines, line{file: file, number: first, text: command})
		}
		joined.Reset()
	}
	return lines, source.Err()
}

func withoutComment(text string) string {
	for at := 0; at < len(text); {
		if text[at] == '#' {
			return text[:at]
		}
		_, length, _ := words.Quoted(text[at:]) // words.Split reports an open quote
		at += max(length, 1)
	}
	return text
}

// substitute expands $x, ${name} and $(formula), in quotes too if asked.
func (s *script) substitute(text string, inQuotes bool) (whole string) {
	var out strings.Builder
	// The caller counts what it gets. What a fault throws away counts too, or a loop of such lines would never end.
	defer func() { s.bytes += out.Len() - len(whole) }()
	for len(text) > 0 {
		length := 0
		if !inQuotes {
			_, length, _ = words.Quoted(text)
		}
		if text[0] != '$' {
			out.WriteString(text[:max(length, 1)])
			text = text[max(length, 1):]
			continue
		}
		reference, rest := formula.CutReference(text[1:])
		value, format := s.scope().Resolve(reference)
		if format != "" {
			value = fault.Must(s.formulaText(value, format))
		}
		out.WriteString(value)
		text = rest
		if out.Len() > textfile.MaxLine {
			fault.Raisef("the line grows past the limit of %d bytes", textfile.MaxLine)
		}
	}
	return out.String()
}
