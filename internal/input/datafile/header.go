package datafile

import (
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Header is the start of a data file of any atom style.
type Header struct {
	Counts    map[string]int64 // by what they count: atoms, bonds, extra bond per atom
	AtomStyle string           // if the Atoms section says
}

// ReadHeader gives up on the atom style after so many lines, and takes any
// line that it does not know for none of its business.
func ReadHeader(text io.Reader, name string) (Header, error) {
	const mostLines = 20_000
	header, lines := Header{Counts: map[string]int64{}}, textfile.NewLines(text, name)
	lines.Next() // the title
	for inHeader := true; lines.Number < mostLines; {
		words, comment := lines.Words()
		if len(words) == 0 || words[0] == "Atoms" {
			header.AtomStyle, _, _ = strings.Cut(strings.TrimSpace(comment), " ")
			break
		}
		inHeader = inHeader && !unicode.IsUpper(rune(words[0][0]))
		if count, err := textfile.Int(words[0], 0, math.MaxInt64); err == nil && inHeader {
			header.Counts[strings.Join(words[1:], " ")] = count
		}
	}
	return header, lines.Err()
}
