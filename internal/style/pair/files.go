package pair

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// file is a potential file that is being read.
type file struct {
	*textfile.Lines
	energy float64 // what its energies are multiplied by, for the input's units
}

// locate returns a file's path as it is, beside the input, or in a folder of LAMMPS_POTENTIALS.
func (c *Context) locate(name string) string {
	candidates := []string{textfile.Beside(c.Input, name)}
	for _, folder := range filepath.SplitList(os.Getenv("LAMMPS_POTENTIALS")) {
		candidates = append(candidates, filepath.Join(folder, filepath.Base(name)))
	}
	for _, candidate := range candidates {
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	fault.Raisef("potential file %s is neither there nor in a folder of LAMMPS_POTENTIALS", name)
	return ""
}

// load reads a file once for each use, which must name all that parse depends on.
func load[T any](c *Context, name, use string, parse func(file) T) T {
	type result struct {
		value T
		notes []string
	}
	read := func(text io.Reader, path string) (r result, _ error) {
		f, notes := open(text, path, c.Units)
		r.value = parse(f)
		fault.Raise(f.Err())
		r.notes = append(f.CutShort(), notes...)
		return r, nil
	}
	if c.Inline != nil {
		if text, inline := c.Inline(name); inline {
			return fault.Must(read(strings.NewReader(text), name)).value
		}
	}
	path := c.locate(name)
	r := fault.Once(c.Cache, fmt.Sprintf("%q", []string{path, use, c.Units}), func() result {
		return fault.Must(textfile.Parse(path, read))
	})
	c.Reads(path, r.notes)
	return r.value
}

// unitsTag is how a file's first line may say what its numbers are in.
var unitsTag = regexp.MustCompile(`^[^\r\n]*\bUNITS:[ \t]+(\S+)`)

func open(text io.Reader, path, units string) (f file, notes []string) {
	const kcalPerMolPerEV = 23.060549 // as LAMMPS has it
	buffered := bufio.NewReader(text)
	start, err := buffered.Peek(buffered.Size())
	if err != nil && err != io.EOF {
		fault.Raisef("%s: %w", path, err)
	}
	tag := unitsTag.FindStringSubmatch(string(start))
	f = (file{textfile.NewLines(buffered, path), 1})
	if tag == nil || tag[1] == units {
		return f, nil
	}
	f.energy = map[[2]string]float64{
		{"metal", "real"}: kcalPerMolPerEV, {"real", "metal"}: 1 / kcalPerMolPerEV,
	}[[2]string{tag[1], units}]
	if f.energy == 0 {
		fault.Raisef("%s:1: the potential is in %s units, and the input in %s units",
			path, textfile.Printable(tag[1]), units)
	}
	return f, []string{fmt.Sprintf("%s is converted from %s to %s units", path, tag[1], units)}
}

// line returns the next one's words, which must be so many.
func (f file) line(count int, what string) []string {
	words, _ := f.Words()
	if len(words) == 0 {
		f.Failf("the file ends before %s", what)
	} else if len(words) != count {
		f.Failf("expected %s: the number of words should be %d, and is %d", what, count, len(words))
	}
	return words
}
