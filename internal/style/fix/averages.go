package fix

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// averager is what the fixes that average over time share. Each takes some samples before each multiple of a period.
// Nothing feeds back, so no step waits for them: only next changes outside the deferred tasks.
type averager struct {
	spacing, repeats, period int64
	start                    int64 // the first step whose average is asked for
	next                     int64 // the step of the next sample, or −1 before the first run

	window  int // the periods that are averaged again: 1, more, or 0 for all
	totals  []float64
	history [][]float64
	periods int // in the totals

	path            string
	keep, overwrite bool
	titles          [3]*string
	lead            string // of each value in the file
	format          textfile.Format
	header          string
	file            style.File
}

const mostAverages = 1_000_000

func readAverager(d *style.Definition) averager {
	a := averager{spacing: d.Interval(), repeats: d.Interval(), period: d.Interval(), next: -1, window: 1}
	if a.period%a.spacing != 0 || a.repeats > a.period/a.spacing {
		fault.Raisef("%d samples, %d steps apart, do not fit evenly into %d steps", a.repeats, a.spacing, a.period)
	}
	a.setFormat(" %g")
	d.CountsSteps()
	return a
}

func (a *averager) setFormat(format string) {
	number := strings.TrimLeft(format, " ,;\t")
	a.lead, a.format = format[:len(format)-len(number)], fault.Must(textfile.ParseFormat(number))
}

func (a *averager) options(d *style.Definition) map[string]func() {
	return map[string]func(){
		"file":      func() { a.path, a.keep = d.Word("a file"), false },
		"append":    func() { a.path, a.keep = d.Word("a file"), true },
		"overwrite": func() { a.overwrite = true },
		"format":    func() { a.setFormat(d.Word("a format")) },
		"title1":    func() { a.titles[0] = new(d.Word("a title")) },
		"title2":    func() { a.titles[1] = new(d.Word("a title")) },
		"title3":    func() { a.titles[2] = new(d.Word("a title")) },
		"ave": func() {
			a.window = map[string]int{"one": 1, "window": -1}[d.OneOf("one", "running", "window")]
			if a.window < 0 {
				a.window = int(d.Int("a count", 1, mostAverages))
			}
		},
	}
}

// create starts the file, if there is one, with some headings or the titles that replace them.
func (a *averager) create(d *style.Definition, headings []string, layout outfile.Layout) {
	for k, heading := range headings {
		a.header += *cmp.Or(a.titles[k], &heading) + "\n"
	}
	if a.overwrite && (a.window != 0 || a.keep) {
		fault.Raisef("overwrite needs ave running, and file in place of append")
	}
	if a.path != "" {
		a.file = d.Create(style.FileSpec{Path: a.path, Append: a.keep, Heading: a.header, Layout: layout})
	}
}

// left returns the steps until the next average.
func (a *averager) left(step int64) int64 { return (a.period - step%a.period) % a.period }

// span returns the steps from a period's first sample to its last.
func (a *averager) span() int64 { return (a.repeats - 1) * a.spacing }

// resume comes before a run. It reports whether the samples so far are to be dropped,
// as they are when a minimization has passed over one.
func (a *averager) resume(step int64) (dropped bool) {
	if a.next >= step {
		return false
	}
	end := max(a.start, step+a.span())
	a.next = end + a.left(end) - a.span()
	if a.span() == 0 && a.left(step) == 0 && a.start <= step+a.period { // LAMMPS takes this step, even before start
		a.next = step
	}
	return true
}

func (a *averager) Hooks(step int64) md.Hook {
	if step != a.next {
		return 0
	}
	return style.Setup | md.EndOfStep
}

// advance comes with each sample.
func (a *averager) advance(step int64) {
	a.next = step + a.spacing
	if a.left(step) == 0 {
		a.next = step + a.period - a.span()
	}
}

// endPeriod adds its values to the totals, and takes out those that have left the window.
func (a *averager) endPeriod(values []float64) {
	if a.window == 1 || len(a.totals) != len(values) {
		a.totals, a.history, a.periods = make([]float64, len(values)), nil, 0
	}
	if a.window > 1 {
		a.history = append(a.history, slices.Clone(values))
		if len(a.history) > a.window {
			floats.Sub(a.totals, a.history[0])
			a.history, a.periods = a.history[1:], a.periods-1
		}
	}
	floats.Add(a.totals, values)
	a.periods++
}

func (a *averager) appendValue(text []byte, value float64) []byte {
	return a.format.Append(append(text, a.lead...), value)
}

func (a *averager) write(step int64, lines []byte) {
	if a.overwrite {
		a.file.Replace(a.header + string(lines) + "\n")
	} else {
		a.file.Append(step, string(lines)+"\n")
	}
}
