package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// place is a row or a frame: its step, or else its number in the file.
type place struct {
	step    int64
	hasStep bool
	unit    string // row or frame
	number  int
}

func (p place) String() string {
	if p.hasStep {
		return fmt.Sprint("step ", p.step)
	}
	return fmt.Sprint(p.unit, " ", p.number)
}

// occurrences counts one kind of fault, and describes the first.
type occurrences struct {
	count int
	first string
}

func (o *occurrences) add(describe func() string) {
	o.count++
	if o.count == 1 {
		o.first = describe()
	}
}

// comparer keeps count.
type comparer struct {
	Options
	compared, places int
	unit             string
	notFinite        occurrences
	columns          map[string]*column
	printed          map[string]*digits      // by REF or NEW
	missing          map[string]*occurrences // the places that REF or NEW lacks
	problems         []error

	// Sets of columns.
	inRef, inNew, checked, lacking map[string]bool
}

func newComparer(options Options) *comparer {
	c := &comparer{Options: options, missing: map[string]*occurrences{"REF": {}, "NEW": {}}}
	c.columns = map[string]*column{}
	c.printed = map[string]*digits{"REF": {}, "NEW": {}}
	c.inRef = map[string]bool{}
	c.inNew = map[string]bool{}
	c.checked = map[string]bool{}
	c.lacking = map[string]bool{}
	c.Columns = slices.Clone(c.Columns)
	for k, name := range c.Columns {
		c.Columns[k] = keywordOf(strings.TrimSpace(name))
	}
	return c
}

// wants notes a column of REF, and reports whether it is to be compared.
func (c *comparer) wants(name string) bool {
	c.inRef[name] = true
	twin, _, _ := twinOf(name)
	return c.Columns == nil || slices.Contains(c.Columns, name) || twin != "" && slices.Contains(c.Columns, twin)
}

// found notes whether NEW has a wanted column, and returns that.
func (c *comparer) found(name string, inNew bool) bool {
	if inNew {
		c.checked[name] = true
	} else {
		c.lacking[name] = true
	}
	return inNew
}

// number also reads C's "-nan", and takes a value that overflows as infinite.
func number(word string) (float64, bool) {
	if strings.EqualFold(word, "-nan") {
		return math.NaN(), true
	}
	value, err := strconv.ParseFloat(word, 64)
	return value, err == nil || math.IsInf(value, 0)
}

// finite fails a value that is not, whether or not its column is compared.
func (c *comparer) finite(at place, side string, what func() string, value float64) {
	if !atom.Finite(value) {
		c.notFinite.add(func() string { return fmt.Sprintf("%v: %s is %v in %s", at, what(), value, side) })
	}
}

func (c *comparer) values(at place, name string, what func() string, a, b float64) {
	c.compared++
	if c.columns[name] == nil {
		c.columns[name] = newColumn(name, c.Options)
	}
	c.columns[name].compare(c.compared, func() string { return fmt.Sprintf("%v: %s", at, what()) }, a, b)
}

func (c *comparer) problem(format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf(format, args...))
}

// placed is a row or a frame.
type placed interface{ where() place }

// inStep walks two files together. Steps rise until a script resets them, and without steps the order alone matches.
func inStep[T placed](c *comparer, nextA, nextB func() (T, bool), both func(a, b T)) {
	a, moreA := nextA()
	b, moreB := nextB()
	for last := int64(0); moreA || moreB; {
		var order int
		switch {
		case !moreB:
			order = -1
		case !moreA:
			order = 1
		case a.where().hasStep && b.where().hasStep:
			stepA, stepB := a.where().step, b.where().step
			order = cmp.Compare(stepA, stepB)
			if min(stepA, stepB) < last && max(stepA, stepB) >= last {
				order = -order // the one that has been reset is ahead
			}
		}
		switch {
		case order < 0:
			c.missing["NEW"].add(a.where().String)
		case order > 0:
			c.missing["REF"].add(b.where().String)
		default:
			c.places, c.unit, last = c.places+1, a.where().unit, a.where().step
			both(a, b)
		}
		if order <= 0 {
			a, moreA = nextA()
		}
		if order >= 0 {
			b, moreB = nextB()
		}
	}
}

// list names some columns, in order.
func list(columns map[string]bool, keep func(string) bool) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(columns)), func(name string) bool {
		return keep != nil && !keep(name)
	})
	for k, name := range names {
		names[k] = textfile.Printable(name)
	}
	if more := len(names) - fault.MaxListed; more > 0 {
		names = append(names[:fault.MaxListed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, " ")
}

func (c *comparer) requireInRef(flag string, names []string) {
	for _, name := range names {
		twin, _, _ := twinOf(name)
		if !c.inRef[name] && !c.inRef[twin] && name != "step" && name != "id" && c.places > 0 {
			c.problem("%s: REF has no %.40q, only: %s", flag, name, list(c.inRef, nil))
		}
	}
}

// verdict also says what was compared, whether or not that agrees.
func (c *comparer) verdict() (report string, err error) {
	for _, side := range []string{"NEW", "REF"} {
		if missing := c.missing[side]; missing.count > 0 {
			c.problem("%s is missing %s, first %s", side, words.Count(missing.count, "step"), missing.first)
		}
	}
	if len(c.lacking) > 0 {
		c.problem("NEW lacks what REF has: %s (--columns leaves columns out on purpose)", list(c.lacking, nil))
	}
	c.requireInRef("--columns", c.Columns)
	c.requireInRef("--tol", c.Relative.columns())
	c.requireInRef("--abstol", c.Absolute.columns())
	if c.notFinite.count > 0 {
		c.problem("some values are not finite: %d in all\n  first: %s", c.notFinite.count, c.notFinite.first)
	}
	noise := c.judgeValues()
	if c.compared == 0 {
		c.problem("the files have no value in common")
		return "", fault.List(c.problems)
	}

	if c.problems == nil {
		report = fmt.Sprintf("%d values agree within --tol %s or --abstol %s\n", c.compared,
			c.Relative.describe(fmt.Sprint(defaultRelative)),
			c.Absolute.describe("(by default, --tol times the column's median size)"))
	}
	report += fmt.Sprintf("Compared in %s: %s\n", words.Count(c.places, c.unit), list(c.checked, nil))
	if len(noise) > 0 {
		report += "Too small to tell from round-off, unless --abstol is given: " + list(noise, nil) + "\n"
	}
	if left := list(c.inRef, func(name string) bool { return !c.checked[name] && !c.lacking[name] }); left != "" {
		report += "Left out: " + left + "\n"
	}
	if extra := list(c.inNew, func(name string) bool { return !c.inRef[name] }); extra != "" {
		report += "Only in NEW: " + extra + "\n"
	}
	return report, fault.List(c.problems)
}
