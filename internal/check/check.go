// Package check compares two runs' results.
package check

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/textfile"
)

// Tolerance passes a value that meets either bound, as gmx check does.
type Tolerance struct{ Relative, Absolute float64 }

// excess returns how many times over the kinder bound a difference is. NaN is infinitely far.
func (t Tolerance) excess(a, b float64) float64 {
	difference := math.Abs(a - b)
	switch {
	case math.IsNaN(difference) || math.IsInf(difference, 0):
		return math.Inf(1)
	case difference == 0:
		return 0
	}
	return difference / max(t.Absolute, t.Relative*(math.Abs(a)+math.Abs(b))/2, math.SmallestNonzeroFloat64*(1<<60))
}

type difference struct {
	step   int64
	what   string
	a, b   float64
	excess float64
}

func (d difference) String() string {
	return fmt.Sprintf("step %d: %s is %.12g in REF and %.12g in NEW", d.step, d.what, d.a, d.b)
}

// comparer keeps count.
type comparer struct {
	Tolerance
	compared, failed int
	first, worst     difference
	problems         []error
}

func (c *comparer) values(step int64, what func() string, a, b float64) {
	c.compared++
	excess := c.excess(a, b)
	if excess <= 1 {
		return
	}
	if c.failed++; c.failed == 1 {
		c.first = difference{step, what(), a, b, excess}
	}
	if excess > c.worst.excess {
		c.worst = difference{step, what(), a, b, excess}
	}
}

func (c *comparer) problem(format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf(format, args...))
}

// Files compares two summaries, logs or tables, or two dumps. It returns what was
// compared if they agree. An error is marked as bad input if a file cannot be read.
func Files(reference, candidate string, tolerance Tolerance) (agreement string, err error) {
	c := &comparer{Tolerance: tolerance}
	_, err = textfile.Parse(reference, func(a io.Reader, _ string) (any, error) {
		return textfile.Parse(candidate, func(b io.Reader, _ string) (any, error) {
			return nil, c.compare(source{bufio.NewReader(a), reference}, source{bufio.NewReader(b), candidate})
		})
	})
	if err != nil {
		return "", fault.Input(err)
	}
	if c.failed > 0 {
		c.problem("%d of %d values differ\n  first: %v\n  worst: %v", c.failed, c.compared, c.first, c.worst)
	}
	if c.compared == 0 {
		c.problem("the files have no value in common")
	}
	return fmt.Sprintf("%d values agree within --tol %g or --abstol %g", c.compared, c.Relative, c.Absolute), errors.Join(c.problems...)
}

// source is an open file.
type source struct {
	*bufio.Reader
	name string
}

// start returns the file's beginning. A failed read shows again when it is parsed.
func (s source) start() []byte {
	start, _ := s.Peek(s.Size())
	return bytes.TrimSpace(start)
}

var dumpStart = regexp.MustCompile(`^(ITEM:|\d+\s*\n.*Properties=)`)

func (c *comparer) compare(a, b source) (err error) {
	defer fault.Catch(&err)
	switch dumpA, dumpB := dumpStart.Match(a.start()), dumpStart.Match(b.start()); {
	case dumpA && dumpB:
		c.dumps(textfile.NewLines(a, a.name), textfile.NewLines(b, b.name))
	case !dumpA && !dumpB:
		c.thermo(c.readThermo(a), c.readThermo(b))
	default:
		c.problem("one file is a dump, and the other is not")
	}
	return nil
}
