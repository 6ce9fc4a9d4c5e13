package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "ave/time",
	Arguments: "`mode`, `ave`, `start`, `off`, `file`, `append`, `overwrite`, `format`, `title1` to `title3`",
	Values:    "The averages",
}.RegisterFix(newAveTime)

// aveTime averages values over some samples before each multiple of an interval.
// Nothing feeds back, so no step waits for them.
type aveTime struct {
	spacing, repeats, period int64
	start                    int64    // the first step whose average is asked for
	names                    []string // row after row
	rows                     int      // 0 in mode scalar
	latest                   []bool   // the values that are not averaged
	window                   int      // the averages that are averaged again: 1, more, or 0 for all
	format                   func(text []byte, value float64) []byte
	file                     style.File
	header                   string
	overwrite                bool

	values    []style.Value
	extensive []bool
	averaging
}

// averaging is how far the averages have come. Only deferred tasks change anything but next.
type averaging struct {
	next                  int64 // the step of the next sample, or −1 before the first run
	sums, totals, results []float64
	history               [][]float64
	averages              int
}

func newAveTime(d *style.Definition) style.Fix {
	const widest = 1_000_000
	f := &aveTime{spacing: d.Interval(), repeats: d.Interval(), period: d.Interval(), window: 1}
	f.next = -1
	given, vector, off := d.References(), false, []int64{}
	if f.period%f.spacing != 0 || f.repeats > f.period/f.spacing {
		fault.Raisef("%d samples, %d steps apart, do not fit evenly into %d steps", f.repeats, f.spacing, f.period)
	}
	path, keep, format := "", false, " %g"
	var titles [3]*string
	d.Options(map[string]func(){
		"mode":      func() { vector = d.OneOf("scalar", "vector") == "vector" },
		"file":      func() { path, keep = d.Word("a file"), false },
		"append":    func() { path, keep = d.Word("a file"), true },
		"start":     func() { f.start = d.Int("a step", 0, style.MaxInterval) },
		"off":       func() { off = append(off, d.Int("a value's number", 1, widest)) },
		"overwrite": func() { f.overwrite = true },
		"format":    func() { format = d.Word("a format") },
		"title1":    func() { titles[0] = new(d.Word("a title")) },
		"title2":    func() { titles[1] = new(d.Word("a title")) },
		"title3":    func() { titles[2] = new(d.Word("a title")) },
		"ave": func() {
			f.window = map[string]int{"one": 1, "window": -1}[d.OneOf("one", "running", "window")]
			if f.window < 0 {
				f.window = int(d.Int("a count", 1, widest))
			}
		},
	})
	headings := f.layOut(d, given, vector, off)
	for k, heading := range headings {
		f.header += *cmp.Or(titles[k], &heading) + "\n"
	}
	if f.overwrite && (f.window != 0 || keep) {
		fault.Raisef("overwrite needs ave running, and file in place of append")
	}
	number := strings.TrimLeft(format, " ,;\t")
	printer := fault.Must(textfile.ParseFormat(number))
	f.format = func(text []byte, value float64) []byte {
		return printer.Append(append(text, format[:len(format)-len(number)]...), value)
	}
	if path != "" {
		f.file = d.Create(style.FileSpec{Path: path, Append: keep, Heading: f.header, Layout: f.skipAverage})
	}
	d.CountsSteps()
	d.SavesList(f.save, f.restore)
	return f
}

// layOut names each value, and returns the lines that head the file.
func (f *aveTime) layOut(d *style.Definition, given []string, vector bool, off []int64) []string {
	var columns []string
	headings := []string{"# Time-averaged data for fix " + d.ID, "# TimeStep "}
	if vector {
		var elements [][]string
		columns, elements = d.Vectors(given)
		for f.rows = 0; f.rows < len(elements[0]); f.rows++ {
			for _, column := range elements {
				f.names = append(f.names, column[f.rows])
			}
		}
		headings = []string{headings[0], "# TimeStep Number-of-rows", "# Row "}
	} else {
		columns = d.Expand(given, false)
		f.names = columns
	}
	headings[len(headings)-1] += strings.Join(columns, " ")
	n := len(f.names)
	f.extensive = make([]bool, n)
	f.latest = make([]bool, n)
	f.sums = make([]float64, n)
	f.totals = make([]float64, n)
	f.results = make([]float64, n)
	for _, column := range off {
		if int(column) > len(columns) {
			fault.Raisef("off: there are only %d values", len(columns))
		}
		for k := int(column) - 1; k < n; k += len(columns) {
			f.latest[k] = true
		}
	}
	return headings
}

func (f *aveTime) columns() int { return len(f.names) / max(f.rows, 1) }

func (f *aveTime) Start(s *style.Resolver) {
	if f.next < s.Number { // a minimization has passed over a sample, so that window is dropped
		clear(f.sums)
		f.next = f.firstSample(s.Number)
	}
	f.values = nil
	for k, name := range f.names {
		f.values = append(f.values, s.Value(name))
		f.extensive[k] = f.values[k].Extensive
	}
}

// left returns the steps until the next average.
func (f *aveTime) left(step int64) int64 { return (f.period - step%f.period) % f.period }

// firstSample returns the step that starts the first whole window from a step on.
func (f *aveTime) firstSample(step int64) int64 {
	span := (f.repeats - 1) * f.spacing
	end := max(f.start, step+span)
	if span == 0 && f.left(step) == 0 && f.start <= step+f.period { // LAMMPS then takes this step, even before start
		return step
	}
	return end + f.left(end) - span
}

func (f *aveTime) Hooks(step int64) md.Hook {
	if step != f.next {
		return 0
	}
	return style.Setup | md.EndOfStep
}

func (f *aveTime) Apply(_ md.Hook, s *style.Step) {
	step := s.Number
	f.next = step + f.spacing
	if f.left(step) == 0 {
		f.next = step + f.period - (f.repeats-1)*f.spacing
	}
	s.Defer(func() func() {
		samples := make([]func() float64, len(f.values))
		for k, value := range f.values {
			samples[k] = value.Sample(s)
		}
		return func() { f.add(step, samples) }
	})
}

func (f *aveTime) add(step int64, samples []func() float64) {
	for k, sample := range samples {
		f.sums[k] += sample()
		if f.latest[k] {
			f.results[k] = sample()
		}
	}
	if f.left(step) != 0 {
		return
	}
	f.average()
	if f.file == nil {
		return
	}
	row := strconv.AppendInt(nil, step, 10)
	if f.rows > 0 {
		row = fmt.Append(row, " ", f.rows)
	}
	for k, result := range f.results {
		if f.rows > 0 && k%f.columns() == 0 {
			row = fmt.Append(row, "\n", k/f.columns()+1)
		}
		row = f.format(row, result)
	}
	if f.overwrite {
		f.file.Replace(f.header + string(row) + "\n")
	} else {
		f.file.Append(step, string(row)+"\n")
	}
}

// average ends a period.
func (f *aveTime) average() {
	if f.window == 1 {
		clear(f.totals)
	} else if f.window > 1 {
		f.history = append(f.history, slices.Clone(f.sums))
		if len(f.history) > f.window {
			floats.Sub(f.totals, f.history[0])
			f.history = f.history[1:]
		}
	}
	floats.Add(f.totals, f.sums)
	clear(f.sums)
	f.averages++
	if f.window > 0 {
		f.averages = min(f.averages, f.window)
	}
	for k, total := range f.totals {
		if !f.latest[k] {
			f.results[k] = total / float64(f.repeats) / float64(f.averages)
		}
	}
}

func (f *aveTime) series() style.Series {
	return style.Series{Length: len(f.names), Mixed: f.extensive, Sample: func(s *style.Step) style.Later {
		s.FlushOutput()
		return func() []float64 { return f.results }
	}}
}

func (f *aveTime) Results() (scalar, vector style.Series) {
	switch {
	case f.rows == 0 && f.columns() == 1:
		scalar = f.series()
	case f.rows == 0 || f.columns() == 1:
		vector = f.series()
	}
	return scalar, vector
}

func (f *aveTime) Table() (columns int, values style.Series) {
	if f.rows == 0 || f.columns() == 1 {
		return 0, values
	}
	return f.columns(), f.series()
}
