package dump

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/text/outfile"
)

var stepInComment = regexp.MustCompile(`\b(?:step=|Timestep: )(\d+)`)

// Layout is the outfile.Layout of every style of dump. A resumed job finds the whole frames with it.
func Layout(first string, rest *outfile.Scanner) int64 {
	const boxAndColumns = 5 // lines
	var step, atoms string
	var between int64
	for _, item := range []string{"ITEM: UNITS", "ITEM: TIME"} {
		if first == item {
			rest.Skip(1)
			first = rest.Line()
		}
	}
	if strings.HasPrefix(first, "ITEM: TIMESTEP") {
		step = rest.Line()
		rest.Skip(1)
		atoms, between = rest.Line(), boxAndColumns
	} else if count(first) >= 0 {
		if found := stepInComment.FindStringSubmatch(rest.Line()); found != nil {
			step, atoms = found[1], first
		}
	}
	if count(step) < 0 || count(atoms) < 0 {
		return outfile.NoStep
	}
	rest.Skip(between + count(atoms))
	return count(step)
}

// count returns −1 for a word that is none.
func count(word string) int64 {
	value, err := strconv.ParseUint(word, 10, 62)
	if err != nil {
		return -1
	}
	return int64(value)
}
