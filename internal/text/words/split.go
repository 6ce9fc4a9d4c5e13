package words

import (
	"errors"
	"strings"
	"unicode"
)

// Quoted returns the quoted string that text starts with, and its length with the quotes; or 0.
func Quoted(text string) (inside string, length int, err error) {
	for _, quote := range []string{`"""`, `"`, `'`} {
		if rest, ok := strings.CutPrefix(text, quote); ok {
			inside, _, closed := strings.Cut(rest, quote)
			if !closed {
				return "", len(text), errors.New("a quote is not closed")
			}
			return inside, len(inside) + 2*len(quote), nil
		}
	}
	return "", 0, nil
}

// Split cuts a command at white space outside quotes.
func Split(text string) (words []string, err error) {
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		if text == "" {
			return words, nil
		}
		word, length, err := Quoted(text)
		if err != nil {
			return nil, err
		}
		if length == 0 {
			length = strings.IndexFunc(text, unicode.IsSpace)
			if length < 0 {
				length = len(text)
			}
			word = text[:length]
		}
		words, text = append(words, word), text[length:]
	}
}

// Printable keeps a user's text from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return '\ufffd'
		}
		return r
	}, text)
}
