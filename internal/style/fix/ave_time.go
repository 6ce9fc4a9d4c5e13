package fix

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name:      "ave/time",
	Arguments: "`mode`, `ave`, `start`, `off`, `file`, `append`, `overwrite`, `format`, `title1` to `title3`",
	Values:    "The averages",
}.RegisterFix(newAveTime)

// aveTime averages global values.
type aveTime struct {
	averager
	names  []string // row after row
	rows   int      // 0 in mode scalar
	latest []bool   // the values that are not averaged

	values        []style.Value
	extensive     []bool
	sums, results []float64
}

func newAveTime(d *style.Definition) style.Fix {
	f := &aveTime{averager: readAverager(d)}
	given, vector, off := d.References(), false, []int64{}
	options := f.options(d)
	options["mode"] = func() { vector = d.OneOf("scalar", "vector") == "vector" }
	options["start"] = func() { f.start = d.Int("a step", 0, style.MaxInterval) }
	options["off"] = func() { off = append(off, d.Int("a value's number", 1, mostAverages)) }
	d.Options(options)
	f.create(d, f.layOut(d, given, vector, off), f.skipAverage)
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
	if f.resume(s.Number) {
		clear(f.sums)
	}
	f.values = nil
	for k, name := range f.names {
		f.values = append(f.values, s.Value(name))
		f.extensive[k] = f.values[k].Extensive
	}
}

func (f *aveTime) Apply(_ md.Hook, s *style.Step) {
	step := s.Number
	f.advance(step)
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
		row = f.appendValue(row, result)
	}
	f.write(step, row)
}

// average ends a period.
func (f *aveTime) average() {
	f.endPeriod(f.sums)
	clear(f.sums)
	for k, total := range f.totals {
		if !f.latest[k] {
			f.results[k] = total / float64(f.repeats) / float64(f.periods)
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

// signature tells this definition from others, whose averages must not go on in it.
func (f *aveTime) signature() float64 {
	return float64(crc32.ChecksumIEEE(fmt.Append(nil, f.spacing, f.repeats, f.period, f.window, f.names, f.latest)))
}

// save lists the signature, the next sample's step, the number of averages, and then the lists of values.
func (f *aveTime) save() []float64 {
	counts := []float64{f.signature(), float64(f.next), float64(f.periods)}
	return slices.Concat(counts, f.sums, f.totals, f.results, slices.Concat(f.history...))
}

func (f *aveTime) restore(saved []float64) bool {
	const counts, fixedLists = 3, 3
	n := len(f.names)
	if len(saved) < counts+fixedLists*n || (len(saved)-counts)%n != 0 || saved[0] != f.signature() {
		return false
	}
	lists := slices.Collect(slices.Chunk(slices.Clone(saved[counts:]), n))
	f.next, f.periods = int64(saved[1]), int(saved[2])
	f.sums, f.totals, f.results, f.history = lists[0], lists[1], lists[2], lists[fixedLists:]
	return true
}

// skipAverage is the outfile.Layout of the fix's file.
func (f *aveTime) skipAverage(first string, rest *outfile.Scanner) (step int64) {
	if _, err := fmt.Sscanf(first, "%d", &step); err != nil || step < 0 {
		return outfile.NoStep
	}
	rest.Skip(int64(f.rows))
	return step
}
